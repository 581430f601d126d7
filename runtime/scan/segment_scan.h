/* Reads rows of one segment: skips blocks, sieves codes, and only then fetches values. */
#pragma once

#include "runtime/flow/select.h"
#include "runtime/scan/dictionary_test.h"
#include "runtime/scan/sieve.h"

/* One column of the segment. Without `data` it holds the partition's number, or row ids. */
typedef struct cv_scanned_column {
    const cv_column_data *data;
    const uint32_t *code_map; /* If the column's shape is CV_REP_CODE. */
    bool is_row_id;
    int64_t first_row_id;
} cv_scanned_column;

/* A condition that the sieve cannot test. Its program's input is the columns at `reads`. */
typedef struct cv_row_condition {
    const cv_program *program;
    const size_t *reads;
    size_t read_count;
    cv_dictionary_test *by_dictionary; /* May be absent. */
} cv_row_condition;

typedef struct cv_segment_scan {
    const cv_visible_segment *segment;
    cv_scanned_column *columns; /* One for each of the scan's reads, as are `shapes`. */
    const cv_shape *shapes;
    cv_sieve sieve;
    const uint32_t *found; /* If present, an index has ruled out all other rows. Ascending. */
    size_t found_count;
    CV_LIST(cv_row_condition) conditions;
    const size_t *outputs; /* The reads that make up a batch. */
    size_t output_count;
    const cv_text_form *text_forms;     /* By output. */
    const cv_scanned_column *own_codes; /* If set, this output is not mapped to table-wide ids. */
    const cv_cutoff *cutoff;            /* If set, rows below it may be left out. */
    size_t cutoff_read;
} cv_segment_scan;

/* Whether ascending rows lie so far apart that each costs a wait for memory. */
bool cv_rows_are_scattered(const uint32_t *rows, size_t count);

/* Asks memory for the statistics that reading the found rows begins with. */
void cv_segment_scan_prefetch(const cv_segment_scan *scan);

/* Pushes the passing rows from `first`, the start of a block, up to `end`. With `found`, these
 * are places in that list. */
cv_status cv_segment_scan_rows(const cv_segment_scan *scan, size_t first, size_t end,
                               const cv_stage *out, cv_worker *worker);
