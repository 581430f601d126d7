#include "base/json.h"
#include "cli/commands.h"
#include "cli/print/display.h"
#include "cli/print/output.h"

#include <stdio.h>
#include <string.h>

static const char *const status_names[] = {"ok", "incomplete", "unsupported", "error"};

static const char *severity_of(const calcview_problem *problem) {
    return problem->status >= CALCVIEW_CHECK_UNSUPPORTED ? "error"
           : problem->is_note                            ? "note"
                                                         : "warning";
}

/* Text */

static void add_line(cv_buffer *out, const char *label, const char *text) {
    if (!*text)
        return;
    cli_display_add(out, label, strlen(label));
    cli_display_add(out, text, strlen(text));
    cv_buffer_add_char(out, '\n');
}

static void add_problems(cv_buffer *out, const calcview_checked *checked, size_t count) {
    for (const calcview_checked *each = checked; each < checked + count; each++) {
        for (size_t i = 0; i < each->problem_count; i++) {
            const calcview_problem *problem = &each->problems[i];
            add_line(out,
                     cv_sprintf(out->arena, "%s:%u: %s: ", each->file, problem->line,
                                severity_of(problem)),
                     problem->message);
            if (problem->cause_file)
                add_line(out, "  at: ",
                         cv_sprintf(out->arena, "%s:%u", problem->cause_file, problem->cause_line));
            add_line(out, "  detail: ", problem->detail);
            add_line(out, "  hint: ", problem->hint);
        }
    }
}

static void add_text(cv_buffer *out, const calcview_report *report, bool with_data) {
    add_problems(out, report->others, report->other_count);
    add_problems(out, report->views, report->view_count);
    size_t counts[CV_COUNT_OF(status_names)] = {0};
    for (size_t i = 0; i < report->view_count; i++)
        counts[report->views[i].status]++;
    cv_buffer_printf(out, "%zu view%s: %zu ok, %zu incomplete, %zu unsupported, %zu with errors\n",
                     report->view_count, report->view_count == 1 ? "" : "s",
                     counts[CALCVIEW_CHECK_OK], counts[CALCVIEW_CHECK_INCOMPLETE],
                     counts[CALCVIEW_CHECK_UNSUPPORTED], counts[CALCVIEW_CHECK_ERROR]);
    if (with_data)
        cv_buffer_printf(out, "Declarations: %zu hold, %zu broken, %zu not tested\n",
                         report->tested_count - report->broken_count, report->broken_count,
                         report->untested_count);
}

/* JSON */

static void add_member(cv_buffer *out, const char *before, const char *key, const char *value) {
    cv_buffer_printf(out, "%s\"%s\":", before, key);
    cv_json_add_string(out, value);
}

static void add_message(cv_buffer *out, const calcview_problem *problem) {
    cv_buffer text = {.arena = out->arena};
    if (problem->cause_file)
        cv_buffer_printf(&text, "%s:%u: ", problem->cause_file, problem->cause_line);
    cv_buffer_add_string(&text, problem->message);
    add_member(out, "{", "severity", severity_of(problem));
    cv_buffer_printf(out, ",\"line\":%u", problem->line);
    add_member(out, ",", "text", cv_buffer_string(&text));
    if (*problem->detail)
        add_member(out, ",", "detail", problem->detail);
    if (*problem->hint)
        add_member(out, ",", "hint", problem->hint);
    cv_buffer_add_char(out, '}');
}

static void add_list(cv_buffer *out, const char *opening, const calcview_checked *checked,
                     size_t count) {
    cv_buffer_add_string(out, opening);
    for (const calcview_checked *each = checked; each < checked + count; each++) {
        add_member(out, each == checked ? "{" : ",{", "name", each->name);
        add_member(out, ",", "file", each->file);
        add_member(out, ",", "status", status_names[each->status]);
        cv_buffer_add_string(out, ",\"messages\":[");
        for (size_t i = 0; i < each->problem_count; i++) {
            cv_buffer_add_string(out, i ? "," : "");
            add_message(out, &each->problems[i]);
        }
        cv_buffer_add_string(out, "]}");
    }
    cv_buffer_add_char(out, ']');
}

