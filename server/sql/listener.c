#include "server/sql/listener.h"

#include "server/log.h"
#include "server/sql/link.h"

#include <errno.h>
#include <unistd.h>

enum {
    /* So many past the limit are told why they are refused. Any more are closed at once. */
    TOLD_CONNECTIONS = 64,
    PAUSE_AFTER_FAILURE_MS = 250,
};

typedef struct listener {
    cv_server *server;
    cv_links *groups;
    size_t group_count;
    pthread_t acceptor;
} listener;

static cv_links *least_busy(const listener *self) {
    cv_links *best = self->groups;
    for (size_t i = 1; i < self->group_count; i++)
        if (self->groups[i].count < best->count)
            best = &self->groups[i];
    return best;
}

static void admit(const listener *self, int socket, const cv_address *peer) {
    cv_server_counters *counters = &self->server->counters;
    int64_t excess = counters->sql_connections + 1 - self->server->options.max_connections;
    if (excess > 0)
        counters->sql_connections_refused_total++;
    else
        counters->sql_connections_total++;
    cv_error err;
    if (excess > TOLD_CONNECTIONS)
        close(socket);
    else if (cv_links_add(least_busy(self), socket, peer, excess > 0, &err) != CV_OK)
        cv_log(CV_LOG_ERROR, "cannot take a connection: %s", err.message);
}

static void *accept_clients(void *context) {
    const listener *self = context;
    while (!self->server->is_stopping) {
        struct sockaddr_storage from;
        int socket = accept4(self->server->sql.socket, (struct sockaddr *)&from,
                             &(socklen_t){sizeof from}, SOCK_CLOEXEC);
        if (socket >= 0) {
            cv_address peer = cv_address_of((struct sockaddr *)&from);
            admit(self, socket, &peer);
        } else if (errno != ECONNABORTED && errno != EINTR && !self->server->is_stopping) {
            cv_log(CV_LOG_ERROR, "cannot accept a connection: %s", strerror(errno));
            uv_sleep(PAUSE_AFTER_FAILURE_MS);
        }
    }
    return NULL;
}

static void stop_accepting(void *handle) {
    listener *self = handle;
    self->server->is_stopping = true;
    shutdown(self->server->sql.socket, SHUT_RDWR);
    pthread_join(self->acceptor, NULL);
}

static void stop_links(void *handle) {
    listener *self = handle;
    for (size_t i = 0; i < self->group_count; i++)
        cv_links_stop(&self->groups[i]);
}

cv_status cv_sql_start(cv_arena *arena, cv_server *server, cv_error *err) {
    size_t count = cv_work_threads(&(cv_work){.pool = server->database->pool});
    listener *self = CV_NEW(arena, listener);
    *self = (listener){server, CV_NEW_ARRAY(arena, cv_links, count), .group_count = count};
    cv_loops *loops;
    CV_TRY(cv_loops_start(arena, count, server->options.max_connections + TOLD_CONNECTIONS, &loops,
                          err));
    for (size_t i = 0; i < count; i++) {
        self->groups[i].server = server;
        self->groups[i].loop = cv_loops_get(loops, i);
        cv_burst_open(&self->groups[i].outbox.burst);
    }
    cv_arena_defer(arena, stop_links, self);
    if (pthread_create(&self->acceptor, NULL, accept_clients, self) != 0)
        return cv_fail(err, CV_E_GENERAL, CV_NOWHERE, "cannot start a thread");
    cv_arena_defer(arena, stop_accepting, self);
    return CV_OK;
}
