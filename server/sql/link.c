#include "server/sql/link.h"

#include "server/sql/dispatch.h"
#include "wire/message.h"

#include <stdio.h>
#include <unistd.h>

enum {
    KEPT_BUFFER_BYTES = 32 << 10, /* An idle link gives a larger one back. */
    ONE_TOO_MANY_TIMEOUT_MS = 1000,
    KEEP_ALIVE_S = 120,
    GREETING_MARK_BYTES = 4,
};

typedef enum link_phase {
    PHASE_GREETING,
    PHASE_READING,
    PHASE_ANSWERING, /* The job has the request, the reply and the session. */
    PHASE_ANSWERED,  /* The reply to a login may be held back. */
    PHASE_WRITING,
    PHASE_ENDING, /* The job frees the session, and then the handles close. */
} link_phase;

typedef struct cv_served_link {
    cv_job job; /* First, so that the job's address is the link's. */
    cv_links *links;
    struct cv_served_link *next, **referrer;
    cv_arena *arena;
    link_phase phase;
    int socket, open_handles;
    uv_tcp_t tcp;
    uv_timer_t timer;
    uv_write_t write;
    cv_tls *tls;
    bool has_logged_in, is_closing;

    /* Each has an arena to itself. `sending` is what goes to the socket, after TLS. */
    cv_buffer input, request, reply, sending;
    size_t written_bytes; /* Of the reply, by a burst. */
    cv_sql_client client;
} cv_served_link;

static cv_text content_of(const cv_buffer *buffer) {
    return (cv_text){buffer->bytes, buffer->size_bytes};
}

static void empty(cv_buffer *buffer) {
    buffer->size_bytes = 0;
    if (buffer->capacity_bytes <= KEPT_BUFFER_BYTES)
        return;
    cv_arena_reset(buffer->arena);
    *buffer = (cv_buffer){.arena = buffer->arena};
}

static void swap(cv_buffer *a, cv_buffer *b) {
    cv_buffer held = *a;
    *a = *b;
    *b = held;
}

static void consume(cv_buffer *buffer, size_t size_bytes) {
    buffer->size_bytes -= size_bytes;
    memmove(buffer->bytes, buffer->bytes + size_bytes, buffer->size_bytes);
}

/* ---- Closing ---- */

static void end_loop_if_done(cv_links *links) {
    if (links->is_stopped && !links->first)
        cv_loop_end(links->loop);
}

static void on_handle_closed(uv_handle_t *handle) {
    cv_served_link *link = handle->data;
    if (--link->open_handles)
        return;
    cv_links *links = link->links;
    *link->referrer = link->next;
    if (link->next)
        link->next->referrer = link->referrer;
    links->count--;
    cv_arena_free(link->arena);
    end_loop_if_done(links);
}

static void close_handles(cv_job *job) {
    cv_served_link *link = (cv_served_link *)job;
    link->links->server->counters.sql_connections--;
    uv_close((uv_handle_t *)&link->tcp, on_handle_closed);
    uv_close((uv_handle_t *)&link->timer, on_handle_closed);
}

static void end_session(cv_job *job) {
    cv_sql_client_end(&((cv_served_link *)job)->client);
}

/* The socket stays open as long as the session, through which others may shut it down. */
static void close_link(cv_served_link *link) {
    link->is_closing = true;
    uv_read_stop((uv_stream_t *)&link->tcp);
    uv_timer_stop(&link->timer);
    if (link->phase == PHASE_ANSWERING) {
        link->client.is_abandoned = true;
    } else if (link->phase != PHASE_ENDING) {
        link->phase = PHASE_ENDING;
        link->job = (cv_job){.run = end_session, .finish = close_handles};
        cv_loop_run_job(link->links->loop, &link->job);
    }
}

static void shut_down(void *link) {
    shutdown(((cv_served_link *)link)->socket, SHUT_RDWR);
}

static void drop(cv_served_link *link, const char *reason) {
    cv_sql_client_note_dropped(&link->client, reason);
    close_link(link);
}

/* Runs a step that may fail, or run out of memory. */
static void take_step(cv_served_link *link, cv_status (*step)(void *link, cv_error *err)) {
    cv_error err;
    if (!link->is_closing && cv_guard(step, link, &err) != CV_OK)
        drop(link, err.message);
}

static void on_deadline(uv_timer_t *timer) {
    cv_served_link *link = timer->data;
    drop(link, link->phase == PHASE_WRITING ? "it did not take its reply in time"
               : link->has_logged_in        ? "it did not complete its request in time"
                                            : "it did not log in in time");
}

