/* The store keeps a database in a folder: named objects, each with a definition that it does not
 * read, perhaps a counter, and for a table its segments. Thread-safe.
 *
 * It knows no statements. A commit says what some objects are now, and the store works out what is
 * new. docs/file-format.md describes the files. */
#pragma once

#include "storage/table.h"

typedef struct cv_store cv_store;

typedef struct cv_store_key {
    const char *kind, *schema, *name;
} cv_store_key;

/* Fails for a file in the folder of a database, which no output may replace. */
cv_status cv_store_check_output(const char *path, cv_arena *scratch, cv_error *err);

/* Creates or recovers the database, and locks it. From then on the budget's tables keep their
 * columns in its files. It closes with the arena, after all of those tables. */
cv_status cv_store_open(cv_arena *arena, const char *path, cv_budget *budget, cv_store **store,
                        cv_error *err);

typedef struct cv_store_object {
    cv_store_key key;
    cv_text definition;
    bool has_counter;
    cv_int128 counter;
} cv_store_object;

typedef CV_LIST(const cv_store_object *) cv_store_objects;

/* All objects, by kind, schema and name. They stay as long as the arena. */
cv_store_objects cv_store_list(cv_store *store, cv_arena *arena);

/* Gives a new, empty table the object's rows. No column is loaded. */
cv_status cv_store_fill_table(const cv_store_object *object, cv_table *table, cv_arena *scratch,
                              cv_error *err);

/* What is left out stays as it was. */
typedef struct cv_store_change {
    cv_store_key key;
    bool drops;
    cv_text definition; /* With bytes, it creates the object if need be. */
    const cv_int128 *counter;
    const cv_snapshot *rows;
} cv_store_change;

typedef CV_LIST(cv_store_change) cv_store_changes;

/* Writes the files of new segments that are too large for the log, without holding up others. */
cv_status cv_store_prepare(cv_store *store, cv_store_changes changes, cv_arena *scratch,
                           cv_work *work, cv_error *err);

/* Makes all of the changes durable, in their order, or none. The one exception is a failed sync of
 * the log: the commit may then be there after a restart, and until then the store refuses others.
 */
cv_status cv_store_commit(cv_store *store, cv_store_changes changes, cv_error *err);

/* Of the latest commit. It rises with each. */
uint64_t cv_store_timestamp(cv_store *store);

/* Writes the whole state, so that recovery starts from there and the log can go. */
cv_status cv_store_savepoint(cv_store *store, cv_error *err);

/* From now on a savepoint comes by itself once the log is so old or so large; 0 is never. */
void cv_store_set_savepoint_limits(cv_store *store, int64_t interval_s, uint64_t log_bytes);

typedef struct cv_savepoint_report {
    uint64_t number;
    const char *cause;
    bool failed;
    int64_t start_unix_ns, duration_ns;
    uint64_t written_bytes, log_bytes;
} cv_savepoint_report;

typedef CV_LIST(cv_savepoint_report) cv_savepoint_reports;

/* The latest ones since the store was opened, oldest first. */
cv_savepoint_reports cv_store_savepoints(cv_store *store, cv_arena *arena);

/* Copies what is committed now to a new or empty folder, as a database, and tests every checksum on
 * the way. Commits go on meanwhile. `add_files` runs last of all before the copy can be opened. */
cv_status cv_store_backup(cv_store *store, const char *path, cv_status (*add_files)(void *context),
                          void *context, cv_arena *scratch, cv_work *work, cv_error *err);
