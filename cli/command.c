#include "cli/command.h"

#include "base/limits.h"
#include "engine/routing/distribution.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static cv_status take_source(cv_arena *arena, cli_given given, void *place, cv_error *err) {
    (void)err;
    CV_PUSH(arena, *(cli_sources *)place, {strcmp(given.name, "file") == 0, given.value});
    return CV_OK;
}

static cv_status take_printer(cv_arena *arena, cli_given given, void *place, cv_error *err) {
    static const cli_printer printers[] = {cli_print_table, cli_print_csv, cli_print_json};
    unsigned choice;
    CV_TRY(cli_take_choice(arena, given, &choice, err));
    *(cli_printer *)place = printers[choice];
    return CV_OK;
}

static cv_status take_threads(cv_arena *arena, cli_given given, void *place, cv_error *err) {
    (void)arena;
    return cli_read_count(given, CV_MAX_THREADS, place, err);
}

static cv_status take_clients(cv_arena *arena, cli_given given, void *place, cv_error *err) {
    (void)arena;
    return cli_read_count(given, CV_MAX_CONNECTIONS, place, err);
}

static const cli_option shared[] = {
    {"project", "DIR", "a folder of design-time files, to which nothing is written",
     CLI_INTO(cli_take_text, database.project), .is_single = true},
    {"db", "DIR", "the folder of a database, which is created if it is absent",
     CLI_INTO(cli_take_text, database.db), .is_single = true},
    {"bind", "FILE", "supply the schemas and tables that the project lacks",
     CLI_INTO(cli_take_text, database.bind), .is_single = true},
    {"package", "NAME", "the project's package in the classic repository",
     CLI_INTO(cli_take_text, database.package)},
    {"command", "TEXT", "run these statements; may be repeated", CLI_INTO(take_source, sources),
     .letter = 'c'},
    {"file", "FILE", "run the statements in a file; - is standard input",
     CLI_INTO(take_source, sources), .letter = 'f'},
    {"format", "table|csv|json", "how rows are printed (default: table)",
     CLI_INTO(take_printer, print)},
    {"keep-going", NULL, "go on after a statement that fails",
     CLI_INTO(cli_take_flag, keeps_going)},
    {"timing", NULL, "print each statement's time on standard error",
     CLI_INTO(cli_take_flag, timing)},
    {"trace", "FILE", "trace every query, and write JSON or, to FILE.html, a page",
     CLI_INTO(cli_take_text, trace_path)},
    {"threads", "N", "use at most N threads (default: one for each processor)",
     CLI_INTO(take_threads, database.threads)},
    {"memory-limit", "SIZE", "hold at most this much, such as 512M or 4G",
     CLI_INTO(cli_take_size, database.memory_limit_bytes)},

    {"user", "NAME", "log in, with CALCVIEW_PASSWORD or a prompt", CLI_INTO(cli_take_text, user)},
    {"connect", "HOST:PORT", "use a server; with commas, the first that answers",
     CLI_INTO(cli_take_text, database.connect)},
    {"tls", NULL, "connect with TLS on loopback too", CLI_INTO(cli_take_flag, database.tls)},
    {"tls-ca", "FILE", "connect with TLS, and trust these certificates",
     CLI_INTO(cli_take_text, database.tls_ca)},
    {"distribution", "off|connection|statement|all",
     "how to spread over a cluster (default: statement)",
     CLI_INTO(cli_take_text, database.distribution)},
    {"old-distribution", NULL, "read that in the words of HANA's older clients",
     CLI_INTO(cli_take_flag, database.old_distribution)},

    {"tls-cert", "FILE", "the certificate to serve with; needed off loopback",
     CLI_INTO(cli_take_text, server.tls_certificate)},
    {"tls-key", "FILE", "its private key", CLI_INTO(cli_take_text, server.tls_key)},
    {"max-connections", "N", "refuse further clients (default: 1000)",
     CLI_INTO(take_clients, server.max_connections)},
    {"max-running", "N", "queue further statements (default: 32 or more)",
     CLI_INTO(take_clients, server.max_running)},
    {"max-queued", "N", "refuse further statements (default: 500)",
     CLI_INTO(take_clients, server.max_queued)},
    {"request-timeout", "TIME", "drop a client this slow (default: 30s)",
     CLI_INTO(cli_take_duration, server.request_timeout_ms)},

    {"delimiter", "TEXT", .help = "of a CSV file (default: what its header shows)"},
    {"skip-rows", "N", .help = "lines of a CSV file above its header"},
    {"decimal-comma", NULL, .help = "a CSV file writes 1,5"},

    {"help", NULL, "print this text", CLI_INTO(cli_take_flag, help), .letter = 'h'},
    {"version", NULL, "print the version", CLI_INTO(cli_take_flag, version)},
};

cli_options cli_command_options(cv_arena *arena, const cli_command *command) {
    cli_options options = {0};
    for (const cli_option *own = command->own_options; own && own->name; own++)
        CV_PUSH(arena, options, own);
    const char *names = cv_sprintf(arena, " %s help version ", command->shared_options);
    for (size_t i = 0; i < CV_COUNT_OF(shared); i++)
        if (strstr(names, cv_sprintf(arena, " %s ", shared[i].name)))
            CV_PUSH(arena, options, &shared[i]);
    return options;
}

cv_status cli_check_connection(const calcview_options *given, cv_error *err) {
    if (!given->connect && (given->distribution || given->old_distribution))
        return CLI_USAGE_ERROR(err, "--distribution needs --connect");
    if (!given->connect && (given->tls || given->tls_ca))
        return CLI_USAGE_ERROR(err, "--tls and --tls-ca need --connect");
    if (given->connect &&
        (given->db || given->project || given->bind || given->package || given->memory_limit_bytes))
        return CLI_USAGE_ERROR(err, "--connect takes no --db, --project, --bind, --package or "
                                    "--memory-limit; those are the server's");
    return given->distribution ? cv_distribution_parse(given->distribution, given->old_distribution,
                                                       &(cv_distribution){0}, err)
                               : CV_OK;
}

static bool names_absent_database(const calcview_options *given) {
    return given->db && access(given->db, F_OK) != 0;
}

cv_status cli_check_stored(const cli_arguments *arguments, cv_error *err) {
    return names_absent_database(&arguments->database)
               ? CLI_USAGE_ERROR(err, "there is no database \"%s\"", arguments->database.db)
               : CV_OK;
}

void cli_warn_of_new_database(const calcview_options *given) {
    if (given->project && names_absent_database(given))
        fputs("warning: the --db folder is new, so tables have the project's rows\n", stderr);
}

cv_status cli_check_certificate(const cli_arguments *arguments, cv_error *err) {
    return !arguments->server.tls_certificate == !arguments->server.tls_key
               ? CV_OK
               : CLI_USAGE_ERROR(err, "--tls-cert and --tls-key go together");
}
