#include "server/sql/dispatch.h"

#include "base/clock.h"
#include "base/value/text.h"
#include "server/log.h"
#include "server/sql/session.h"
#include "wire/errors.h"
#include "wire/options.h"

static cv_status ping(cv_sql_exchange *exchange) {
    (void)exchange;
    return CV_OK;
}

static cv_status last_trace(cv_sql_exchange *exchange) {
    const cv_trace *trace = exchange->session->connection->last_trace;
    const char *forwarded = exchange->session->connection->forwarded_trace;
    if (forwarded)
        cv_wire_put_part(&exchange->reply, CV_PART_COMMAND, cv_text_of(forwarded));
    if (forwarded || !trace)
        return CV_OK;
    cv_buffer json = {.arena = exchange->scratch};
    CV_TRY(cv_trace_write_json(trace, &json, exchange->err));
    cv_wire_put_part(&exchange->reply, CV_PART_COMMAND, (cv_text){json.bytes, json.size_bytes});
    return CV_OK;
}

typedef struct handler {
    cv_status (*handle)(cv_sql_exchange *exchange);
    cv_reply_function function; /* Unless the handler sets another. */
    bool is_before_login;
} handler;

static const handler handlers[UINT8_MAX + 1] = {
    [CV_MESSAGE_DATABASE_INFO] = {cv_sql_database_info, CV_REPLY_NONE, true},
    [CV_MESSAGE_AUTHENTICATE] = {cv_sql_authenticate, CV_REPLY_NONE, true},
    [CV_MESSAGE_CONNECT] = {cv_sql_connect, CV_REPLY_CONNECT, true},
    [CV_MESSAGE_EXECUTE_DIRECT] = {cv_sql_execute_direct, CV_REPLY_NONE, false},
    [CV_MESSAGE_PREPARE] = {cv_sql_prepare, CV_REPLY_NONE, false},
    [CV_MESSAGE_EXECUTE] = {cv_sql_execute, CV_REPLY_NONE, false},
    [CV_MESSAGE_DROP_STATEMENT] = {cv_sql_drop_statement, CV_REPLY_NONE, false},
    [CV_MESSAGE_FETCH] = {cv_sql_fetch, CV_REPLY_FETCH, false},
    [CV_MESSAGE_CLOSE_RESULT] = {cv_sql_close_result, CV_REPLY_CLOSE_RESULT, false},
    [CV_MESSAGE_READ_LOB] = {cv_sql_read_lob, CV_REPLY_READ_LOB, false},
    [CV_MESSAGE_WRITE_LOB] = {cv_sql_write_lob, CV_REPLY_WRITE_LOB, false},
    [CV_MESSAGE_COMMIT] = {cv_sql_commit, CV_REPLY_COMMIT, false},
    [CV_MESSAGE_ROLLBACK] = {cv_sql_rollback, CV_REPLY_ROLLBACK, false},
    [CV_MESSAGE_PING] = {ping, CV_REPLY_NONE, false},
    [CV_MESSAGE_CLIENT_PING] = {ping, CV_REPLY_NONE, false},
    [CV_MESSAGE_LAST_TRACE] = {last_trace, CV_REPLY_NONE, false},
    [CV_MESSAGE_DEPLOY] = {cv_sql_deploy, CV_REPLY_DDL, false},
    [CV_MESSAGE_SERVICE] = {cv_sql_service, CV_REPLY_NONE, false},
    [CV_MESSAGE_DISCONNECT] = {cv_sql_rollback, CV_REPLY_DISCONNECT, false},
};

static void abandon_upload(void *session) {
    cv_sql_abandon_upload(session);
}

