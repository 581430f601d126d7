#include "engine/security/access.h"

#include "engine/security/rights.h"
#include "engine/system/system_view.h"
#include "syntax/security.h"

const char cv_privilege_file[] = "<analytic privilege>";

static bool is_system(const char *user) {
    return strcmp(user, CV_DEFAULT_SCHEMA) == 0;
}

bool cv_access_is_administrator(const cv_execution *execution) {
    return is_system(execution->environment.user);
}

bool cv_access_may_see(const cv_execution *execution, const char *owner) {
    return cv_access_is_administrator(execution) || strcmp(owner, execution->environment.user) == 0;
}

/* A repeatable transaction reads an old catalog, but must not keep a right that is gone. */
static cv_status check_rights_are_current(const cv_execution *execution) {
    const cv_connection *connection = execution->connection;
    if (connection->owns_files || !connection->transaction->state ||
        execution->statement->kind == CV_STATEMENT_TRANSACTION)
        return CV_OK;
    const cv_state *now = cv_registry_state(execution->database->registry, execution->scratch);
    /* A new project may hold any privilege. A pinned request outlasts it, as one statement does. */
    bool has_old_project =
        connection->transaction->is_manual && execution->state->mount != now->mount;
    if (!has_old_project && !cv_rights_have_shrunk(execution->state, now))
        return CV_OK;
    return cv_fail(execution->err, CV_E_SERIALIZATION, CV_NOWHERE,
                   "privileges have changed since the transaction began");
}

static bool is_for_everyone(cv_statement_kind kind) {
    static const cv_statement_kind kinds[] = {
        CV_STATEMENT_QUERY,         CV_STATEMENT_EXPLAIN,
        CV_STATEMENT_CALL,          CV_STATEMENT_SET,
        CV_STATEMENT_UNSET,         CV_STATEMENT_SET_SCHEMA,
        CV_STATEMENT_INSERT,        CV_STATEMENT_UPSERT,
        CV_STATEMENT_UPDATE,        CV_STATEMENT_DELETE,
        CV_STATEMENT_TRUNCATE,      CV_STATEMENT_CREATE_TABLE,
        CV_STATEMENT_DROP_TABLE,    CV_STATEMENT_CREATE_VIEW,
        CV_STATEMENT_DROP_VIEW,     CV_STATEMENT_CREATE_ROUTINE,
        CV_STATEMENT_DROP_FUNCTION, CV_STATEMENT_DROP_PROCEDURE,
        CV_STATEMENT_DROP_TYPE,     CV_STATEMENT_SECURITY,
        CV_STATEMENT_TRANSACTION,   CV_STATEMENT_SEQUENCE,
        CV_STATEMENT_DROP_SEQUENCE, CV_STATEMENT_CREATE_SYNONYM,
        CV_STATEMENT_DROP_SYNONYM,
    };
    for (size_t i = 0; i < CV_COUNT_OF(kinds); i++)
        if (kinds[i] == kind)
            return true;
    return false;
}

cv_status cv_access_check_statement(const cv_execution *execution) {
    const char *user = execution->environment.user;
    if (execution->connection->activity->is_ended)
        return cv_fail(execution->err, CV_E_CANCELLED, CV_NOWHERE,
                       "the session has been disconnected");
    CV_TRY(check_rights_are_current(execution));
    if (is_system(user))
        return CV_OK;
    if (!*user)
        return cv_fail(execution->err, CV_E_LOGIN, CV_NOWHERE, "nobody has logged in");
    if (!cv_user_exists(execution->state, user))
        return cv_fail(execution->err, CV_E_PRIVILEGE, CV_NOWHERE, "user \"%s\" has been dropped",
                       user);
    if (!is_for_everyone(execution->statement->kind))
        return cv_fail(execution->err, CV_E_PRIVILEGE, CV_NOWHERE,
                       "only user SYSTEM may run this kind of statement");
    return CV_OK;
}

