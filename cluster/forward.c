#include "cluster/forward.h"

#include "base/clock.h"
#include "cluster/cluster_state.h"
#include "cluster/statements.h"
#include "compiler/export/dialect.h"
#include "engine/execute.h"
#include "engine/result.h"
#include "engine/security/access.h"
#include "engine/statements/insert.h"

#include <unistd.h>

enum {
    CANCEL_CHECK_MS = 20,
    RETRY_MS = 50,
};

typedef struct open_result open_result;

/* A connection's way to its twin. */
typedef struct remote {
    cv_remote_transaction transaction; /* First, so that its function finds the rest. */
    cv_cluster *cluster;
    cv_connection *connection;
    cv_arena *link_arena, *trace_arena;
    cv_node_link *link; /* NULL until it is needed, and after a failure. */
    uint64_t peer_incarnation;
    CV_LIST(open_result *) open_results;
} remote;

/* A result whose further rows the twin has. */
struct open_result {
    remote *way; /* NULL once that has lost its link. */
    uint64_t id;
    cv_arena *piece_arena;
    int64_t statement_id, start_ns;
    const char *text;
};

/* One order and its outcome. */
typedef struct errand {
    remote *way;
    cv_order_kind kind;
    uint32_t node; /* 0 for the coordinator. */
    cv_text fields;
    cv_arena *arena;
    uint64_t open_result; /* FETCH */
    cv_result *result;
    bool is_query, was_sent, is_answered, is_complete;
    cv_forwarded_outcome outcome;
} errand;

static void abandon_results(void *handle) {
    remote *way = handle;
    CV_EACH (open, way->open_results)
        (*open)->way = NULL;
    way->open_results.count = 0;
}

static void hang_up(remote *way) {
    abandon_results(way);
    cv_arena_reset(way->link_arena);
    way->link = NULL;
    way->transaction.is_open = way->transaction.has_writes = way->transaction.has_state = false;
}

static cv_status fail_rolled_back(remote *way, cv_error *err) {
    hang_up(way);
    cv_error_set(err, CV_E_SERIALIZATION, CV_NOWHERE,
                 "the link to the coordinator of the cluster was lost");
    cv_error_detail(err, "The transaction has been rolled back.");
    return CV_E_SERIALIZATION;
}

static cv_status send_order(errand *job, cv_error *err) {
    cv_connection *connection = job->way->connection;
    const cv_session_transaction *transaction = connection->transaction;
    const cv_budget *budget = cv_arena_budget(job->arena);
    cv_order order;
    memset(&order, 0, sizeof order);
    order.kind = job->kind;
    order.connection_id = connection->id;
    order.lock_timeout_ms = cv_transaction_timeout_ms(transaction->writes);
    order.memory_limit_bytes = budget && budget->parent ? budget->limit_bytes : 0;
    order.is_manual = transaction->is_manual;
    order.is_repeatable = transaction->is_repeatable;
    order.is_read_only = transaction->is_read_only;
    order.needs_coordinator = !job->node;
    order.streams_results = job->is_query && connection->streams_results;
    order.finishes_queries = connection->finishes_queries;
    order.open_result = job->open_result;
    order.last_identity = connection->last_identity;
    cv_arena *scratch = cv_arena_new_part(job->arena, NULL);
    cv_buffer out = {.arena = scratch};
    CV_PUT_STRUCT(&out, order);
    if (job->fields.size) {
        cv_put_text(&out, cv_session_encode(connection, scratch));
        cv_buffer_add(&out, job->fields.bytes, job->fields.size);
    }
    job->way->cluster->nodes.counters.sent_requests += job->kind != CV_ORDER_FETCH;
    CV_TRY(cv_node_link_send(job->way->link, cv_buffer_text(&out), err));
    job->was_sent = true;
    cv_arena_reset(scratch);
    return CV_OK;
}

/* The statement takes none of this node's turns meanwhile, as it may be waiting for a lock. */
static void await_outcome(const remote *way) {
    cv_work *work = &way->connection->work;
    cv_error ignored; /* The receiver meets it too. */
    for (bool has_cancelled = false; !cv_node_link_await(way->link, CANCEL_CHECK_MS);) {
        work->is_blocked = true;
        if (work->cancelled && !has_cancelled)
            has_cancelled = cv_node_link_send(way->link, cv_text_of(""), &ignored) == CV_OK;
    }
    work->is_blocked = false;
}