static void open_session(cv_sql_client *client) {
    cv_arena *arena = client->arena = cv_arena_new(NULL);
    cv_sql_session *session = CV_NEW(arena, cv_sql_session);
    session->arena = arena;
    session->budget = cv_server_budget(client->server);
    session->autocommit = true;
    /* In this order, as each may refer to the ones before it. */
    session->connection = cv_connection_accept(cv_arena_new_part(arena, NULL),
                                               client->server->database, &client->peer);
    session->statements = cv_handles_new(arena);
    session->results = cv_handles_new(arena);
    session->lobs = cv_handles_new(arena);
    cv_arena_defer(arena, abandon_upload, session);
    session->scratch = cv_arena_new_part(arena, NULL);
    session->encoding = cv_arena_new_part(arena, NULL);
    client->session = session;
}

void cv_sql_client_end(cv_sql_client *client) {
    cv_arena_free(client->arena);
    client->arena = NULL;
    client->session = NULL;
    client->work = NULL;
}

void cv_sql_client_note_dropped(const cv_sql_client *client, const char *reason) {
    client->server->counters.sql_connections_dropped_total++;
    cv_log(CV_LOG_WARNING, "closed the connection from %s port %d: %s", client->peer.address,
           client->peer.port, reason);
}

static cv_status check_welcome(const cv_sql_client *client, cv_error *err) {
    const cv_server *server = client->server;
    if (client->is_one_too_many)
        return cv_fail(err, CV_E_CONNECTIONS, CV_NOWHERE,
                       "the server has its limit of %u connections",
                       server->options.max_connections);
    if (!server->sql.is_loopback && !client->peer.is_encrypted)
        return cv_fail(err, CV_E_LOGIN, CV_NOWHERE, "this server takes only connections with TLS");
    return CV_OK;
}

static cv_status route(cv_sql_exchange *exchange) {
    const cv_wire_header *header = &exchange->request.header;
    const handler *chosen = &handlers[header->type];
    bool has_logged_in = exchange->client->work;
    if (header->is_reply)
        return cv_wire_malformed(exchange->err, "headers");
    if (!chosen->handle)
        return cv_fail(exchange->err, CV_E_UNSUPPORTED, CV_NOWHERE,
                       "messages of type %d are not supported", header->type);
    if (has_logged_in == chosen->is_before_login && header->type != CV_MESSAGE_DATABASE_INFO)
        return cv_fail(exchange->err, CV_E_PROTOCOL, CV_NOWHERE,
                       "a message of type %d cannot come %s the login", header->type,
                       has_logged_in ? "after" : "before");
    if (header->type != CV_MESSAGE_WRITE_LOB)
        cv_sql_abandon_upload(exchange->session);
    CV_TRY(has_logged_in ? cv_sql_take_client_info(exchange)
                         : check_welcome(exchange->client, exchange->err));
    exchange->reply.header.function = chosen->function;
    if (has_logged_in && exchange->client->server->options.service &&
        header->type != CV_MESSAGE_DISCONNECT)
        return cv_sql_service(exchange);
    return chosen->handle(exchange);
}

/* An exchange with what only this file needs. */
typedef struct attempt {
    cv_sql_exchange exchange;
    cv_text request;
    cv_buffer *reply;
    bool had_writes;
    cv_status status;
} attempt;

static bool has_writes(const cv_sql_session *session) {
    return session && cv_session_has_writes(session->connection->transaction);
}

static void begin_reply(attempt *self) {
    cv_sql_exchange *exchange = &self->exchange;
    const cv_sql_client *client = exchange->client;
    cv_wire_header header = {.session_id = client->work ? client->session->connection->id : 0,
                             .packet_count = exchange->request.header.packet_count,
                             .is_reply = true};
    exchange->reply = cv_wire_begin(self->reply, header);
}

