/* One client's socket: greeting, TLS, framing and time limits. It hands each whole request to the
 * client's session, and goes on reading meanwhile, so that it notices a cancel or a hang-up. */
#pragma once

#include "server/server.h"
#include "server/sql/burst.h"
#include "server/sql/loops.h"

/* Links whose replies are about to be sent together. */
typedef struct cv_outbox {
    cv_job send; /* First, so that its address is this one's. */
    bool is_due;
    cv_burst burst;
    struct cv_served_link *links[CV_BURST_WRITES];
    size_t count;
} cv_outbox;

/* The links of one loop. */
typedef struct cv_links {
    cv_job stop; /* First, so that its address is this one's. */
    cv_server *server;
    cv_loop *loop;
    atomic_size_t count;

    bool is_stopped;
    cv_outbox outbox;
    struct cv_served_link *first;
    char received[64 << 10]; /* What one read brought, whichever link it was for. */
    size_t received_bytes;
} cv_links;

/* From any thread. Takes the socket, even on failure. A client that is `one_too_many` gets an error
 * in answer to its first request. */
cv_status cv_links_add(cv_links *links, int socket, const cv_address *peer, bool one_too_many,
                       cv_error *err);

/* After the last is added. Each link closes once its request is answered, and then the loop ends.
 */
void cv_links_stop(cv_links *links);
