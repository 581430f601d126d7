/* The login, and what a client tells of itself. */
#include "engine/security/login.h"
#include "server/log.h"
#include "server/sql/session.h"
#include "wire/cesu8.h"
#include "wire/login.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* A server has one database, whatever name the client gives it. */
cv_status cv_sql_database_info(cv_sql_exchange *exchange) {
    cv_wire_part_begin(&exchange->reply, CV_PART_DATABASE_INFO);
    cv_wire_put_flag(&exchange->reply, CV_DATABASE_IS_HERE, true);
    cv_wire_part_end(&exchange->reply, 0);
    return CV_OK;
}

cv_status cv_sql_authenticate(cv_sql_exchange *exchange) {
    cv_sql_session *session = exchange->session;
    const cv_wire_part *offer;
    const char *user;
    CV_TRY(cv_wire_require(&exchange->request, CV_PART_AUTHENTICATION, &offer, exchange->err));
    if (session->challenged_user)
        return cv_fail(exchange->err, CV_E_PROTOCOL, CV_NOWHERE, "a login has already begun");
    if (cv_sql_redirect(exchange))
        return CV_OK;
    if (!cv_wire_offer_read(exchange->scratch, offer->payload, &user, &session->challenge))
        return cv_fail(exchange->err, CV_E_LOGIN, CV_NOWHERE,
                       "the client offers neither SCRAMPBKDF2SHA256 nor SCRAMSHA256");
    user = cv_login_stored_name(exchange->client->server->database, exchange->scratch, user);
    CV_TRY(cv_login_challenge(exchange->client->server->database, exchange->scratch, user,
                              &session->challenge, exchange->err));
    session->challenged_user = cv_strdup(session->arena, user);
    cv_wire_put_part(&exchange->reply, CV_PART_AUTHENTICATION,
                     cv_wire_challenge(exchange->scratch, &session->challenge));
    return CV_OK;
}

/* Without the name, as people type their password in its place. */
void cv_sql_note_failed_login(const cv_sql_client *client) {
    client->server->counters.logins_failed_total++;
    cv_log(CV_LOG_WARNING, "a login from %s port %d failed", client->peer.address,
           client->peer.port);
}

static cv_status prove(cv_sql_exchange *exchange, cv_login_answer *answer) {
    cv_sql_session *session = exchange->session;
    cv_sql_client *client = exchange->client;
    const cv_wire_part *part;
    cv_digest proof;
    CV_TRY(cv_wire_require(&exchange->request, CV_PART_AUTHENTICATION, &part, exchange->err));
    if (!session->challenged_user || !cv_wire_answer_read(part->payload, &proof))
        return cv_wire_malformed(exchange->err, "credentials");
    cv_status status =
        cv_login_prove(session->connection, exchange->scratch, session->challenged_user,
                       &session->challenge, &proof, answer, exchange->err);
    client->delay_ms = answer->delay_ms;
    if (status == CV_OK)
        return CV_OK;
    cv_sql_note_failed_login(client);
    return status;
}

/* The part holds "process@host". */
static void note_client_id(cv_sql_exchange *exchange) {
    const cv_wire_part *part = cv_wire_find(&exchange->request, CV_PART_CLIENT_ID);
    const char *text = part ? cv_cesu8_string(exchange->scratch, part->payload) : NULL;
    const char *at = text ? strchr(text, '@') : NULL;
    cv_peer peer = exchange->client->peer;
    if (!at || strlen(at) > sizeof peer.host)
        return;
    peer.process_id = strtoll(text, NULL, 10);
    snprintf(peer.host, sizeof peer.host, "%s", at + 1);
    cv_activity_set_peer(exchange->session->connection->activity, &peer);
}

static bool is_within(const char *locale, const char *wider) {
    size_t size = strlen(wider);
    for (size_t i = 0; i < size; i++)
        if ((locale[i] == '-' ? '_' : tolower((unsigned char)locale[i])) != wider[i])
            return false;
    return !isalpha((unsigned char)locale[size]);
}

/* SAP's key for the language of a locale such as de_CH, or NULL. The first match counts. */
static const char *language_key(const char *locale) {
    static const char *const keys[][2] = {
        {"zh_hans", "1"}, {"zh_hant", "M"}, {"zh_hk", "M"}, {"zh_tw", "M"}, {"af", "a"},
        {"ar", "A"},      {"bg", "W"},      {"ca", "c"},    {"cs", "C"},    {"da", "K"},
        {"de", "D"},      {"el", "G"},      {"en", "E"},    {"es", "S"},    {"et", "9"},
        {"fi", "U"},      {"fr", "F"},      {"he", "B"},    {"hr", "6"},    {"hu", "H"},
        {"id", "i"},      {"is", "b"},      {"it", "I"},    {"ja", "J"},    {"ko", "3"},
        {"lt", "X"},      {"lv", "Y"},      {"ms", "7"},    {"nb", "O"},    {"nl", "N"},
        {"no", "O"},      {"pl", "L"},      {"pt", "P"},    {"ro", "4"},    {"ru", "R"},
        {"sh", "d"},      {"sk", "Q"},      {"sl", "5"},    {"sr", "0"},    {"sv", "V"},
        {"th", "2"},      {"tr", "T"},      {"uk", "8"},    {"zh", "1"},
    };
    for (size_t i = 0; i < CV_COUNT_OF(keys); i++)
        if (is_within(locale, keys[i][0]))
            return keys[i][1];
    return NULL;
}

static cv_status set_variable(cv_sql_exchange *exchange, const char *name, const char *value) {
    return cv_connection_set(exchange->session->connection, exchange->scratch, name, value,
                             exchange->err);
}