/* Drivers follow the transaction by these flags. */
static void put_transaction_flags(attempt *self) {
    cv_sql_exchange *exchange = &self->exchange;
    cv_reply_function function = exchange->reply.header.function;
    bool is_open = has_writes(exchange->session);
    if (is_open == self->had_writes && function != CV_REPLY_COMMIT && function != CV_REPLY_ROLLBACK)
        return;
    bool is_undone = self->status != CV_OK || exchange->has_rolled_back;
    cv_wire_part_begin(&exchange->reply, CV_PART_TRANSACTION_FLAGS);
    cv_wire_put_flag(&exchange->reply,
                     is_open     ? CV_FLAG_WRITE_BEGUN
                     : is_undone ? CV_FLAG_ROLLED_BACK
                                 : CV_FLAG_COMMITTED,
                     true);
    cv_wire_part_end(&exchange->reply, 0);
}

static cv_status answer(void *context, cv_error *err) {
    attempt *self = context;
    cv_sql_exchange *exchange = &self->exchange;
    if (!exchange->client->session)
        open_session(exchange->client);
    exchange->session = exchange->client->session;
    exchange->scratch = exchange->session->scratch;
    CV_TRY(cv_wire_message_read(exchange->scratch, self->request, &exchange->request, err));
    begin_reply(self);
    CV_TRY(route(exchange));
    put_transaction_flags(self);
    cv_wire_end(&exchange->reply);
    return CV_OK;
}

/* In characters from 1, or 0 if the error does not lie in the statement. */
static size_t position_of(const cv_error *err, const char *sql) {
    if (!sql || !err->line || strcmp(err->file, CV_SQL_SOURCE_NAME) != 0)
        return 0;
    const char *line = sql;
    for (uint32_t number = 1; number < err->line; number++) {
        line = strchr(line, '\n');
        if (!line)
            return 0;
        line++;
    }
    return cv_text_length((cv_text){sql, (size_t)(line - sql)}) + err->column;
}

static cv_status answer_with_error(void *context, cv_error *unused) {
    (void)unused;
    attempt *self = context;
    cv_sql_exchange *exchange = &self->exchange;
    begin_reply(self);
    cv_wire_put_error(&exchange->reply, exchange->err, position_of(exchange->err, exchange->sql),
                      exchange->session && exchange->session->has_extensions);
    put_transaction_flags(self);
    cv_wire_end(&exchange->reply);
    return CV_OK;
}

/* A system view that a tool misses is logged, as its user seldom sees the statement. */
static void log_failure(const cv_sql_client *client, const cv_error *err) {
    if (client->work && err->code == CV_E_LOGIN)
        cv_sql_note_failed_login(client);
    if (err->code == CV_E_NO_TABLE && strstr(err->message, "\"SYS\".\""))
        cv_log(CV_LOG_INFO, "%s", err->message);
}

static void recover(attempt *self) {
    cv_sql_client *client = self->exchange.client;
    if (self->status == CV_E_PROTOCOL)
        cv_sql_client_note_dropped(client, self->exchange.err->message);
    log_failure(client, self->exchange.err);
    client->must_close |= self->status == CV_E_PROTOCOL || !client->work;
    cv_error err;
    if (cv_guard(answer_with_error, self, &err) != CV_OK)
        self->reply->size_bytes = 0;
    if (client->session)
        cv_sql_forget_reply(&self->exchange);
}

void cv_sql_answer(cv_sql_client *client, cv_text request, cv_buffer *reply) {
    cv_error err;
    attempt self = {.exchange = {.client = client, .start_ns = cv_clock_elapsed_ns(), .err = &err},
                    .request = request,
                    .reply = reply,
                    .had_writes = has_writes(client->session)};
    client->delay_ms = 0;
    self.status = cv_guard(answer, &self, &err);
    if (self.status != CV_OK)
        recover(&self);
    if (!client->session)
        return;
    cv_arena_rest(client->session->scratch);
    cv_arena_rest(client->session->encoding);
    cv_traffic *traffic = &client->session->connection->activity->traffic;
    traffic->received_messages++;
    traffic->received_bytes += (int64_t)request.size;
    traffic->sent_messages++;
    traffic->sent_bytes += (int64_t)reply->size_bytes;
    if (self.exchange.request.header.type == CV_MESSAGE_DISCONNECT)
        cv_sql_client_end(client);
}
