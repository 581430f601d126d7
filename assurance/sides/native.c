#include "assurance/sides/native.h"

#include "assurance/sides/folders.h"
#include "assurance/sides/sql/literal.h"
#include "assurance/sides/sql/side.h"
#include "base/value/text.h"
#include "client/backend.h"
#include "client/result.h"
#include "storage/sharing.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct native_side {
    cv_sql_side sql;
    calcview_database *database;
    const char *user, *password, *set_schema; /* For a server. */
} native_side;

typedef struct native_link {
    cv_sql_link link;
    calcview_connection *connection;
} native_link;

typedef struct native_statement {
    cv_sql_link *link;
    calcview_statement *prepared;
} native_statement;

typedef struct native_reader {
    cv_raw_reader raw;
    cv_sql_link *link;
    calcview_result *result;
    cv_arena *scratch;
} native_reader;

/* A place in generated SQL would mean nothing to the user. `link` may be NULL. */
static cv_status checked(cv_sql_link *link, int code, const calcview_error *error, cv_error *err) {
    if (code == CALCVIEW_OK)
        return CV_OK;
    bool has_place = *error->file && strcmp(error->file, "<sql>") != 0;
    cv_error_set(err, (cv_status)code,
                 has_place ? (cv_span){error->file, error->line, error->column} : CV_NOWHERE, "%s",
                 error->message);
    cv_error_detail(err, "%s", error->detail);
    cv_error_hint(err, "%s", error->hint);
    if (link)
        link->is_spent = true;
    return (cv_status)code;
}

static calcview_connection *connection_of(const cv_sql_link *link) {
    return ((const native_link *)link)->connection;
}

static cv_status execute(cv_sql_link *link, const char *sql, cv_error *err) {
    calcview_error error;
    return checked(link, calcview_execute(connection_of(link), sql, NULL, &error), &error, err);
}

static void disconnect(void *connection) {
    calcview_disconnect(connection);
}

static cv_status open_link(cv_sql_side *sql, cv_arena *arena, cv_sql_link **link, cv_error *err) {
    const native_side *side = (native_side *)sql;
    native_link *own = CV_NEW(arena, native_link);
    own->link = (cv_sql_link){sql, .arena = arena};
    *link = &own->link;
    calcview_error error;
    CV_TRY(checked(NULL, calcview_connect(side->database, &own->connection, &error), &error, err));
    cv_arena_defer(arena, disconnect, own->connection);
    if (side->user)
        CV_TRY(checked(NULL, calcview_log_in(own->connection, side->user, side->password, &error),
                       &error, err));
    return side->set_schema ? execute(*link, side->set_schema, err) : CV_OK;
}

static void free_statement(void *statement) {
    calcview_statement_free(statement);
}

static cv_status prepare(cv_sql_link *link, cv_arena *arena, const char *sql, void **statement,
                         cv_error *err) {
    native_statement *own = *statement = CV_NEW(arena, native_statement);
    own->link = link;
    calcview_error error;
    int code = calcview_prepare(connection_of(link), sql, &own->prepared, &error);
    cv_arena_defer(arena, free_statement, own->prepared);
    return checked(link, code, &error, err);
}

static cv_status next_rows(cv_raw_reader *raw, cv_side_rows *rows, cv_error *err) {
    native_reader *self = (native_reader *)raw;
    size_t width = calcview_column_count(self->result);
    cv_arena_reset(self->scratch);
    cv_vector *columns = CV_RAW_ARRAY(self->scratch, cv_vector, width);
    *rows = (cv_side_rows){0, columns};
    if (cv_result_handle_next(self->result, CV_BATCH_ROWS, columns, &rows->count, err) != CV_OK) {
        self->link->is_spent = true;
        return err->code;
    }
    for (size_t c = 0; rows->count && c < width; c++)
        columns[c] =
            cv_vector_plain(self->scratch, columns[c], cv_type_rep(raw->types[c]), rows->count);
    return CV_OK;
}

static void free_result(void *result) {
    calcview_result_free(result);
}

static cv_status run(void *statement, cv_arena *arena, cv_sql_parameters parameters,
                     cv_sql_answer *answer, cv_error *err) {
    const native_statement *own = statement;
    calcview_value *values = CV_RAW_ARRAY(arena, calcview_value, parameters.count + 1);
    for (size_t i = 0; i < parameters.count; i++)
        values[i] = (calcview_value){parameters.items[i].text.bytes, parameters.items[i].text.size};
    native_reader *reader = CV_NEW(arena, native_reader);
    calcview_result *result;
    calcview_error error;
    CV_TRY(
        checked(own->link, calcview_run(own->prepared, values, 1, &result, &error), &error, err));
    cv_arena_defer(arena, free_result, result);
    *reader = (native_reader){{next_rows, .types = cv_result_handle_types(result)},
                              own->link,
                              result,
                              cv_arena_new_child(arena)};
    *answer = (cv_sql_answer){&reader->raw, calcview_rows_affected(result)};
    return CV_OK;
}

