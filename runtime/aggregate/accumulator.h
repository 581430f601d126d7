/* Accumulators: the words of a group's state, and how rows and other states are added to them.
 * A state of zeros is always an empty one. */
#pragma once

#include "runtime/flow/stream.h"

typedef enum cv_accumulator_kind {
    CV_COUNT_ROWS,
    CV_COUNT_VALUES, /* Rows in which any input is not NULL. */
    CV_SUM_64,       /* Of integers whose total is known to fit. */
    CV_SUM_63,       /* The same, doubled. The low bit is set by any value, which saves a count. */
    CV_SUM_128,      /* Of other 64-bit integers. */
    CV_SUM_192,      /* Of wide decimals, so that only the total can overflow. */
    CV_SUM_DOUBLE,
    CV_SUM_DECFLOAT,    /* A third word is set once it has overflowed. */
    CV_BEST_WORD,       /* The minimum or maximum of integers, doubles or sorted codes. */
    CV_BEST_VALUE,      /* That of any other values. A third word is set once there is one. */
    CV_SPREAD_INTEGERS, /* The states of runtime/order/spread.h. */
    CV_SPREAD_DOUBLES,
} cv_accumulator_kind;

typedef struct cv_accumulator {
    cv_accumulator_kind kind;
    size_t word;
    const size_t *inputs; /* Places in the batch. */
    size_t input_count;
    cv_rep rep; /* Of a minimum or maximum. */
    bool least;
    bool is_wrapped; /* Its texts come as a segment's codes. */
} cv_accumulator;

size_t cv_accumulator_words(cv_accumulator_kind kind);

typedef struct cv_state_layout {
    const cv_accumulator *accumulators;
    size_t count, words;
    size_t presence_word; /* Is not 0 once the group has had a row. */
} cv_state_layout;

/* The states that rows go to: row i to `base + groups[i] * stride` or, without groups, to `base`.
 */
typedef struct cv_states {
    uint64_t *base;
    size_t stride;
    const uint32_t *groups;
    bool uncached; /* Fetch states ahead. Then `groups` has CV_STATES_AHEAD more valid entries. */
} cv_states;

enum {
    CV_STATES_AHEAD = 64
};

void cv_accumulate(const cv_accumulator *accumulators, size_t count, cv_states to,
                   const cv_batch *batch, cv_worker *worker);

/* Adds `rows` other states, which are `from_stride` words apart. */
void cv_states_merge(const cv_state_layout *layout, cv_states to, const uint64_t *from,
                     size_t from_stride, size_t rows);

/* Adds each state of an array to the one at its place in another. */
void cv_states_merge_in_line(const cv_state_layout *layout, uint64_t *to, const uint64_t *from,
                             size_t rows);

/* Groups, each as the words of its key and then those of its state. */
typedef struct cv_group_rows {
    const uint64_t *words;
    size_t count;
} cv_group_rows;

/* The value in a group's state that has had a row, unless it is a spread: an exact sum as
 * CV_REP_WIDE. False if a sum has overflowed. */
bool cv_accumulator_value(const cv_accumulator *accumulator, const uint64_t *state,
                          cv_value *value);
