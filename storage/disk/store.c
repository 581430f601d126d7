#include "base/clock.h"
#include "base/lock.h"
#include "base/thread.h"
#include "storage/disk/residency.h"
#include "storage/disk/store_state.h"
#include "storage/table_state.h"

#include <stdlib.h>

enum {
    NS_PER_SECOND = 1000000000,
    HYBRID_COUNTER_BITS = 12,
};

/* A savepoint that nobody asked for may fail unseen: the log still holds everything. */
static void try_savepoint(cv_store *store, const char *cause) {
    cv_error ignored;
    if (store->log && !cv_log_is_empty(store->log) && !store->is_stopped)
        cv_store_write_savepoint(store, cause, &ignored);
}

static void *run_timer(void *handle) {
    cv_store *store = handle;
    pthread_mutex_lock(&store->lock);
    while (!store->is_closing) {
        int64_t due_ns = store->first_commit_ns + store->savepoint_interval_s * NS_PER_SECOND;
        if (!store->savepoint_interval_s || !store->log || cv_log_is_empty(store->log)) {
            pthread_cond_wait(&store->timer_wake, &store->lock);
        } else if (cv_clock_elapsed_ns() < due_ns) {
            struct timespec due = {due_ns / NS_PER_SECOND, due_ns % NS_PER_SECOND};
            pthread_cond_clockwait(&store->timer_wake, &store->lock, CLOCK_MONOTONIC, &due);
        } else {
            try_savepoint(store, "INTERVAL");
            store->first_commit_ns = cv_clock_elapsed_ns();
        }
    }
    pthread_mutex_unlock(&store->lock);
    return NULL;
}

static void start_timer(cv_store *store) {
    store->first_commit_ns = cv_clock_elapsed_ns();
    pthread_cond_signal(&store->timer_wake);
    if (!store->has_timer)
        store->has_timer = cv_thread_start(&store->timer, run_timer, store);
}

static void close_store(void *handle) {
    cv_store *store = handle;
    pthread_mutex_lock(&store->lock);
    store->is_closing = true;
    pthread_cond_signal(&store->timer_wake);
    try_savepoint(store, "SHUTDOWN");
    pthread_mutex_unlock(&store->lock);
    if (store->has_timer)
        pthread_join(store->timer, NULL);
    store->folder.keeps_files = true;
    cv_shared_release(store->set);
    cv_shared_release(store->log);
    store->folder.budget->reclaim = NULL;
    store->folder.budget->folder = NULL;
    pthread_cond_destroy(&store->timer_wake);
    pthread_mutex_destroy(&store->lock);
    pthread_mutex_destroy(&store->folder.lock);
    pthread_mutex_destroy(&store->folder.held_lock);
}

cv_store *cv_store_new(cv_arena *arena, const char *path, cv_budget *budget) {
    cv_store *own = CV_NEW(arena, cv_store);
    own->epoch = CV_SINGLE_NODE_EPOCH;
    own->folder.path = cv_strdup(arena, path);
    own->folder.budget = budget;
    pthread_mutex_init(&own->folder.lock, NULL);
    pthread_mutex_init(&own->folder.held_lock, NULL);
    pthread_mutex_init(&own->lock, NULL);
    pthread_cond_init(&own->timer_wake, NULL);
    cv_arena_defer(arena, close_store, own);
    return own;
}

cv_status cv_store_open(cv_arena *arena, const char *path, cv_budget *budget, cv_store **store,
                        cv_error *err) {
    CV_TRY(cv_folder_lock(path, arena, err));
    cv_store *own = *store = cv_store_new(arena, path, budget);
    cv_arena *scratch = cv_arena_new_child(arena);
    cv_status status = cv_store_recover(own, scratch, err);
    cv_arena_free(scratch);
    CV_TRY(status);
    /* A sync that failed before the restart may have left parts of the log in the cache only. */
    try_savepoint(own, "RECOVERY");
    budget->folder = &own->folder;
    budget->reclaim = cv_folder_reclaim;
    return CV_OK;
}

cv_store_objects cv_store_list(cv_store *store, cv_arena *arena) {
    pthread_mutex_lock(&store->lock);
    cv_object_set *set = cv_shared_retain(store->set);
    pthread_mutex_unlock(&store->lock);
    cv_shared_give(arena, set);
    cv_store_objects objects = {0};
    CV_EACH (state, set->objects)
        CV_PUSH(arena, objects, &(*state)->object);
    return objects;
}

static bool suits(const cv_table *table, cv_version_entry entry) {
    const cv_table_schema *schema = table->schema;
    if (entry.partition >= table->partitions.leaf_count ||
        entry.segment->column_count != schema->columns.count)
        return false;
    for (size_t i = 0; i < schema->columns.count; i++)
        if (!cv_column_data_suits(&entry.segment->columns[i].data,
                                  cv_type_rep(schema->columns.items[i].type)))
            return false;
    return true;
}