static cv_status set_autocommit(cv_sql_link *link, bool on, cv_error *err) {
    calcview_error error;
    return checked(link, calcview_set_autocommit(connection_of(link), on, &error), &error, err);
}

static cv_status begin(cv_sql_link *link, cv_error *err) {
    return set_autocommit(link, false, err);
}

static cv_status end(cv_sql_link *link, bool commits, cv_error *err) {
    CV_TRY(execute(link, commits ? "COMMIT" : "ROLLBACK", err));
    return set_autocommit(link, true, err);
}

static void cancel(void *link) {
    calcview_cancel(connection_of(link));
}

/* The reverse of cv_type_name. */
static cv_type type_named(cv_arena *arena, const char *name) {
    const char *open = strchr(name, '('), *comma = strchr(name, ',');
    cv_type type = CV_TYPE(NULL);
    cv_type_from_name(cv_strndup(arena, name, strcspn(name, "(")),
                      open ? (int)strtol(open + 1, NULL, 10) : -1,
                      comma ? (int)strtol(comma + 1, NULL, 10) : -1, 1, &type);
    return type;
}

static cv_status describe(cv_sql_link *link, cv_arena *arena, const char *query,
                          cv_side_description *description, cv_error *err) {
    cv_arena *scratch = cv_arena_new_part(arena, NULL);
    void *statement;
    CV_TRY(prepare(link, scratch, query, &statement, err));
    const calcview_description *told = calcview_describe(((native_statement *)statement)->prepared);
    for (size_t c = 0; c < told->column_count; c++) {
        cv_type type = type_named(arena, told->columns[c].type);
        bool is_lob = type.kind == CV_TYPE_NCLOB || type.kind == CV_TYPE_BLOB;
        bool orders_own_way = cv_type_is_string(type) && link->side->side.kind == CV_SIDE_HANA;
        CV_PUSH(arena, description->columns,
                (cv_side_column){cv_strdup(arena, told->columns[c].name),
                                 cv_strdup(arena, told->columns[c].type), type,
                                 cv_form_of_type(type), is_lob,
                                 .is_native = !is_lob && !orders_own_way});
    }
    cv_arena_reset(scratch);
    return CV_OK;
}

#define OF_TABLE " SCHEMA_NAME = ? AND TABLE_NAME = ? "

static cv_status list(cv_sql_link *link, cv_arena *arena, cv_sql_listing listing,
                      const cv_side_table *table, cv_sql_list *found, cv_error *err) {
    static const char *const queries[] = {
        [CV_LISTING_TABLES] =
            "SELECT SCHEMA_NAME, OBJECT_NAME FROM SYS.OBJECTS WHERE OBJECT_TYPE = 'TABLE'",
        [CV_LISTING_VIEWS] = "SELECT SCHEMA_NAME, OBJECT_NAME FROM SYS.OBJECTS "
                             "WHERE OBJECT_TYPE IN ('VIEW', 'SYNONYM')",
        [CV_LISTING_PRIMARY_KEY] = "SELECT CONSTRAINT_NAME, COLUMN_NAME FROM SYS.CONSTRAINTS "
                                   "WHERE IS_PRIMARY_KEY = 'TRUE' AND" OF_TABLE "ORDER BY POSITION",
        [CV_LISTING_IDENTITY] = "SELECT COLUMN_NAME, COLUMN_NAME FROM SYS.TABLE_COLUMNS "
                                "WHERE GENERATION_TYPE LIKE '%IDENTITY' AND" OF_TABLE,
        [CV_LISTING_UNIQUE_KEYS] =
            "SELECT NAME, COLUMN_NAME FROM (SELECT SCHEMA_NAME, TABLE_NAME, CONSTRAINT_NAME NAME, "
            "COLUMN_NAME, POSITION FROM SYS.CONSTRAINTS WHERE IS_UNIQUE_KEY = 'TRUE' UNION "
            "SELECT SCHEMA_NAME, TABLE_NAME, INDEX_NAME, COLUMN_NAME, POSITION "
            "FROM SYS.INDEX_COLUMNS WHERE \"CONSTRAINT\" LIKE '%UNIQUE') WHERE" OF_TABLE
            "ORDER BY NAME, POSITION"};
    cv_arena *scratch = cv_arena_new_part(arena, NULL);
    cv_sql_parameters names = {0};
    if (table) {
        CV_PUSH(scratch, names, (cv_sql_parameter){cv_text_of(table->schema), CV_FORM_TEXT});
        CV_PUSH(scratch, names, (cv_sql_parameter){cv_text_of(table->name), CV_FORM_TEXT});
    }
    cv_sql_answer answer;
    cv_status status = cv_sql_link_run(link, scratch, queries[listing], names, &answer, err);
    if (status == CV_OK)
        status = cv_sql_list_add(arena, found, answer.rows, 0, 1, err);
    cv_arena_reset(scratch);
    return status;
}

/* Ranges are read in order, so the segments that one had no use for are mostly done with. */
static void enter_range(cv_sql_link *link, cv_arena *arena) {
    cv_folders_unload_unused(arena, connection_of(link)->budget);
}

