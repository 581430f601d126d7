/* Narrows the rows of a join's bucket to those that can meet one or two inequalities.
 *
 * A row can match only if its `low` is at most the probe's first value, and its `high` at least
 * the second. Each bucket is sorted by `low`, so a search finds the last such row. The walk back
 * from there skips runs of rows of which none is high enough. Values are ordinals, which may tie
 * where the real ones differ, so the join still tests its conditions. For the same reason a value
 * that cannot be computed just bounds nothing: the test decides whether its error shows. */
#pragma once

#include "runtime/keys/join_table.h"

typedef struct cv_band_operand {
    const cv_program *program;
    bool null_passes; /* A NULL meets the bound, whatever the other operand. */
} cv_band_operand;

/* The gathered value is at most the probing one or, if `reversed`, at least that. */
typedef struct cv_band_bound {
    cv_band_operand gathered, probing;
    bool reversed;
    cv_text common_start; /* Of all gathered texts. Ordinals are taken of what follows it. */
} cv_band_bound;

typedef struct cv_band_entry {
    uint64_t low;
    uint32_t row;
} cv_band_entry;

/* A Fenwick tree: the run that ends with entry i has as many entries as the lowest bit of i + 1. */
typedef struct cv_band_high {
    uint64_t own, of_run, up_to_here;
} cv_band_high;

typedef struct cv_band {
    cv_band_bound bounds[2];
    size_t bound_count;
    bool wants_least; /* Only the rows of a bucket that meet the one bound best are candidates. */
    cv_band_entry *entries;
    cv_band_high *highs;     /* For each entry, if there are two bounds. */
    uint32_t *firsts, *ends; /* For each row: the entries of its bucket. */
} cv_band;

/* Takes the column's rows after the first, which stands for no partner. */
cv_text cv_band_common_start(cv_vector gathered, size_t rows);

/* The caller has set the bounds and `wants_least`. The programs read the `gathered` columns. */
void cv_band_build(cv_arena *arena, cv_band *band, const cv_join_table *table,
                   const cv_vector *gathered);

typedef struct cv_band_probe {
    const uint64_t *low_limits, *high_limits;
} cv_band_probe;

cv_band_probe cv_band_probe_of(const cv_band *band, cv_arena *scratch, const cv_batch *batch);

typedef struct cv_band_cursor {
    uint32_t first, end; /* The entries that are left. */
    uint64_t high_limit;
} cv_band_cursor;

/* For the probe's row `index`, whose bucket has `row`. */
cv_band_cursor cv_band_find(const cv_band *band, const cv_band_probe *probe, size_t index,
                            uint32_t row);

/* The next row that may match, nearest first, or 0. */
static inline uint32_t cv_band_next(const cv_band *band, cv_band_cursor *cursor) {
    while (cursor->end > cursor->first) {
        uint32_t last = cursor->end - 1;
        const cv_band_high *high = band->highs ? &band->highs[last] : NULL;
        if (!high || high->own >= cursor->high_limit)
            return band->entries[cursor->end = last].row;
        if (high->up_to_here < cursor->high_limit)
            return 0;
        cursor->end = high->of_run < cursor->high_limit ? cursor->end & last : last;
    }
    return 0;
}