static void add_json(cv_buffer *out, const calcview_report *report, bool with_data) {
    add_list(out, "{\"views\":[", report->views, report->view_count);
    if (report->other_count)
        add_list(out, ",\"others\":[", report->others, report->other_count);
    if (with_data)
        cv_buffer_printf(out, ",\"declarations\":{\"hold\":%zu,\"broken\":%zu,\"untested\":%zu}",
                         report->tested_count - report->broken_count, report->broken_count,
                         report->untested_count);
    cv_buffer_add_string(out, "}\n");
}

/* The command */

/* A file that is there may have been edited since, so it is never replaced. */
static bool write_draft(const char *path, const char *text, calcview_error *error) {
    FILE *file = fopen(path, "wx");
    if (!file)
        return cli_system_failure(error, "create", path);
    bool is_written = fputs(text, file) >= 0;
    return (fclose(file) == 0 && is_written) || cli_system_failure(error, "write", path);
}

static bool passes(const calcview_report *report) {
    bool passed = true;
    for (size_t i = 0; i < report->view_count; i++)
        passed &= report->views[i].status <= CALCVIEW_CHECK_INCOMPLETE;
    for (size_t i = 0; i < report->other_count; i++)
        passed &= report->others[i].status != CALCVIEW_CHECK_ERROR;
    return passed;
}

static void free_report(void *report) {
    calcview_report_free(report);
}

static int run_check(cv_arena *arena, const cli_arguments *arguments) {
    calcview_report *report;
    calcview_error error;
    calcview_data_check data = {arguments->parameters.items, arguments->parameters.count};
    if (calcview_check(&arguments->database, arguments->with_data ? &data : NULL, &report,
                       &error) == CALCVIEW_OK) {
        cv_arena_defer(arena, free_report, report);
        cv_buffer out = {.arena = arena};
        (arguments->format ? add_json : add_text)(&out, report, arguments->with_data);
        if (cli_output_flush(&out, &error) &&
            (!arguments->draft_path ||
             write_draft(arguments->draft_path, report->draft_binding, &error)))
            return passes(report) ? CLI_EXIT_OK : CLI_EXIT_FAILED;
    }
    cli_report(&error);
    return CLI_EXIT_FAILED;
}

static cv_status take_parameter(cv_arena *arena, cli_given given, void *place, cv_error *err) {
    const char *sign = strchr(given.value, '=');
    if (!sign || sign == given.value)
        return cli_refuse_value(given, given.form, err);
    CV_PUSH(arena, *(cli_parameters *)place,
            {cv_strndup(arena, given.value, (size_t)(sign - given.value)), sign + 1});
    return CV_OK;
}

static const cli_option options[] = {
    {"data", NULL, "test what the views declare against the rows",
     CLI_INTO(cli_take_flag, with_data)},
    {"parameter", "NAME=VALUE", "an input parameter for --data; may be repeated",
     CLI_INTO(take_parameter, parameters)},
    {"format", "text|json", "how problems are printed (default: text)",
     CLI_INTO(cli_take_choice, format)},
    {"draft-bind", "FILE", "write a first --bind file here", CLI_INTO(cli_take_text, draft_path)},
    {0},
};

static cv_status check_options(const cli_arguments *arguments, cv_error *err) {
    return arguments->parameters.count && !arguments->with_data
               ? CLI_USAGE_ERROR(err, "check takes --parameter only with --data")
               : cli_check_stored(arguments, err);
}

const cli_command cli_check = {
    .name = "check",
    .usage = "DIR [--data] [OPTION]...",
    .summary = "list the problems of a project's views",
    .description =
        "Lists the problems of every view in the folder, with file and line. It reads no rows "
        "without --data, and also works on views that come without their tables.",
    .example = "samples/sales --data",
    .page = "check.md",
    .own_options = options,
    .shared_options = "project db bind package threads memory-limit",
    .takes_folder = true,
    .check = check_options,
    .run = run_check,
};