static int compare_segments(const void *a, const void *b) {
    uintptr_t x = (uintptr_t)((const cv_version_entry *)a)->segment,
              y = (uintptr_t)((const cv_version_entry *)b)->segment;
    return (x > y) - (x < y);
}

static bool shares_segment(const cv_snapshot *before, cv_version_entries after, cv_arena *arena) {
    cv_version_entries old = cv_version_of(before)->entries;
    if (!old.count || !after.count)
        return false;
    if (old.items[0].segment == after.items[0].segment)
        return true;
    CV_COPY_ITEMS(arena, old);
    qsort(old.items, old.count, sizeof *old.items, compare_segments);
    CV_EACH (entry, after)
        if (bsearch(entry, old.items, old.count, sizeof *entry, compare_segments))
            return true;
    return false;
}

cv_status cv_store_next_rows(const cv_store_object *object, cv_table *table,
                             const cv_snapshot *before, cv_arena *arena, const cv_snapshot **rows,
                             cv_error *err) {
    const cv_object_state *state =
        (const cv_object_state *)((const char *)object - offsetof(cv_object_state, object));
    CV_EACH (entry, state->entries)
        if (!suits(table, *entry))
            return cv_fail(err, CV_E_COLUMN_STORE, CV_NOWHERE,
                           "the stored rows of table \"%s\" do not fit its definition",
                           object->key.name);
    /* A segment that stays has its codes mapped to the ids that it had. */
    cv_id_store *ids = before && shares_segment(before, state->entries, arena)
                           ? cv_version_of(before)->ids
                           : cv_id_store_new(arena, table->budget, table->schema->columns.count);
    const cv_snapshot *like = cv_table_snapshot(table, arena);
    *rows = &cv_version_new(arena, NULL, like, state->entries, ids)->snapshot;
    if (!before || before->table != table)
        cv_table_take_numbers(table, (*rows)->rows, false);
    return CV_OK;
}

cv_status cv_store_fill_table(const cv_store_object *object, cv_table *table, cv_arena *scratch,
                              cv_error *err) {
    const cv_snapshot *rows;
    CV_TRY(cv_store_next_rows(object, table, NULL, scratch, &rows, err));
    cv_table_publish(rows);
    return CV_OK;
}

typedef struct committing {
    cv_store *store;
    cv_store_changes changes;
    cv_arena *arena;
    cv_object_set *next;
    cv_record_writer out;
    cv_buffer frame;
    cv_moves moves;
    cv_segment_columns described; /* Those that the records name. */
} committing;

/* A column that is in no file goes into the log. */
static cv_status place_column(void *context, cv_segment_column *column, cv_place *place,
                              cv_error *err) {
    committing *job = context;
    CV_PUSH(job->arena, job->described, column);
    *place = column->place;
    if (place->file) {
        if (place->file->is_new && job->store->folder.is_shared &&
            place->file->number >> CV_EPOCH_SHIFT !=
                job->store->epoch) /* It may have been swept. */
            return cv_fail(err, CV_E_SERIALIZATION, CV_NOWHERE,
                           "the coordinator changed while the rows were being written");
        job->store->names_are_synced &= !place->file->is_new;
        return cv_data_file_sync(place->file, err);
    }
    cv_arena *scratch = cv_arena_new_child(job->arena);
    *place = cv_image_put(&job->frame, &column->data, column->segment->rows, scratch);
    cv_arena_free(scratch);
    place->file = job->store->log->file;
    place->offset += job->store->log->end;
    CV_PUSH(job->arena, job->moves, (cv_move){column, *place});
    return CV_OK;
}

static cv_status record_rows(committing *job, cv_object_state *state, const cv_snapshot *rows,
                             cv_error *err) {
    cv_version_entries after = cv_version_of(rows)->entries;
    CV_TRY(cv_record_rows(&job->out, state->object.key, state->entries, after, err));
    cv_object_splice(state, 0, state->entries.count, after);
    return CV_OK;
}

static cv_status record_change(committing *job, const cv_store_change *change, cv_error *err) {
    const cv_object_state *old = cv_object_set_find(job->next, change->key);
    if (!old && !change->definition.bytes)
        return cv_fail(err, CV_E_NO_TABLE, CV_NOWHERE, "%s \"%s\" is no longer in the database",
                       change->key.kind, change->key.name);
    if (change->drops) {
        cv_record_drop(&job->out, change->key);
        cv_object_set_remove(job->next, change->key);
        return CV_OK;
    }
    cv_object_state *state = cv_object_set_put(job->next, change->key, old, job->arena);
    cv_store_object *object = &state->object;
    if (change->definition.bytes) {
        cv_record_define(&job->out, change->key, change->definition);
        cv_object_set_definition(state, change->definition);
    }
    if (change->counter && !(object->has_counter && object->counter == *change->counter)) {
        cv_record_counter(&job->out, change->key, *change->counter);
        object->has_counter = true;
        object->counter = *change->counter;
    }
    return change->rows ? record_rows(job, state, change->rows, err) : CV_OK;
}

