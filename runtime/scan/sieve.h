/* The tests that a scan applies to the packed codes of one segment, before it reads any value. */
#pragma once

#include "runtime/scan/ranges.h"

typedef struct cv_sieve_test {
    const cv_column_data *data;
    cv_code_test codes;
    bool optional; /* Something later rejects the same rows, so it may be left out. */
} cv_sieve_test;

typedef struct cv_sieve {
    CV_LIST(cv_sieve_test) tests; /* All of them skip blocks. */
    size_t row_tests;             /* The first so many also test rows. Set by cv_sieve_order. */
    bool rejects_all;
    double share; /* Of the rows that pass the ranges, if values are spread evenly. */
} cv_sieve;

/* A bit for each index of a shape's domain (base/domain.h). None is set outside first..last. */
typedef struct cv_value_set {
    uint32_t *bits;
    int64_t min; /* The shape's. */
    size_t first, last;
    bool optional;
} cv_value_set;

/* These return false if the test does not suit the column's encoding, and the caller must test the
 * values themselves. `code_map` is for a text column. */
bool cv_sieve_add_ranges(cv_arena *arena, cv_sieve *sieve, const cv_column_data *data, cv_rep rep,
                         cv_value_ranges ranges);
bool cv_sieve_add_set(cv_arena *arena, cv_sieve *sieve, const cv_column_data *data, size_t rows,
                      const cv_value_set *set, const uint32_t *code_map);

/* Before the sieve is ordered. */
void cv_sieve_remove(cv_sieve *sieve, const cv_sieve_test *test);

/* Tries the tests on a sample. Those that reject most for their cost go first, and optional ones
 * that reject little are not applied to rows. */
void cv_sieve_order(cv_sieve *sieve, size_t rows);

/* An ordered sieve that first tests one more range. */
cv_sieve cv_sieve_narrowed(cv_arena *arena, const cv_sieve *sieve, const cv_column_data *data,
                           cv_code_range range);

/* How a test's outcome for one block follows from the block's min and max. */
typedef enum cv_block_verdict {
    CV_NO_ROW_PASSES,
    CV_SOME_MAY_PASS,
    CV_ALL_ROWS_PASS
} cv_block_verdict;

static inline cv_block_verdict cv_sieve_verdict(const cv_sieve_test *test, size_t block) {
    cv_code_range held = test->data->blocks[block];
    cv_code_test codes = test->codes;
    if (held.max < codes.low || held.min > codes.high)
        return CV_NO_ROW_PASSES;
    if (!codes.set)
        return held.min >= codes.low && held.max <= codes.high ? CV_ALL_ROWS_PASS
                                                               : CV_SOME_MAY_PASS;
    if (held.min == held.max)
        return cv_set_has(codes.set, held.min + codes.set_offset) ? CV_ALL_ROWS_PASS
                                                                  : CV_NO_ROW_PASSES;
    return CV_SOME_MAY_PASS;
}
