/* How a folder comes to be shared, and what its leader does besides committing. */
#include "base/lock.h"
#include "storage/disk/store_state.h"

#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

static const char *private_savepoint(const char *path, cv_arena *arena) {
    return cv_sprintf(arena, "%s/" CV_SAVEPOINT_NAME, path);
}

bool cv_store_is_private(const char *path, cv_arena *scratch) {
    return access(private_savepoint(path, scratch), F_OK) == 0;
}

cv_status cv_store_check_output(const char *path, cv_arena *scratch, cv_error *err) {
    if (access(path, F_OK) != 0 || !cv_store_is_private(dirname(cv_strdup(scratch, path)), scratch))
        return CV_OK;
    return cv_fail(err, CV_E_GENERAL, CV_NOWHERE,
                   "'%s' is in the folder of a database, and cannot be overwritten", path);
}

/* The highest number of any file, and that of a savepoint. Both are 0 if there is none. */
static cv_status find_highest(const char *path, cv_arena *scratch, uint64_t *any,
                              uint64_t *savepoint, cv_error *err) {
    cv_names names = {0};
    CV_TRY(cv_disk_list(scratch, path, &names, err));
    *any = *savepoint = 0;
    CV_EACH (name, names) {
        cv_file_kind kind;
        uint64_t number;
        if (!cv_data_file_parse_name(*name, &kind, &number))
            continue;
        *any = CV_MAX(*any, number);
        *savepoint = kind == CV_FILE_SAVEPOINT ? CV_MAX(*savepoint, number) : *savepoint;
    }
    return CV_OK;
}

/* The latest savepoint and the whole frames of its log have every commit that was decided. So an
 * ordinary recovery finds a lost position. */
cv_status cv_store_share(const char *path, cv_arena *scratch, cv_log_position *position,
                         uint64_t *epoch, cv_error *err) {
    uint64_t highest, latest;
    CV_TRY(find_highest(path, scratch, &highest, &latest, err));
    if (latest && !cv_store_is_private(path, scratch))
        CV_TRY(cv_disk_rename(cv_data_file_path(scratch, path, CV_FILE_SAVEPOINT, latest),
                              private_savepoint(path, scratch), err));
    cv_budget *budget = CV_NEW(scratch, cv_budget);
    cv_arena *home = cv_arena_new_part(scratch, NULL);
    cv_store *store = cv_store_new(home, path, budget);
    CV_TRY(cv_store_recover(store, cv_arena_new_part(home, NULL), err));
    *position = (cv_log_position){store->log->file->number, store->log->end};
    *epoch = highest >> CV_EPOCH_SHIFT;
    store->is_stopped = true; /* Closing must not write a savepoint. */
    cv_arena_reset(home);
    CV_TRY(cv_disk_rename(private_savepoint(path, scratch),
                          cv_data_file_path(scratch, path, CV_FILE_SAVEPOINT, position->log), err));
    return cv_disk_sync_folder(scratch, path, err);
}

cv_status cv_store_lead(cv_store *store, uint64_t epoch, cv_decider decider, cv_error *err) {
    pthread_mutex_lock(&store->lock);
    store->decider = decider;
    store->epoch = epoch;
    store->is_stopped = false;
    store->has_led = true;
    store->folder.last_number = epoch << CV_EPOCH_SHIFT;
    cv_status status = cv_store_write_savepoint(store, "TAKEOVER", err);
    if (status != CV_OK && !store->is_stopped && cv_disk_was_full(err))
        status = CV_OK; /* No other process would do better, and it can still be read. */
    store->folder.is_read_only = status != CV_OK;
    pthread_mutex_unlock(&store->lock);
    return status;
}

void cv_store_resign(cv_store *store) {
    pthread_mutex_lock(&store->lock);
    store->folder.is_read_only = true;
    store->is_stopped = true;
    cv_shared_release(store->log);
    store->log = NULL;
    pthread_mutex_unlock(&store->lock);
}

cv_status cv_store_check(cv_store *store, cv_error *err) {
    pthread_mutex_lock(&store->lock);
    cv_status status = cv_store_check_running(store, err);
    pthread_mutex_unlock(&store->lock);
    return status;
}

typedef struct listing {
    const cv_folder *folder;
    cv_arena *arena;
    cv_file_numbers *held;
} listing;

static cv_status list_held(void *context, cv_error *err) {
    (void)err;
    const listing *job = context;
    for (const cv_data_file *file = job->folder->held; file; file = file->next_held)
        CV_PUSH(job->arena, *job->held, file->number);
    return CV_OK;
}

cv_status cv_store_list_held(cv_store *store, cv_arena *arena, cv_file_numbers *held,
                             cv_error *err) {
    return cv_with_lock(&store->folder.held_lock, list_held,
                        &(listing){&store->folder, arena, held}, err);
}

static int compare_numbers(const void *a, const void *b) {
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

/* The epochs whose files may be removed. */
typedef struct epochs {
    uint64_t first, last;
} epochs;

/* Until the leader has a log of its own, that of an earlier one may be needed, with all it names.
 */
static epochs swept_epochs(cv_store *store) {
    pthread_mutex_lock(&store->lock);
    epochs swept = {store->log ? 0 : store->epoch, store->epoch};
    pthread_mutex_unlock(&store->lock);
    return swept;
}

static cv_names unheld(epochs swept, cv_names names, cv_file_numbers held, cv_arena *arena) {
    cv_names left = {0};
    if (held.count)
        qsort(held.items, held.count, sizeof *held.items, compare_numbers);
    CV_EACH (name, names) {
        cv_file_kind kind;
        uint64_t number;
        if (cv_data_file_parse_name(*name, &kind, &number) &&
            number >> CV_EPOCH_SHIFT >= swept.first && number >> CV_EPOCH_SHIFT <= swept.last &&
            !(held.count &&
              bsearch(&number, held.items, held.count, sizeof number, compare_numbers)))
            CV_PUSH(arena, left, *name);
    }
    return left;
}

/* A file that is listed first, and then not held by the leader, is in no later state. That is so
 * for a leader that has been replaced too, unless it has lost track of a commit and stopped. */
cv_status cv_store_sweep(cv_store *store,
                         cv_status (*add_held)(void *context, cv_arena *arena,
                                               cv_file_numbers *held, cv_error *err),
                         void *context, cv_arena *scratch, cv_error *err) {
    cv_names names = {0};
    cv_file_numbers held = {0};
    epochs swept = swept_epochs(store);
    CV_TRY(cv_disk_list(scratch, store->folder.path, &names, err));
    CV_TRY(cv_store_list_held(store, scratch, &held, err));
    CV_TRY(cv_store_check(store, err));
    if (!unheld(swept, names, held, scratch).count)
        return CV_OK;
    CV_TRY(add_held(context, scratch, &held, err));
    names = unheld(swept, names, held, scratch);
    CV_EACH (name, names)
        cv_disk->unlink(cv_sprintf(scratch, "%s/%s", store->folder.path, *name));
    return CV_OK;
}