static cv_status converse(void *context, cv_error *err) {
    errand *job = context;
    remote *way = job->way;
    cv_connection *connection = way->connection;
    CV_TRY(send_order(job, err));
    await_outcome(way);
    cv_buffer message = {.arena = cv_arena_new_part(job->arena, NULL)};
    CV_TRY(cv_node_link_receive(way->link, &message, err));
    cv_cursor in = cv_cursor_of(message.bytes, message.size_bytes);
    CV_TAKE_STRUCT(&in, job->outcome);
    if (job->outcome.status != CV_OK)
        CV_TAKE_STRUCT(&in, *err);
    if (in.failed)
        return cv_fail_garbled(err);
    job->is_answered = true;
    way->transaction.is_open = job->outcome.is_open;
    way->transaction.has_writes = job->outcome.has_writes;
    way->transaction.has_state = job->outcome.has_state;
    if (job->outcome.status == CV_OK && (job->fields.size || job->kind == CV_ORDER_FETCH)) {
        connection->last_identity = job->outcome.last_identity;
        CV_TRY(cv_results_receive(way->link, job->arena, &job->result, err));
    }
    job->is_complete = true;
    if (cv_cursor_left(&in)) {
        connection->forwarded_trace = NULL;
        cv_arena_reset(way->trace_arena);
        connection->forwarded_trace =
            cv_strndup(way->trace_arena, (const char *)in.at, cv_cursor_left(&in));
    }
    return job->outcome.status;
}

/* A twin that is lost takes its transaction with it, unless that may have been committed first. */
static cv_status run_errand(errand *job, bool may_commit, cv_error *err) {
    remote *way = job->way;
    bool was_open = way->transaction.is_open;
    cv_status status = cv_guard(converse, job, err);
    if (job->is_complete || (!job->was_sent && status == CV_E_OUT_OF_MEMORY))
        return status;
    was_open |= way->transaction.is_open;
    hang_up(way);
    if (!job->was_sent || !may_commit)
        return was_open ? fail_rolled_back(way, err) : status;
    cv_error_set(err, CV_E_GENERAL, CV_NOWHERE,
                 "the link to the coordinator of the cluster was lost");
    cv_error_doubt(err);
    return CV_E_GENERAL;
}

/* An idle twin says nothing, so anything to read is the end of its link. */
static bool is_broken(const remote *way) {
    return !way->link || cv_node_link_await(way->link, 0);
}

static cv_status end_in_guard(void *context, cv_error *err) {
    errand *job = context;
    job->arena = cv_arena_new(NULL);
    return is_broken(job->way) ? fail_rolled_back(job->way, err)
                               : run_errand(job, job->kind == CV_ORDER_COMMIT, err);
}

static cv_status end_transaction(cv_remote_transaction *transaction, bool commits, cv_error *err) {
    cv_error ignored;
    errand job = {(remote *)transaction, .kind = commits ? CV_ORDER_COMMIT : CV_ORDER_ROLLBACK};
    cv_status status = cv_guard(end_in_guard, &job, commits ? err : &ignored);
    cv_arena_free(job.arena);
    if (transaction->is_open)
        hang_up(job.way);
    return commits ? status : CV_OK;
}

static remote *remote_new(cv_cluster *cluster, cv_connection *connection, cv_arena *arena) {
    remote *way = CV_NEW(arena, remote);
    *way = (remote){{.end = end_transaction},
                    cluster,
                    connection,
                    cv_arena_new_part(arena, NULL),
                    .trace_arena = cv_arena_new_part(arena, NULL)};
    cv_arena_defer(arena, abandon_results, way);
    return way;
}

static remote *remote_of(cv_cluster *cluster, cv_connection *connection) {
    cv_session_transaction *transaction = connection->transaction;
    if (!transaction->remote)
        transaction->remote = &remote_new(cluster, connection, connection->arena)->transaction;
    return (remote *)transaction->remote;
}

