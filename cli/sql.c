#include "cli/commands.h"
#include "cli/input.h"
#include "cli/print/output.h"
#include "cli/session.h"
#include "compiler/export/export.h"
#include "storage/store.h"
#include "syntax/quote.h"

#include <string.h>

static bool run(void *context, calcview_script *script) {
    cli_session *session = context;
    session->interrupted = false;
    return cli_session_run(session, script);
}

static void interrupt(void *context) {
    cli_session *session = context;
    session->interrupted = true;
    calcview_cancel(session->connection);
}

static int run_sql(cv_arena *arena, const cli_arguments *arguments) {
    cli_session session;
    cv_error err;
    if (arguments->trace_path &&
        cv_store_check_output(arguments->trace_path, arena, &err) != CV_OK) {
        cli_report_own(&err);
        return CLI_EXIT_FAILED;
    }
    cli_warn_of_new_database(&arguments->database);
    if (!cli_session_open(&session, arena, arguments))
        return CLI_EXIT_FAILED;
    cli_input input = {
        .arena = arena,
        .context = &session,
        .is_complete = calcview_is_complete,
        .run = run,
        .prompt = "calcview> ",
        .help = "End a statement with a semicolon. Ctrl-C cancels it; Ctrl-D or quit leaves.\n"
                "To look around:\n"
                "  SELECT * FROM VIEWS;\n"
                "  SELECT * FROM TABLES;\n"
                "  EXPLAIN PLAN FOR SELECT ...;\n",
        .saves_history = true,
        .interrupt = interrupt};
    bool succeeded = cli_input_run(&input, arguments);
    return cli_session_finish(&session) && succeeded && !session.has_failed ? CLI_EXIT_OK
                                                                            : CLI_EXIT_FAILED;
}

static cv_status check_sql(const cli_arguments *arguments, cv_error *err) {
    bool replaces_input = cli_is_same_file(arguments->trace_path, arguments->database.bind);
    CV_EACH (source, arguments->sources)
        replaces_input |=
            source->is_file && cli_is_same_file(arguments->trace_path, source->argument);
    if (replaces_input)
        return CLI_USAGE_ERROR(err, "--trace would overwrite \"%s\", which is to be read",
                               arguments->trace_path);
    return cli_check_connection(&arguments->database, err);
}

static const char query_options[] =
    "project db bind package command file format keep-going timing trace threads memory-limit "
    "user connect tls tls-ca distribution old-distribution";

const cli_command cli_sql = {
    .name = "sql",
    .usage = "[--project DIR] [--db DIR] [-c SQL]... [OPTION]...",
    .summary = "run SQL on a project, a database or a server",
    .description =
        "Runs statements in order on one connection, up to the first that fails. With no -c or -f "
        "they come from a shell on a terminal, and otherwise from standard input. Without --db or "
        "--connect the database is in memory, and ends with the process.",
    .example = "--project samples/sales -c 'SELECT * FROM \"sales::SHOP\"'",
    .page = "command-line.md",
    .shared_options = query_options,
    .check = check_sql,
    .run = run_sql,
};

/* Export */

/* It becomes a SET before the other statements. */
static cv_status take_map(cv_arena *arena, cli_given given, void *place, cv_error *err) {
    const char **statements = place, *equals = strchr(given.value, '=');
    if (!equals || equals == given.value || !equals[1])
        return cli_refuse_value(given, given.form, err);
    cv_buffer sql = {.arena = arena};
    cv_buffer_printf(&sql, "%sSET ", *statements ? *statements : "");
    cv_add_quoted(
        &sql, '\'',
        cv_sprintf(arena, CV_EXPORT_MAP_PREFIX "%.*s", (int)(equals - given.value), given.value));
    cv_buffer_add_string(&sql, " = ");
    cv_add_quoted(&sql, '\'', equals + 1);
    cv_buffer_add_char(&sql, ';');
    *statements = cv_buffer_string(&sql);
    return CV_OK;
}

static const cli_option export_options[] = {
    {"dialect", "duckdb|postgres|spark|hana", "the engine to write for",
     CLI_INTO(cli_take_text, dialect)},
    {"map", "TABLE=NAME", "a table's name there; may be repeated", CLI_INTO(take_map, mapping)},
    {0},
};

static cv_status check_export(const cli_arguments *arguments, cv_error *err) {
    return arguments->dialect
               ? check_sql(arguments, err)
               : CLI_USAGE_ERROR(err, "export needs --dialect %s", export_options[0].form);
}

const cli_command cli_export = {
    .name = "export",
    .usage = "--dialect NAME [--project DIR] [-c SQL]... [OPTION]...",
    .summary = "print a query as SQL for another engine",
    .description = "Prints each query as plain SQL that gives the same rows on another engine, or "
                   "names what that engine cannot express. In a database in memory, other "
                   "statements are run, to set things up.",
    .example = "--dialect duckdb --project samples/sales -c 'SELECT * FROM \"sales::SHOP\"'",
    .page = "export.md",
    .own_options = export_options,
    .shared_options = query_options,
    .check = check_export,
    .run = run_sql,
};