static void set_timer(cv_served_link *link, uv_timer_cb callback, int64_t after_ms) {
    uv_update_time(link->timer.loop);
    uv_timer_start(&link->timer, callback, (uint64_t)after_ms, 0);
}

/* One that is set already stands, so that trickling bytes gains nothing. */
static void set_deadline(cv_served_link *link) {
    if (!uv_is_active((uv_handle_t *)&link->timer))
        set_timer(link, on_deadline, link->links->server->options.request_timeout_ms);
}

/* The deadline for logging in spans several requests. */
static void clear_deadline(cv_served_link *link) {
    if (link->has_logged_in)
        uv_timer_stop(&link->timer);
}

/* ---- Writing ---- */

static cv_status read_on(cv_served_link *link, cv_error *err);

static cv_status after_reply(void *context, cv_error *err) {
    cv_served_link *link = context;
    empty(&link->sending);
    empty(&link->reply);
    clear_deadline(link);
    link->phase = PHASE_READING;
    if (!link->client.must_close && !link->links->is_stopped)
        return read_on(link, err);
    close_link(link);
    return CV_OK;
}

static void on_written(uv_write_t *write, int failure) {
    cv_served_link *link = write->handle->data;
    if (failure)
        close_link(link);
    take_step(link, after_reply);
}

/* Writes what the socket takes at once, and returns the rest. */
static uv_buf_t write_now(cv_served_link *link, const cv_buffer *bytes, size_t written_bytes) {
    link->links->server->counters.sql_sent_bytes_total += (int64_t)bytes->size_bytes;
    uv_buf_t rest = {bytes->bytes + written_bytes, bytes->size_bytes - written_bytes};
    int written = rest.len ? uv_try_write((uv_stream_t *)&link->tcp, &rest, 1) : 0;
    return written > 0 ? (uv_buf_t){rest.base + written, rest.len - (size_t)written} : rest;
}

static const cv_buffer *outgoing(const cv_served_link *link) {
    return link->tls ? &link->sending : &link->reply;
}

static cv_status seal_reply(void *context, cv_error *err) {
    cv_served_link *link = context;
    link->written_bytes = 0;
    return link->tls ? cv_tls_send(link->tls, content_of(&link->reply), &link->sending, err)
                     : CV_OK;
}

static cv_status send_rest(void *context, cv_error *err) {
    cv_served_link *link = context;
    uv_buf_t rest = write_now(link, outgoing(link), link->written_bytes);
    if (!rest.len)
        return after_reply(link, err);
    link->phase = PHASE_WRITING;
    set_deadline(link);
    if (link->links->is_stopped ||
        uv_write(&link->write, (uv_stream_t *)&link->tcp, &rest, 1, on_written) != 0)
        close_link(link);
    return CV_OK;
}

static cv_status send_reply(void *link, cv_error *err) {
    CV_TRY(seal_reply(link, err));
    return send_rest(link, err);
}

static void send_outbox(cv_outbox *outbox) {
    cv_burst_write writes[CV_BURST_WRITES];
    for (size_t i = 0; i < outbox->count; i++) {
        const cv_buffer *reply = outgoing(outbox->links[i]);
        writes[i] = (cv_burst_write){outbox->links[i]->socket, reply->bytes, reply->size_bytes, 0};
    }
    cv_burst_send(&outbox->burst, writes, outbox->count);
    for (size_t i = 0; i < outbox->count; i++) {
        outbox->links[i]->written_bytes = writes[i].written_bytes;
        take_step(outbox->links[i], send_rest);
    }
    outbox->count = 0;
}

static void on_outbox_due(cv_job *job) {
    cv_outbox *outbox = (cv_outbox *)job;
    outbox->is_due = false;
    send_outbox(outbox);
}

static cv_status add_to_outbox(void *context, cv_error *err) {
    cv_served_link *link = context;
    cv_outbox *outbox = &link->links->outbox;
    CV_TRY(seal_reply(link, err));
    if (outbox->count == CV_BURST_WRITES)
        send_outbox(outbox);
    outbox->links[outbox->count++] = link;
    if (!outbox->is_due) {
        outbox->is_due = true;
        outbox->send.finish = on_outbox_due;
        cv_loop_finish_last(link->links->loop, &outbox->send);
    }
    return CV_OK;
}

static void on_held(uv_timer_t *timer) {
    take_step(timer->data, send_reply);
}

/* ---- Answering ---- */

static void answer(cv_job *job) {
    cv_served_link *link = (cv_served_link *)job;
    cv_sql_answer(&link->client, content_of(&link->request), &link->reply);
    empty(&link->request);
}