static cv_status start(cv_arena *arena, native_side *side, const calcview_options *options,
                       cv_error *err) {
    static const cv_sql_driver driver = {open_link, prepare,  run,  begin,      end,
                                         cancel,    describe, list, enter_range};
    side->sql.side.calls = &cv_sql_side_calls;
    side->sql.driver = &driver;
    CV_TRY(cv_folders_open(arena, options, &side->database, err));
    cv_sql_side_start_pool(&side->sql, arena);
    return cv_sql_side_ask(&side->sql, arena, "SELECT CURRENT_SCHEMA FROM SYS.DUMMY",
                           &side->sql.schema, err);
}

static cv_status identify_calcview(native_side *side, cv_arena *arena, cv_error *err) {
    return cv_sql_side_ask(&side->sql, arena, "SELECT DATABASE_ID FROM SYS.M_DATABASE",
                           &side->sql.side.identity, err);
}

cv_status cv_folder_side_open(cv_arena *arena, const char *folder, const cv_side_options *options,
                              cv_side **opened, cv_error *err) {
    native_side *side = CV_NEW(arena, native_side);
    bool is_database = cv_store_is_private(folder, arena);
    if (options->db && !cv_store_is_private(options->db, arena))
        return cv_fail(err, CV_E_GENERAL, CV_NOWHERE, "\"%s\" holds no database", options->db);
    side->sql.side = (cv_side){NULL, CV_SIDE_FOLDER, folder, .is_read_only = !is_database};
    calcview_options wanted = {.threads = options->threads,
                               .memory_limit_bytes = options->memory_limit_bytes};
    if (is_database) {
        wanted.db = folder;
    } else {
        wanted.project = folder;
        wanted.db = options->db;
        wanted.bind = options->bind;
        wanted.package = options->package;
    }
    *opened = &side->sql.side;
    CV_TRY(start(arena, side, &wanted, err));
    return identify_calcview(side, arena, err);
}

static const char *percent_decoded(cv_arena *arena, const char *at, const char *end) {
    cv_buffer out = {.arena = arena};
    for (; at < end; at++) {
        char byte;
        bool is_coded = *at == '%' && end - at > 2 && cv_text_from_hex(&byte, (cv_text){at + 1, 2});
        cv_buffer_add_char(&out, (char)(is_coded ? byte : *at));
        at += is_coded ? 2 : 0;
    }
    return cv_buffer_string(&out);
}

/* Only calcview has the function. */
static cv_status recognise(native_side *side, cv_arena *arena, cv_error *err) {
    cv_arena *scratch = cv_arena_new_part(arena, NULL);
    cv_sql_link *link;
    CV_TRY(cv_sql_link_borrow(&side->sql, scratch, NULL, &link, err));
    if (execute(link, "SELECT VALUE_HASH(0, 1, 0) FROM SYS.DUMMY", err) == CV_OK)
        side->sql.side.kind = CV_SIDE_CALCVIEW;
    cv_arena_reset(scratch);
    return side->sql.side.kind == CV_SIDE_CALCVIEW ? identify_calcview(side, arena, err) : CV_OK;
}

cv_status cv_server_side_open(cv_arena *arena, const char *address, const cv_side_options *options,
                              cv_side **opened, cv_error *err) {
    native_side *side = CV_NEW(arena, native_side);
    const char *rest = strstr(address, "://") + 3, *at = strrchr(rest, '@');
    const char *hosts = at ? at + 1 : rest, *slash = strchrnul(hosts, '/');
    const char *colon = at ? memchr(rest, ':', (size_t)(at - rest)) : NULL;
    /* What is out of place may be a password, so it is not repeated. */
    const char *port = memrchr(hosts, ':', (size_t)(slash - hosts));
    if (strpbrk(hosts, "?;=") || (port && port + 1 + strspn(port + 1, "0123456789") != slash))
        return cv_fail(err, CV_E_GENERAL, CV_NOWHERE,
                       "a server's address is hana://USER@HOST:PORT/SCHEMA, and takes no options");
    side->user = at              ? percent_decoded(arena, rest, colon ? colon : at)
                 : options->user ? cv_strdup(arena, options->user)
                                 : "SYSTEM";
    side->password = colon ? percent_decoded(arena, colon + 1, at)
                           : cv_strdup(arena, options->password ? options->password : "");
    if (*slash && slash[1]) {
        cv_buffer sql = {.arena = arena};
        cv_buffer_add_string(&sql, "SET SCHEMA ");
        cv_sql_add_name(&sql, percent_decoded(arena, slash + 1, strchr(slash, 0)));
        side->set_schema = cv_buffer_string(&sql);
    }
    side->sql.side = (cv_side){
        NULL, CV_SIDE_HANA,
        .label = cv_sprintf(arena, "%.*s%s@%s", (int)(rest - address), address, side->user, hosts)};
    calcview_options wanted = {.connect = cv_strndup(arena, hosts, (size_t)(slash - hosts)),
                               .tls = rest - address == sizeof "hanas://" - 1,
                               .tls_ca = options->tls_ca};
    *opened = &side->sql.side;
    CV_TRY(start(arena, side, &wanted, err));
    return recognise(side, arena, err);
}