const char *cv_access_shown_text(const cv_statement *statement) {
    bool has_password = statement->kind == CV_STATEMENT_SECURITY && statement->security->password;
    return has_password ? "(a statement with a password)" : statement->text;
}

/* A user owns the schema of the same name, and SYSTEM all else. */
const char *cv_access_caller(const cv_execution *execution, const cv_entry *definition) {
    if (!definition || (definition->routine && definition->routine->runs_as_invoker))
        return execution->environment.user;
    return definition->schema && cv_user_exists(execution->state, definition->schema)
               ? definition->schema
               : CV_DEFAULT_SCHEMA;
}

static bool is_public(const cv_entry *object) {
    return object->system_view ? object->system_view->is_public
                               : object->kind == CV_ENTRY_TABLE_TYPE;
}

static bool may(const cv_execution *execution, const char *user, const char *action,
                const cv_entry *object) {
    if (is_system(user) || is_public(object) ||
        (object->schema && strcmp(object->schema, user) == 0))
        return true;
    cv_right right = {action, cv_rights_schema_of(object), object->name};
    return cv_holds_right(execution->arena, execution->state, user, right);
}

static const char *reading_action(const cv_entry *object) {
    return object->kind == CV_ENTRY_FUNCTION || object->kind == CV_ENTRY_PROCEDURE ? "EXECUTE"
                                                                                   : "SELECT";
}

/* A statement that picks the rows that it changes also reads them. */
static cv_names actions_for(const cv_execution *execution, const cv_entry *object, cv_span span) {
    const cv_statement *statement = execution->statement;
    statement = statement->explained ? statement->explained : statement;
    cv_span target = statement->target.span;
    bool is_target = statement->target.name && span.file == target.file &&
                     span.line == target.line && span.column == target.column;
    cv_statement_kind kind = is_target ? statement->kind : CV_STATEMENT_QUERY;
    cv_names actions = {0};
    if (kind == CV_STATEMENT_INSERT || kind == CV_STATEMENT_UPSERT)
        CV_PUSH(execution->arena, actions, "INSERT");
    if (kind == CV_STATEMENT_UPDATE || kind == CV_STATEMENT_UPSERT)
        CV_PUSH(execution->arena, actions, "UPDATE");
    if (kind == CV_STATEMENT_DELETE || kind == CV_STATEMENT_TRUNCATE)
        CV_PUSH(execution->arena, actions, "DELETE");
    if (kind != CV_STATEMENT_INSERT && kind != CV_STATEMENT_TRUNCATE)
        CV_PUSH(execution->arena, actions, reading_action(object));
    return actions;
}

cv_status cv_access_check_use(const cv_execution *execution, const char *caller,
                              const cv_entry *object, cv_span span) {
    const char *user = execution->environment.user;
    if (is_system(caller) && is_system(user))
        return CV_OK;
    cv_names actions = actions_for(execution, object, span);
    CV_EACH (action, actions)
        if (!may(execution, caller, *action, object))
            return cv_fail(execution->err, CV_E_PRIVILEGE, span,
                           "user \"%s\" lacks the privilege %s on \"%s\"", caller, *action,
                           object->name);
    if (strcmp(caller, user) != 0 && !may(execution, user, reading_action(object), object))
        cv_access_note_hidden(execution);
    return CV_OK;
}

bool cv_access_may_list(const cv_execution *execution, const cv_entry *object) {
    const char *user = execution->environment.user;
    if (object->kind == CV_ENTRY_TABLE_TYPE && object->schema) /* Open to all, but not on show. */
        return cv_access_may_see(execution, object->schema);
    return may(execution, user, reading_action(object), object);
}

static bool owns(const cv_execution *execution, const cv_entry *entry) {
    const char *user = execution->environment.user;
    if (entry->kind == CV_ENTRY_PRINCIPAL)
        return strcmp(entry->name, user) == 0;
    return entry->kind != CV_ENTRY_GRANT && entry->schema && strcmp(entry->schema, user) == 0;
}

