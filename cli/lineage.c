#include "cli/print/lineage.h"
#include "cli/commands.h"
#include "cli/print/output.h"

enum {
    WARNED_GAPS = 10
};

/* As in the row of --format. */
enum {
    AS_TEXT,
    AS_JSON,
    AS_GRAPH,
};

static void warn_of_gaps(cv_arena *arena, cv_items gaps) {
    cv_map seen = {0};
    CV_EACH (each, gaps) {
        const char *text = cv_sprintf(arena, "\"%s\" could not be followed fully: %s",
                                      (*each)->object, (*each)->gap);
        if (!cv_map_get(&seen, text) && seen.count < WARNED_GAPS)
            cli_warn(text);
        cv_map_put(arena, &seen, text, text);
    }
    if (seen.count > WARNED_GAPS)
        cli_warn(
            cv_sprintf(arena, "and %zu more, which --format json lists", seen.count - WARNED_GAPS));
}

static int run_lineage(cv_arena *arena, const cli_arguments *arguments) {
    const calcview_options *given = &arguments->database;
    cv_database_options options = {
        .folder = given->db,
        .project = {given->project, given->bind, given->package, .without_rows = true},
        .threads = 1,
        .memory_limit_bytes = given->memory_limit_bytes};
    const char *object = arguments->operands[0], *column = arguments->operands[1];
    cv_database *database;
    cv_lineage lineage;
    cv_error err;
    if (cv_database_open(arena, &options, &database, &err) != CV_OK ||
        cv_lineage_find(arena, cv_connection_open(arena, database), object, column, &lineage,
                        &err) != CV_OK) {
        cli_report_own(&err);
        return CLI_EXIT_FAILED;
    }
    cv_buffer out = {.arena = arena};
    if (arguments->format == AS_GRAPH)
        cli_lineage_dot(&out, &lineage);
    else if (arguments->format == AS_JSON)
        cli_lineage_json(&out, &lineage);
    else
        cli_lineage_text(&out, &lineage, column);
    if (!cli_output_finish(&out))
        return CLI_EXIT_FAILED;
    warn_of_gaps(arena, lineage.gaps);
    return CLI_EXIT_OK;
}

static const cli_option own_options[] = {
    {"format", "text|json|dot", "how it is printed (default: text); dot is for Graphviz",
     CLI_INTO(cli_take_choice, format)},
    {0},
};

const cli_command cli_lineage = {
    .name = "lineage",
    .usage = "DIR (VIEW | TABLE) [COLUMN] [OPTION]...",
    .summary = "tell what a view depends on, or what a table affects",
    .description =
        "From a view it goes down to the table columns and parameters that a column depends on. "
        "From a table it goes up to every view column that it affects. It reads no rows.",
    .example = "samples/sales sales::REVENUE REVENUE_2025",
    .page = "lineage.md",
    .own_options = own_options,
    .shared_options = "project db bind package memory-limit",
    .takes_folder = true,
    .least_operands = 1,
    .most_operands = 2,
    .check = cli_check_stored,
    .run = run_lineage,
};
