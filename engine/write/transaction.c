#include "engine/write/transaction.h"

cv_session_transaction *cv_session_transaction_new(cv_arena *arena, cv_registry *registry,
                                                   cv_merges *merges, cv_work *work) {
    cv_session_transaction *transaction = CV_NEW(arena, cv_session_transaction);
    *transaction = (cv_session_transaction){.registry = registry,
                                            .merges = merges,
                                            .writes = cv_transaction_new(arena, work),
                                            .arena = cv_arena_new_child(arena)};
    return transaction;
}

const cv_state *cv_session_state(cv_session_transaction *transaction, cv_arena *holder) {
    if (!transaction->state)
        return cv_registry_state(transaction->registry, holder);
    cv_shared_hold((cv_state *)transaction->state, holder);
    return transaction->state;
}

static void unpin(void *transaction) {
    cv_session_rollback(transaction);
}

void cv_session_pin(cv_session_transaction *transaction, const cv_state *state, cv_arena *holder) {
    cv_arena_defer(holder, unpin, transaction);
    cv_shared_hold((cv_state *)state, transaction->arena);
    transaction->state = state;
}

void cv_session_note_read(cv_session_transaction *transaction, const cv_state *state) {
    if (transaction->state || !transaction->is_manual || !transaction->is_repeatable)
        return;
    cv_shared_hold((cv_state *)state, transaction->arena);
    transaction->state = state;
}

void cv_session_note_write(cv_session_transaction *transaction, const cv_entry *table) {
    CV_EACH (known, transaction->tables)
        if (*known == table)
            return;
    /* It counts only once it is held, and is held only once there is room for it. */
    CV_PUSH(transaction->arena, transaction->tables, table);
    transaction->tables.count--;
    cv_shared_hold(table->home ? table->home : table->mount_home, transaction->arena);
    transaction->tables.count++;
}

static cv_status publish(void *context, cv_snapshots next, cv_error *err) {
    cv_session_transaction *transaction = context;
    cv_commit commit = {.arena = transaction->arena};
    CV_EACH (rows, next)
        CV_EACH (entry, transaction->tables)
            if ((*entry)->table == (*rows)->table)
                cv_commit_set_rows(&commit, *entry, *rows);
    CV_TRY(cv_registry_publish(transaction->registry, &commit, err));
    CV_EACH (change, commit.tables)
        cv_merges_consider(transaction->merges, change->after);
    return CV_OK;
}

bool cv_session_has_writes(const cv_session_transaction *transaction) {
    return cv_transaction_has_writes(transaction->writes) ||
           (transaction->remote && transaction->remote->has_writes);
}

bool cv_session_is_open(const cv_session_transaction *transaction) {
    return cv_transaction_has_writes(transaction->writes) || transaction->state ||
           transaction->savepoints.count || (transaction->remote && transaction->remote->is_open);
}

static cv_status end_remote(cv_remote_transaction *remote, bool commits, cv_error *err) {
    return remote && remote->is_open ? remote->end(remote, commits, err) : CV_OK;
}

cv_status cv_session_commit(cv_session_transaction *transaction, cv_error *err) {
    CV_TRY(end_remote(transaction->remote, true, err));
    bool has_writes = cv_transaction_has_writes(transaction->writes);
    cv_status status = has_writes ? cv_transaction_commit(transaction->writes, transaction->arena,
                                                          publish, transaction, err)
                                  : CV_OK;
    if (status == CV_OK)
        cv_session_rollback(transaction);
    else
        cv_session_abort(transaction, err);
    return status;
}

void cv_session_abort(cv_session_transaction *transaction, cv_error *err) {
    cv_session_rollback(transaction);
    static const char said[] = "The transaction has been rolled back.";
    cv_error before = *err;
    if (transaction->is_manual && !before.is_in_doubt && !strstr(before.detail, said))
        cv_error_detail(err, "%s%s%s", said, *before.detail ? " " : "", before.detail);
}

void cv_session_rollback(cv_session_transaction *transaction) {
    end_remote(transaction->remote, false, NULL);
    cv_transaction_undo(transaction->writes, 0);
    cv_arena_reset(transaction->arena);
    transaction->state = NULL;
    memset(&transaction->tables, 0, sizeof transaction->tables);
    memset(&transaction->savepoints, 0, sizeof transaction->savepoints);
}

cv_status cv_session_set_autocommit(cv_session_transaction *transaction, bool on, cv_error *err) {
    if (on)
        CV_TRY(cv_session_commit(transaction, err));
    transaction->is_manual = !on;
    return CV_OK;
}