static cv_status reach(remote *way, const cv_cluster_node *node, cv_error *err) {
    if (!is_broken(way) && way->peer_incarnation == node->incarnation)
        return CV_OK;
    if (way->transaction.is_open)
        return fail_rolled_back(way, err);
    hang_up(way);
    cv_node_link *link;
    CV_TRY(cv_node_link_open(way->cluster->links, node, CV_REQUEST_STATEMENT, NULL, way->link_arena,
                             &link, err));
    way->link = link;
    way->peer_incarnation = node->incarnation;
    return CV_OK;
}

/* Tries again for as long as nothing has been done. Leaves no result if this node has taken over.
 */
static cv_status send_to_coordinator(errand *job, bool may_commit, cv_error *err) {
    remote *way = job->way;
    cv_cluster *cluster = way->cluster;
    int64_t due_ns = cv_ms_from(cv_clock_elapsed_ns(), CV_PATIENCE_MS);
    for (cv_arena *scratch = cv_arena_new_part(job->arena, NULL);; cv_arena_reset(scratch)) {
        if (!cluster->database->is_follower)
            return way->transaction.is_open ? fail_rolled_back(way, err) : CV_OK;
        const cv_topology *topology = cv_outlook_topology(cluster->outlook, scratch);
        const cv_cluster_node *coordinator = cv_topology_coordinator(topology);
        job->was_sent = job->is_answered = job->is_complete = false;
        cv_status status =
            coordinator && coordinator != topology->self
                ? reach(way, coordinator, err)
                : cv_fail(err, CV_E_BUSY, CV_NOWHERE, "the cluster has no coordinator");
        if (status == CV_OK)
            status = run_errand(job, may_commit, err);
        bool did_nothing =
            job->is_answered ? job->outcome.is_misdirected : !job->was_sent || !may_commit;
        if (status != CV_E_BUSY || !did_nothing || cv_clock_elapsed_ns() > due_ns)
            return status;
        usleep(RETRY_MS * 1000);
        CV_TRY(cv_work_check(&way->connection->work, err));
        CV_TRY(cv_outlook_await(cluster->outlook, &way->connection->work, err));
    }
}

static cv_text encode_statement(const cv_sent_statement *sent, cv_arena *arena) {
    const cv_statement *statement = sent->statement;
    cv_buffer out = {.arena = arena};
    cv_put_string(&out, statement->span.file);
    cv_put_number(&out, statement->span.line);
    cv_put_number(&out, statement->span.column);
    cv_put_text(&out, cv_text_of(statement->text));
    if (!sent->is_prepared) {
        cv_put_string(&out, sent->dialect ? sent->dialect->name : NULL);
        return cv_buffer_text(&out);
    }
    cv_put_number(&out, sent->row_count);
    for (size_t i = 0; i < sent->row_count * statement->marker_count; i++) {
        CV_PUT_STRUCT(&out, sent->values[i].type);
        cv_put_value(&out, cv_type_rep(sent->values[i].type), &sent->values[i].value);
    }
    return cv_buffer_text(&out);
}

/* Within a transaction only DDL commits. */
static bool may_commit(const cv_connection *connection, const cv_statement *statement) {
    bool only_reads =
        statement->kind == CV_STATEMENT_QUERY || statement->kind == CV_STATEMENT_EXPLAIN;
    bool stays_within =
        cv_statement_writes_rows(statement) || statement->kind == CV_STATEMENT_TRANSACTION;
    return !only_reads && !(connection->transaction->is_manual && stays_within);
}

static cv_status send_to_node(errand *job, cv_error *err) {
    const cv_cluster_node *node =
        cv_topology_find(cv_outlook_topology(job->way->cluster->outlook, job->arena), job->node);
    if (!node || !node->is_live)
        return CV_OK;
    cv_status status = reach(job->way, node, err);
    if (status == CV_OK)
        status = run_errand(job, false, err);
    hang_up(job->way);
    return status;
}