static void on_answered(cv_job *job) {
    cv_served_link *link = (cv_served_link *)job;
    link->phase = PHASE_ANSWERED;
    link->client.is_abandoned = false;
    link->has_logged_in = link->client.work;
    if (link->is_closing || !link->reply.size_bytes ||
        (link->client.delay_ms && link->links->is_stopped))
        close_link(link);
    else if (link->client.delay_ms)
        set_timer(link, on_held, link->client.delay_ms);
    else
        take_step(link, add_to_outbox);
}

static bool is_next(const cv_served_link *link, size_t size_bytes, cv_message_type type) {
    cv_wire_header header;
    return link->has_logged_in &&
           cv_wire_header_read((cv_text){link->input.bytes, size_bytes}, &header) &&
           header.type == type;
}

static void start_answer(cv_served_link *link, size_t size_bytes) {
    clear_deadline(link);
    /* The session is about to go, and the client may then log in anew. */
    if (is_next(link, size_bytes, CV_MESSAGE_DISCONNECT)) {
        link->has_logged_in = false;
        set_deadline(link);
    }
    swap(&link->input, &link->request);
    cv_buffer_add(&link->input, link->request.bytes + size_bytes,
                  link->request.size_bytes - size_bytes);
    link->request.size_bytes = size_bytes;
    link->phase = PHASE_ANSWERING;
    link->job.run = answer;
    link->job.finish = on_answered;
    cv_loop_run_job(link->links->loop, &link->job);
}

/* ---- Reading ---- */

static cv_status greet(cv_served_link *link, cv_error *err) {
    size_t size = link->input.size_bytes;
    if (size && memcmp(link->input.bytes, CV_WIRE_GREETING, CV_MIN(size, GREETING_MARK_BYTES)) != 0)
        return cv_fail(err, CV_E_PROTOCOL, CV_NOWHERE, "it does not speak HANA's SQL protocol");
    if (size < CV_WIRE_GREETING_BYTES)
        return CV_OK;
    consume(&link->input, CV_WIRE_GREETING_BYTES);
    cv_buffer_add(&link->reply, CV_WIRE_WELCOME, CV_WIRE_WELCOME_BYTES);
    return send_reply(link, err);
}

/* The size of the first request if all of it has come, and otherwise 0. */
static cv_status find_request(const cv_served_link *link, size_t *size_bytes, cv_error *err) {
    size_t limit = link->has_logged_in ? CV_MAX_REQUEST_BYTES : CV_MAX_LOGIN_REQUEST_BYTES;
    size_t held = link->input.size_bytes;
    size_t size = held < CV_WIRE_HEADER_BYTES ? 0 : cv_wire_message_size(link->input.bytes);
    *size_bytes = size <= held ? size : 0;
    if (size > limit)
        return cv_fail(err, CV_E_PROTOCOL, CV_NOWHERE,
                       "its request of %zu bytes is past the limit of %zu", size, limit);
    if (held > size + sizeof link->links->received)
        return cv_fail(err, CV_E_PROTOCOL, CV_NOWHERE,
                       "it sends requests without awaiting replies");
    return CV_OK;
}

static cv_status read_on(cv_served_link *link, cv_error *err) {
    if (link->phase == PHASE_GREETING)
        return greet(link, err);
    size_t size;
    CV_TRY(find_request(link, &size, err));
    while (is_next(link, size, CV_MESSAGE_CANCEL)) {
        link->client.work->cancelled = true;
        link->client.is_abandoned = link->phase == PHASE_ANSWERING;
        consume(&link->input, size);
        CV_TRY(find_request(link, &size, err));
    }
    if (link->phase != PHASE_READING)
        return CV_OK;
    if (size)
        start_answer(link, size);
    else if (link->input.size_bytes)
        set_deadline(link);
    else
        clear_deadline(link);
    return CV_OK;
}

/* What TLS itself has to say is small, and goes out at once unless a reply is in the way. */
static cv_status decrypt(cv_served_link *link, cv_text bytes, cv_error *err) {
    if (link->phase == PHASE_WRITING)
        return cv_tls_receive(link->tls, bytes, &link->input, NULL, err);
    cv_status status = cv_tls_receive(link->tls, bytes, &link->input, &link->sending, err);
    if (link->sending.size_bytes && write_now(link, &link->sending, 0).len && status == CV_OK)
        status = cv_fail(err, CV_E_PROTOCOL, CV_NOWHERE, "it does not take its TLS handshake");
    link->sending.size_bytes = 0;
    return status;
}