cv_status cv_access_check_commit(const cv_execution *execution, const cv_commit *commit) {
    if (cv_access_is_administrator(execution))
        return CV_OK;
    CV_EACH (change, commit->objects)
        if ((change->before && !owns(execution, change->before)) ||
            (change->after && !owns(execution, change->after)))
            return cv_fail(execution->err, CV_E_PRIVILEGE, CV_NOWHERE,
                           "user \"%s\" may create and drop objects only in its own schema",
                           execution->environment.user);
    return CV_OK;
}

void cv_access_note_hidden(const cv_execution *execution) {
    if (!execution->connection->owns_files)
        execution->secrecy->reads_hidden = true;
}

void cv_access_note_rows(const cv_execution *execution) {
    atomic_store_explicit(&execution->secrecy->has_met_rows, true, memory_order_relaxed);
}

void cv_access_note_parsed_value(const cv_execution *execution) {
    if (execution->secrecy->has_met_rows)
        execution->secrecy->has_parsed_rows = true;
}

cv_status cv_access_check_insight(const cv_execution *execution) {
    if (!execution->secrecy->reads_hidden)
        return CV_OK;
    cv_error_set(execution->err, CV_E_PRIVILEGE, CV_NOWHERE,
                 "user \"%s\" may not trace, explain or export this statement",
                 execution->environment.user);
    cv_error_detail(execution->err, "It reads objects, rows or values that the user may not see.");
    return CV_E_PRIVILEGE;
}

cv_status cv_access_check_moved_filter(const cv_execution *execution, const char *author,
                                       cv_span span) {
    if (!execution->secrecy->reads_hidden || strcmp(author, execution->environment.user) != 0)
        return CV_OK;
    cv_error_set(execution->err, CV_E_PRIVILEGE, span,
                 "a condition that can fail may not be tested inside this view");
    cv_error_detail(execution->err, "The view moves it down to rows that user \"%s\" may not see.",
                    author);
    cv_error_hint(execution->err, "Compare the column with constants of its own type, or put the "
                                  "condition in an outer query.");
    return CV_E_PRIVILEGE;
}

cv_status cv_access_check_override(const cv_execution *execution, const char *author,
                                   const char *action, cv_span span) {
    return is_system(author)
               ? CV_OK
               : cv_fail(execution->err, CV_E_PRIVILEGE, span, "only user SYSTEM may %s", action);
}

static bool may_quote_a_row(const cv_secrecy *secrecy, const cv_error *err) {
    if (!secrecy->has_met_rows || err->is_addressed || err->is_in_doubt)
        return false;
    switch (err->code) {
    case CV_E_OUT_OF_MEMORY:
    case CV_E_CANCELLED:
    case CV_E_PRIVILEGE:
    case CV_E_MANY_ROWS:
    case CV_E_NO_DATA:
    case CV_E_DIVISION_BY_ZERO:
        return false;
    case CV_E_NO_TABLE: /* These quote only names. */
    case CV_E_NO_COLUMN:
    case CV_E_NO_FUNCTION:
    case CV_E_NO_SEQUENCE:
    case CV_E_AMBIGUOUS_COLUMN:
    case CV_E_ARGUMENT_COUNT:
    case CV_E_GROUPING:
    case CV_E_UNDECLARED:
        return secrecy->has_parsed_rows;
    default:
        return true;
    }
}

void cv_access_censor_error(const cv_execution *execution, cv_error *err) {
    if (!execution->secrecy->reads_hidden)
        return;
    /* It could suggest the name of a column behind the view. */
    const char *own_file = execution->statement->span.file;
    if (err->code == CV_E_NO_COLUMN && strcmp(err->file, own_file ? own_file : "") != 0)
        err->hint[0] = err->detail[0] = '\0';
    if (!may_quote_a_row(execution->secrecy, err))
        return;
    cv_error_set(err, err->code, CV_NOWHERE, "the statement failed");
    cv_error_detail(err,
                    "The cause is withheld, as it may quote a value that the user may not see.");
}
