/* Loads columns and builds indexes in a thread of its own, so that an occasional lookup need not
 * wait for them. Thread-safe. */
#pragma once

#include "storage/snapshot.h"

typedef struct cv_warmer cv_warmer;

/* No thread starts until something is asked for. Freeing the arena stops it. */
cv_warmer *cv_warmer_new(cv_arena *arena, cv_budget *budget);

/* Columns come in the order of asking. A failure is left for a statement to meet and report. */
void cv_warmer_ask(cv_warmer *warmer, cv_segment *segment, size_t column, bool with_index);

/* Whether the column, asked for before, still awaits its turn. Lookups then come faster than the
 * warmer works, and are over sooner if one of them does that work with all its threads. Never so
 * under a memory limit, where the columns may not fit. Accepts NULL. */
bool cv_warmer_lags(cv_warmer *warmer, const cv_segment *segment, size_t column);

/* Drops all that has been asked for, and waits for the column that is under way. */
void cv_warmer_call_off(cv_warmer *warmer);

/* What a scan needs to know of a database's indexes. */
typedef struct cv_index_finder {
    /* The name of an index on the column, or NULL. May be absent. */
    const char *(*find)(void *context, const cv_snapshot *snapshot, size_t column);
    void *context;
    cv_warmer *warmer; /* Without one, a scan does that work itself. */
} cv_index_finder;

static inline const char *cv_index_find(cv_index_finder finder, const cv_snapshot *snapshot,
                                        size_t column) {
    return finder.find ? finder.find(finder.context, snapshot, column) : NULL;
}