/* A frame that could not be written is cut off again, so that a full disk stops nothing. */
static cv_status append_to_log(cv_store *store, cv_text frame, cv_error *err) {
    cv_log *log = store->log;
    cv_error second;
    if (cv_disk_write(log->writing, log->end, frame.bytes, frame.size, err) != CV_OK) {
        bool is_cut = cv_disk_truncate(log->writing, log->end, &second) == CV_OK &&
                      cv_disk_sync(log->writing, &second) == CV_OK;
        return is_cut ? err->code : cv_store_stop(store, err);
    }
    if (cv_disk_sync(log->writing, err) != CV_OK) {
        cv_error_doubt(err);
        return cv_store_stop(store, err);
    }
    CV_TRY(
        cv_store_decide(store, (cv_log_position){log->file->number, log->end + frame.size}, err));
    if (cv_log_is_empty(log))
        start_timer(store);
    log->end += frame.size;
    return CV_OK;
}

/* Microseconds, above a counter that keeps it rising when the clock stands or steps back. */
static uint64_t next_hybrid_time(cv_store *store) {
    uint64_t now = (uint64_t)(cv_clock_unix_ns() / 1000) << HYBRID_COUNTER_BITS;
    return store->hybrid_time = CV_MAX(now, store->hybrid_time + 1);
}

static void settle(committing *job) {
    CV_EACH (move, job->moves)
        cv_column_set_place(move->column, move->place);
    CV_EACH (column, job->described) {
        (*column)->segment->is_committed = true;
        (*column)->place.file->is_new = false;
    }
    cv_shared_release(job->store->set);
    job->store->set = cv_shared_retain(job->next);
}

static cv_status commit_locked(void *context, cv_error *err) {
    committing *job = context;
    cv_store *store = job->store;
    CV_TRY(cv_store_check_running(store, err));
    if (!store->log)
        CV_TRY(cv_store_write_savepoint(store, "TAKEOVER", err));
    if (store->savepoint_log_bytes &&
        store->log->end - store->failed_savepoint_end >= store->savepoint_log_bytes)
        try_savepoint(store, "LOG_SIZE");
    CV_TRY(cv_store_check_running(store, err));

    job->arena = cv_arena_new(NULL);
    cv_buffer empty = {.arena = job->arena};
    job->out =
        (cv_record_writer){empty, empty, ++store->transaction, 0, place_column, job, store->epoch};
    job->frame = empty;
    cv_buffer_add(&job->frame, (char[CV_FRAME_HEADER_BYTES]){0}, CV_FRAME_HEADER_BYTES);
    job->next = cv_object_set_new(store->set, job->arena);
    CV_EACH (change, job->changes)
        CV_TRY(record_change(job, change, err));
    if (!job->out.count)
        return CV_OK;
    cv_record_commit(&job->out, next_hybrid_time(store));
    cv_frame_finish(&job->frame, 0, cv_buffer_text(&job->out.records), store->log->file->number,
                    store->log->end);
    if (!store->names_are_synced)
        CV_TRY(cv_store_sync_names(store, job->arena, err));
    CV_TRY(append_to_log(store, cv_buffer_text(&job->frame), err));
    settle(job);
    return CV_OK;
}

cv_status cv_store_commit(cv_store *store, cv_store_changes changes, cv_error *err) {
    committing job = {.store = store, .changes = changes};
    cv_status status = cv_with_lock(&store->lock, commit_locked, &job, err);
    cv_arena_free(job.arena);
    return status;
}

cv_status cv_store_savepoint(cv_store *store, cv_error *err) {
    pthread_mutex_lock(&store->lock);
    cv_status status = cv_store_check_running(store, err);
    if (status == CV_OK)
        status = cv_store_write_savepoint(store, "REQUESTED", err);
    pthread_mutex_unlock(&store->lock);
    return status;
}

void cv_store_set_savepoint_limits(cv_store *store, int64_t interval_s, uint64_t log_bytes) {
    pthread_mutex_lock(&store->lock);
    store->savepoint_interval_s = interval_s;
    store->savepoint_log_bytes = log_bytes;
    pthread_cond_signal(&store->timer_wake);
    pthread_mutex_unlock(&store->lock);
}

cv_savepoint_reports cv_store_savepoints(cv_store *store, cv_arena *arena) {
    cv_savepoint_reports reports = {
        .items = CV_RAW_ARRAY(arena, cv_savepoint_report, CV_KEPT_SAVEPOINT_REPORTS)};
    pthread_mutex_lock(&store->lock);
    size_t count = CV_MIN(store->report_count, (size_t)CV_KEPT_SAVEPOINT_REPORTS);
    for (size_t i = store->report_count - count; i < store->report_count; i++)
        reports.items[reports.count++] = store->reports[i % CV_KEPT_SAVEPOINT_REPORTS];
    pthread_mutex_unlock(&store->lock);
    return reports;
}

uint64_t cv_store_timestamp(cv_store *store) {
    pthread_mutex_lock(&store->lock);
    uint64_t timestamp = store->hybrid_time;
    pthread_mutex_unlock(&store->lock);
    return timestamp;
}
