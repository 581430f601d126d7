#include "server/serve.h"
#include "cli/commands.h"
#include "cli/print/output.h"

#include <stdlib.h>

static int run_serve(cv_arena *arena, const cli_arguments *arguments) {
    (void)arena;
    const calcview_options *given = &arguments->database;
    cli_warn_of_new_database(given);
    cv_server_options options = arguments->server;
    options.database = (cv_database_options){
        .folder = given->db,
        .project = {.folder = given->project, .binding = given->bind, .package = given->package},
        .threads = given->threads,
        .memory_limit_bytes = given->memory_limit_bytes};
    options.first_password = getenv("CALCVIEW_PASSWORD");
    cv_error err;
    if (cv_serve(&options, &err) == CV_OK)
        return CLI_EXIT_OK;
    cli_report_own(&err);
    return CLI_EXIT_FAILED;
}

static const cli_option own_options[] = {
    {"listen", "HOST:PORT", "where to serve SQL (default: " CV_DEFAULT_SQL_ADDRESS ")",
     CLI_INTO(cli_take_address, server.listen)},
    {"http", "HOST:PORT", "where to serve the workbench, OData, /health and /metrics",
     CLI_INTO(cli_take_address, server.http)},
    {"statement-timeout", "TIME", "cancel a statement after this long, such as 30s or 5m",
     CLI_INTO(cli_take_duration, server.statement_timeout_ms)},
    {"statement-memory", "SIZE", "what one connection's statements may hold",
     CLI_INTO(cli_take_size, server.statement_memory_bytes)},
    {"etcd", "URLS", "be a node of the cluster that shares --db and this etcd",
     CLI_INTO(cli_take_text, server.etcd.urls)},
    {"etcd-ca", "FILE", "trust these certificates for etcd over https",
     CLI_INTO(cli_take_text, server.etcd.trusted)},
    {"node", "NAME", "this node's name in the cluster", CLI_INTO(cli_take_text, server.node)},
    {"node-listen", "HOST:PORT", "where to serve other nodes (default: a free port)",
     CLI_INTO(cli_take_address, server.node_listen)},
    {"advertise", "HOST:PORT", "where clients reach this node, if not at --listen",
     CLI_INTO(cli_take_address, server.advertise)},
    {"node-advertise", "HOST:PORT", "likewise for other nodes",
     CLI_INTO(cli_take_address, server.node_advertise)},
    {0},
};

static cv_status check_options(const cli_arguments *arguments, cv_error *err) {
    const cv_server_options *given = &arguments->server;
    if (given->etcd.urls && !(given->node && arguments->database.db))
        return CLI_USAGE_ERROR(err, "--etcd needs --node NAME, and --db with the shared folder");
    if (!given->etcd.urls && (given->node || given->etcd.trusted || given->node_listen ||
                              given->advertise || given->node_advertise))
        return CLI_USAGE_ERROR(
            err, "--node, --node-listen, --advertise, --node-advertise and --etcd-ca need --etcd");
    return cli_check_certificate(arguments, err);
}

const cli_command cli_serve = {
    .name = "serve",
    .usage = "[--project DIR] [--db DIR] [--http HOST:PORT] [OPTION]...",
    .summary = "serve HANA's drivers, OData clients and the workbench",
    .description = "Serves HANA's SQL protocol until SIGTERM or Ctrl-C, and prints a line that "
                   "begins with \"ready\" once it listens. The first user is SYSTEM, with "
                   "CALCVIEW_PASSWORD or a generated password that is shown once. Any address but "
                   "loopback needs TLS. Without --db, what clients write ends with the process.",
    .example = "--project samples/sales --http 127.0.0.1:8000",
    .page = "server.md",
    .own_options = own_options,
    .shared_options = "project db bind package threads memory-limit tls-cert tls-key "
                      "max-connections max-running max-queued request-timeout",
    .check = check_options,
    .run = run_serve,
};