static cv_status start_tls(cv_served_link *link, cv_error *err) {
    cv_tls_context *context = link->links->server->tls;
    if (!context)
        return cv_fail(err, CV_E_PROTOCOL, CV_NOWHERE,
                       "it asks for TLS, but the server has no --tls-cert");
    link->client.peer.is_encrypted = true;
    return cv_tls_open(link->arena, context, NULL, &link->tls, err);
}

static cv_status receive(void *context, cv_error *err) {
    cv_served_link *link = context;
    cv_text bytes = {link->links->received, link->links->received_bytes};
    link->links->server->counters.sql_received_bytes_total += (int64_t)bytes.size;
    bool is_first = link->phase == PHASE_GREETING && !link->tls && !link->input.size_bytes;
    if (is_first && bytes.bytes[0] == CV_WIRE_TLS_FIRST_BYTE)
        CV_TRY(start_tls(link, err));
    if (link->tls)
        CV_TRY(decrypt(link, bytes, err));
    else
        cv_buffer_add(&link->input, bytes.bytes, bytes.size);
    return read_on(link, err);
}

static void lend_buffer(uv_handle_t *handle, size_t suggested_bytes, uv_buf_t *buffer) {
    (void)suggested_bytes;
    cv_links *links = ((cv_served_link *)handle->data)->links;
    *buffer = (uv_buf_t){links->received, sizeof links->received};
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    (void)buffer;
    cv_served_link *link = stream->data;
    link->links->received_bytes = (size_t)size;
    if (size < 0)
        close_link(link);
    else if (size > 0)
        take_step(link, receive);
}

/* ---- Opening ---- */

static void on_adopted(cv_job *job) {
    cv_served_link *link = (cv_served_link *)job;
    cv_links *links = link->links;
    link->next = links->first;
    link->referrer = &links->first;
    if (link->next)
        link->next->referrer = &link->next;
    links->first = link;

    uv_tcp_init(cv_loop_uv(links->loop), &link->tcp);
    uv_timer_init(cv_loop_uv(links->loop), &link->timer);
    link->tcp.data = link->timer.data = link;
    link->open_handles = 2;
    if (link->client.is_one_too_many)
        set_timer(link, on_deadline, ONE_TOO_MANY_TIMEOUT_MS);
    set_deadline(link);
    if (uv_tcp_open(&link->tcp, link->socket) != 0)
        close(link->socket);
    uv_tcp_nodelay(&link->tcp, true);
    uv_tcp_keepalive(&link->tcp, true, KEEP_ALIVE_S);
    if (uv_read_start((uv_stream_t *)&link->tcp, lend_buffer, on_read) != 0)
        close_link(link);
}

typedef struct opening {
    cv_arena *arena;
    cv_served_link *link;
} opening;

static cv_status allocate(void *context, cv_error *err) {
    (void)err;
    opening *self = context;
    cv_arena *arena = self->arena = cv_arena_new(NULL);
    cv_served_link *link = self->link = CV_NEW(arena, cv_served_link);
    link->arena = arena;
    link->input.arena = cv_arena_new_child(arena);
    link->request.arena = cv_arena_new_child(arena);
    link->reply.arena = cv_arena_new_child(arena);
    link->sending.arena = cv_arena_new_child(arena);
    return CV_OK;
}

cv_status cv_links_add(cv_links *links, int socket, const cv_address *peer, bool one_too_many,
                       cv_error *err) {
    opening made = {0};
    if (cv_guard(allocate, &made, err) != CV_OK) {
        cv_arena_free(made.arena);
        close(socket);
        return err->code;
    }
    cv_served_link *link = made.link;
    link->job.finish = on_adopted;
    link->links = links;
    link->socket = socket;
    link->client = (cv_sql_client){
        .server = links->server,
        .peer = {.port = peer->port, .disconnect = shut_down, .context = link},
        .is_one_too_many = one_too_many,
    };
    snprintf(link->client.peer.address, sizeof link->client.peer.address, "%.63s", peer->host);
    links->count++;
    links->server->counters.sql_connections++;
    cv_loop_post(links->loop, &link->job);
    return CV_OK;
}

static void on_stop(cv_job *job) {
    cv_links *links = (cv_links *)job;
    send_outbox(&links->outbox);
    cv_burst_close(&links->outbox.burst);
    links->is_stopped = true;
    for (cv_served_link *link = links->first; link; link = link->next)
        if (link->phase != PHASE_ANSWERING)
            close_link(link);
    end_loop_if_done(links);
}

void cv_links_stop(cv_links *links) {
    links->stop.finish = on_stop;
    cv_loop_post(links->loop, &links->stop);
}
