/* A client's session, and the handlers of its requests. */
#pragma once

#include "engine/prepared/prepared.h"
#include "engine/routing/distribution.h"
#include "engine/security/scram.h"
#include "server/sql/dispatch.h"
#include "server/sql/handles.h"
#include "wire/parameters.h"
#include "wire/rows.h"

/* What errors give as the file of a client's statement. */
#define CV_SQL_SOURCE_NAME "<sql>"

typedef struct cv_sql_session {
    cv_arena *arena;
    cv_arena *scratch;  /* Reset after each request. */
    cv_arena *encoding; /* For cv_wire_put_rows. */
    cv_budget budget;   /* Of statements and their results. */
    cv_connection *connection;

    const char *challenged_user; /* Between the two steps of the login. */
    cv_scram_challenge challenge;
    int format;
    bool has_extensions;
    cv_distribution distribution;
    uint64_t told_version; /* The cluster's placement_version, as of the latest topology sent. */
    bool autocommit;       /* What the latest statement's request said. */

    cv_handles *statements, *results, *lobs;
    size_t kept_lob_bytes;
    struct cv_sql_upload *upload; /* An execution that waits for its LOBs. */
    cv_shared *upload_home;
    void *service_state;
} cv_sql_session;

/* One request and its reply. */
typedef struct cv_sql_exchange {
    cv_sql_client *client;
    cv_sql_session *session;
    cv_arena *scratch;
    cv_wire_message request;
    cv_wire_writer reply;
    int64_t start_ns;
    const char *sql; /* Of the statement in hand, for the position of an error. May be NULL. */
    int64_t first_result_id, fetched_id; /* Of the results that it opens or fetches from, or 0. */
    bool has_rolled_back;
    cv_error *err;
} cv_sql_exchange;

typedef struct cv_sql_prepared {
    cv_shared *home;
    const char *sql;
    const cv_prepared *prepared;
    cv_wire_columns parameters; /* Those of its markers that the client is told of. */
    cv_wire_columns columns;
    struct cv_sql_placement *placement; /* NULL unless its client routes. */
} cv_sql_prepared;

/* connect.c */

cv_status cv_sql_authenticate(cv_sql_exchange *exchange);
cv_status cv_sql_connect(cv_sql_exchange *exchange);
cv_status cv_sql_database_info(cv_sql_exchange *exchange);
void cv_sql_note_failed_login(const cv_sql_client *client);

/* Sets the session variables that ride on a request. */
cv_status cv_sql_take_client_info(cv_sql_exchange *exchange);

/* deploy.c */

cv_status cv_sql_deploy(cv_sql_exchange *exchange);

/* service.c */

cv_status cv_sql_service(cv_sql_exchange *exchange);

/* routing.c */

/* Whether it has answered the first step of a login by sending the driver to another node. */
bool cv_sql_redirect(cv_sql_exchange *exchange);

/* For the second step. The node is where the client should rather be, or 0. */
void cv_sql_grant_distribution(cv_sql_exchange *exchange);
uint32_t cv_sql_balanced_node(cv_sql_exchange *exchange);
void cv_sql_put_topology(cv_sql_exchange *exchange);

struct cv_sql_placement *cv_sql_placement_new(cv_sql_exchange *exchange, cv_arena *arena);

/* For a statement with a placement. Adds nothing if the client knows the location already. */
void cv_sql_put_location(cv_sql_exchange *exchange, const cv_sql_prepared *statement);

/* The status of a statement on a secondary connection, as its client is to get it. */
cv_status cv_sql_check_secondary(cv_sql_exchange *exchange, cv_status status);

/* statements.c */

cv_status cv_sql_execute_direct(cv_sql_exchange *exchange);
cv_status cv_sql_prepare(cv_sql_exchange *exchange);
cv_status cv_sql_drop_statement(cv_sql_exchange *exchange);
cv_status cv_sql_commit(cv_sql_exchange *exchange);
cv_status cv_sql_rollback(cv_sql_exchange *exchange);

/* The halves of an execution: as it is asked for, and once all its LOBs have come. */
cv_status cv_sql_begin_prepared(cv_sql_exchange *exchange, const cv_sql_prepared **statement);
cv_status cv_sql_run_prepared(cv_sql_exchange *exchange, const cv_sql_prepared *statement,
                              const cv_wire_parameters *parameters);

/* turn.c */

/* Runs body in a guard, when its turn comes. `statement` may be NULL. */
cv_status cv_sql_in_turn(cv_sql_exchange *exchange, const cv_statement *statement,
                         cv_status (*body)(void *context, cv_error *err), void *context);

/* results.c */

cv_reply_function cv_sql_function_of(const cv_statement *statement);

cv_wire_columns cv_sql_columns(const cv_sql_session *session, cv_arena *arena, cv_names titles,
                               const cv_type *types);

/* What a statement has left, in `home`. */
typedef struct cv_sql_outcome {
    const cv_statement *statement;
    const cv_sql_prepared *prepared; /* NULL if it was run directly. */
    size_t batch_rows;
    const cv_result *result;
    cv_shared *home;
} cv_sql_outcome;

cv_status cv_sql_put_outcome(cv_sql_exchange *exchange, const cv_sql_outcome *outcome);
cv_status cv_sql_fetch(cv_sql_exchange *exchange);
cv_status cv_sql_close_result(cv_sql_exchange *exchange);

/* After a failure, closes the results that the lost reply opened or took rows from. */
void cv_sql_forget_reply(cv_sql_exchange *exchange);

/* lobs.c */

/* For a cv_lob_keeper, whose context is the session. */
uint64_t cv_sql_keep_lob(void *context, cv_text content, bool is_text);
/* Called as a statement starts. */
void cv_sql_forget_old_lobs(cv_sql_session *session);
cv_status cv_sql_read_lob(cv_sql_exchange *exchange);

/* upload.c */

/* Runs a prepared statement, or first asks for the rest of its LOBs. */
cv_status cv_sql_execute(cv_sql_exchange *exchange);
cv_status cv_sql_write_lob(cv_sql_exchange *exchange);

static inline void cv_sql_abandon_upload(cv_sql_session *session) {
    cv_shared_release(session->upload_home);
    session->upload = NULL;
    session->upload_home = NULL;
}