static cv_status fetch(void *context, cv_relation *rows, cv_error *err) {
    open_result *open = context;
    if (!open->way)
        return cv_fail(err, CV_E_BUSY, CV_NOWHERE,
                       "the rest of the result is lost, with the link to the coordinator");
    cv_connection *connection = open->way->connection;
    cv_arena_reset(open->piece_arena);
    errand job = {open->way, CV_ORDER_FETCH, .arena = open->piece_arena, .open_result = open->id};
    cv_activity_begin(connection->activity, open->statement_id, open->text, open->start_ns);
    cv_status status = run_errand(&job, false, err);
    cv_activity_end(connection->activity, !connection->transaction->is_manual);
    if (status == CV_OK)
        *rows = job.result->rows;
    return status;
}

/* A link that fails here is found broken by the next order. */
static void close_result(void *handle) {
    const open_result *open = handle;
    remote *way = open->way;
    if (!way)
        return;
    for (size_t i = way->open_results.count; i--;)
        if (way->open_results.items[i] == open)
            CV_REMOVE(way->open_results, i);
    cv_order order;
    memset(&order, 0, sizeof order);
    order.kind = CV_ORDER_CLOSE;
    order.open_result = open->id;
    cv_error ignored;
    cv_node_link_send(way->link, (cv_text){(char *)&order, sizeof order}, &ignored);
}

static void continue_result(const errand *job, open_result described) {
    open_result *open = cv_copy_bytes(job->arena, &described, sizeof described);
    open->id = job->outcome.open_result;
    cv_arena_defer(job->arena, close_result, open);
    CV_PUSH(job->way->connection->arena, job->way->open_results, open);
    open->piece_arena = cv_arena_new_child(job->arena);
    cv_result_continue_from(job->result, (cv_result_source){fetch, open}, job->arena);
}

cv_status cv_forward_statement(cv_nodes *nodes, cv_connection *connection, uint32_t node,
                               const cv_sent_statement *sent, cv_arena *arena,
                               const cv_result **result, cv_error *err) {
    cv_cluster *cluster = cv_cluster_of(nodes);
    errand job = {node ? remote_new(cluster, connection, arena) : remote_of(cluster, connection),
                  sent->is_prepared ? CV_ORDER_PREPARED : CV_ORDER_DIRECT,
                  node,
                  encode_statement(sent, cv_arena_new_part(arena, NULL)),
                  .arena = arena,
                  .is_query = sent->statement->kind == CV_STATEMENT_QUERY};
    open_result open = {job.way, .statement_id = ++connection->database->statement_count,
                        .start_ns = cv_clock_elapsed_ns(),
                        .text = cv_access_shown_text(sent->statement)};
    cv_activity_begin(connection->activity, open.statement_id, open.text, open.start_ns);
    cv_status status =
        node ? send_to_node(&job, err)
             : send_to_coordinator(&job, may_commit(connection, sent->statement), err);
    cv_activity_end(connection->activity, !connection->transaction->is_manual);
    if (status == CV_E_CANCELLED && (connection->activity->rolls_back || job.outcome.rolls_back))
        cv_session_abort(connection->transaction, err);
    if (status == CV_OK && job.outcome.open_result)
        continue_result(&job, open);
    *result = job.result;
    return status;
}

cv_status cv_forward_deployment(cv_connection *connection, const cv_sent_project *project,
                                cv_arena *scratch, cv_error *err) {
    cv_database *database = connection->database;
    cv_execute_begin(connection);
    CV_TRY(cv_database_await(database, &connection->work, err));
    errand job = {.kind = CV_ORDER_DEPLOY, .arena = scratch};
    if (database->nodes && database->is_follower) {
        cv_buffer fields = {.arena = scratch};
        cv_put_text(&fields, project->files);
        cv_put_text(&fields, project->data);
        job.fields = cv_buffer_text(&fields);
        job.way = remote_of(cv_cluster_of(database->nodes), connection);
        CV_TRY(send_to_coordinator(&job, true, err));
    }
    if (!job.result)
        return cv_deploy_sent(connection, project, scratch, err);
    cv_names warnings = {0};
    for (size_t row = 0; row < job.result->rows.rows; row++) {
        cv_text text = job.result->rows.vectors[0].texts[row];
        CV_PUSH(scratch, warnings, cv_strndup(scratch, text.bytes, text.size));
    }
    project->report(project->context, (size_t)job.result->rows_affected, warnings);
    return CV_OK;
}