static cv_status take_options(cv_sql_exchange *exchange) {
    cv_sql_session *session = exchange->session;
    const cv_wire_part *options = cv_wire_find(&exchange->request, CV_PART_CONNECT_OPTIONS);
    int64_t format = cv_wire_option_number(
        options, CV_CONNECT_FORMAT, cv_wire_option_number(options, CV_CONNECT_OLD_FORMAT, 0));
    session->format = (int)CV_MAX(CV_FORMAT_OLDEST, CV_MIN(format, CV_FORMAT_NEWEST));
    session->has_extensions =
        cv_wire_option_number(options, CV_CONNECT_EXTENSIONS, 0) >= CV_WIRE_EXTENSIONS_REVISION;
    const char *locale = cv_wire_option_string(exchange->scratch, options, CV_CONNECT_LOCALE);
    if (!locale)
        return CV_OK;
    CV_TRY(set_variable(exchange, "LOCALE", locale));
    return language_key(locale) ? set_variable(exchange, "LOCALE_SAP", language_key(locale))
                                : CV_OK;
}

/* An option that is left out keeps the client's own value. */
static void put_options(cv_sql_exchange *exchange) {
    cv_wire_writer *reply = &exchange->reply;
    const cv_sql_session *session = exchange->session;
    uint32_t balanced_node = cv_sql_balanced_node(exchange);
    cv_wire_part_begin(reply, CV_PART_CONNECT_OPTIONS);
    cv_wire_put_int(reply, CV_CONNECT_ID, (int32_t)session->connection->id);
    cv_wire_put_string(reply, CV_CONNECT_SYSTEM_ID, CV_SYSTEM_ID);
    cv_wire_put_string(reply, CV_CONNECT_DATABASE, CV_DATABASE_NAME);
    cv_wire_put_string(reply, CV_CONNECT_VERSION, CV_HANA_VERSION);
    cv_wire_put_int(reply, CV_CONNECT_OLD_FORMAT, session->format);
    cv_wire_put_int(reply, CV_CONNECT_FORMAT, session->format);
    cv_wire_put_int(reply, CV_CONNECT_NEWEST_FORMAT, CV_FORMAT_NEWEST);
    cv_wire_put_int(reply, CV_CONNECT_DISTRIBUTION, session->distribution);
    cv_wire_put_int(reply, CV_CONNECT_DISTRIBUTION_PROTOCOL, 1);
    cv_wire_put_int(reply, CV_CONNECT_FLAG_SET, 0);
    cv_wire_put_flag(reply, CV_CONNECT_BATCHES_GO_ON, false);
    cv_wire_put_flag(reply, CV_CONNECT_FLAGS_ONLY, true);
    cv_wire_put_flag(reply, CV_CONNECT_SKIPS_UNKNOWN_PARTS, true);
    cv_wire_put_flag(reply, CV_CONNECT_NULL_CLIENT_INFO, true);
    cv_wire_put_flag(reply, CV_CONNECT_QUERY_TIMEOUT, true);
    if (session->has_extensions)
        cv_wire_put_int(reply, CV_CONNECT_EXTENSIONS, CV_WIRE_EXTENSIONS_REVISION);
    if (balanced_node)
        cv_wire_put_int(reply, CV_CONNECT_BALANCED_NODE, (int32_t)balanced_node);
    cv_wire_part_end(reply, 0);
}

cv_status cv_sql_connect(cv_sql_exchange *exchange) {
    cv_sql_session *session = exchange->session;
    cv_sql_client *client = exchange->client;
    cv_connection *connection = session->connection;
    cv_login_answer answer = {0};
    CV_TRY(prove(exchange, &answer));
    CV_TRY(take_options(exchange));
    note_client_id(exchange);
    cv_sql_grant_distribution(exchange);
    connection->streams_results = true;

    exchange->reply.header.session_id = connection->id;
    cv_wire_put_part(
        &exchange->reply, CV_PART_AUTHENTICATION,
        cv_wire_welcome(exchange->scratch, session->challenge.method, &answer.server_proof));
    put_options(exchange);
    cv_sql_put_topology(exchange);
    client->work = &connection->work;
    cv_log(CV_LOG_INFO, "connection %" PRId64 ": %s logged in from %s port %d%s", connection->id,
           connection->user, client->peer.address, client->peer.port,
           client->peer.is_encrypted ? " with TLS" : "");
    return CV_OK;
}

cv_status cv_sql_take_client_info(cv_sql_exchange *exchange) {
    const cv_wire_part *part = cv_wire_find(&exchange->request, CV_PART_CLIENT_INFO);
    if (!part)
        return CV_OK;
    if (part->payload.size > CV_MAX_CLIENT_INFO_BYTES)
        return cv_fail(exchange->err, CV_E_GENERAL, CV_NOWHERE,
                       "a request can carry at most %d bytes of client information",
                       CV_MAX_CLIENT_INFO_BYTES);
    cv_arena *scratch = cv_arena_new_child(exchange->scratch);
    /* Drivers differ in what they count, so the payload decides. */
    for (cv_wire_reader in = cv_wire_reader_of(part->payload); cv_wire_left(&in);) {
        const char *name = cv_cesu8_string(scratch, cv_wire_get_sized(&in));
        cv_text sent = cv_wire_get_sized(&in);
        const char *value = sent.bytes ? cv_cesu8_string(scratch, sent) : NULL;
        if (in.failed || !name || (sent.bytes && !value))
            return cv_wire_malformed(exchange->err, "client information");
        CV_TRY(
            cv_connection_set(exchange->session->connection, scratch, name, value, exchange->err));
        cv_arena_reset(scratch);
    }
    return CV_OK;
}
