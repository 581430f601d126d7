/* Streams: pipelines that have been set up but not yet run.
 *
 *     source -> stage -> stage --.
 *                                 +--> stage -> sink
 *     source -> stage -----------'
 *
 * Opening an operator adds a stage to its input's stream. An operator that needs all its input
 * adds a sink, drains the stream, and starts a new one from what it gathered. Workers take a
 * source's rows in morsels, and push each batch through to the sink while it is in their cache. */
#pragma once

#include "expr/evaluate.h"
#include "runtime/flow/segment_texts.h"
#include "runtime/flow/worker.h"

/* From 1 to CV_BATCH_ROWS rows, in the shapes of their stream. A stage must not change them, and
 * may use them only until it returns. */
typedef struct cv_batch {
    size_t rows;
    const cv_vector *columns;
} cv_batch;

typedef struct cv_stage cv_stage;
typedef cv_status (*cv_stage_push)(cv_stage *stage, cv_worker *worker, const cv_batch *batch);

/* The first member of an operator's own struct. Workers share it. */
struct cv_stage {
    cv_stage_push push;
    cv_stage *next;
    cv_account *account;
};

typedef struct cv_stream_source cv_stream_source;
struct cv_stream_source {
    cv_stage out;
    size_t morsels;
    uint64_t rows; /* A measure of its work. */
    cv_status (*produce)(cv_stream_source *source, cv_worker *worker, size_t morsel);
    /* If not NULL: runs first, when the sources before it have finished, and may set `morsels`. */
    cv_status (*start)(cv_stream_source *source, cv_run *run);
    bool has_more;              /* Set by `start`, to be run again after these morsels. */
    const uint32_t *partitions; /* Of each morsel, if they lie on several NUMA nodes; else NULL. */
};

/* The values that can find a partner in a join: the rows of `values` that are `usable`. */
typedef struct cv_wanted_values {
    cv_vector values;
    const uint8_t *usable;
    size_t rows;
} cv_wanted_values;

/* The least ordinal (keys/ordinal.h) that a row needs to be among the first of a sort. Each worker
 * raises its own as it sees better rows. */
typedef struct cv_cutoff {
    cv_shape shape; /* Of the column, where the ordinals are taken. */
    bool reversed;
    uint64_t for_null;
    uint64_t *least; /* By worker. */
} cv_cutoff;

/* The way from a column of a stream back to the scan that reads it. */
typedef struct cv_scan_link {
    const cv_column *column;
    cv_stream_source *scan;
    size_t read;
    /* Lets the scan leave out rows with other values. NULL if its rows are being counted. */
    cv_status (*restrict_to)(cv_stream_source *scan, size_t read, const cv_wanted_values *wanted);
    /* Likewise for rows below the cutoff, where `restrict_to` is set. False if it cannot. */
    bool (*cut_off)(cv_stream_source *scan, size_t read, const cv_cutoff *cutoff);

    /* No stage has looked at the values. Then a sink may ask for them as each segment's own codes,
     * where it has at most `max_codes` and enough rows to fill `groups_per_code` for each. Returns
     * the most codes of any such segment. */
    bool *is_unread;
    uint32_t (*keep_segment_codes)(cv_stream_source *scan, size_t read, uint64_t max_codes,
                                   uint64_t groups_per_code);
    cv_text_form *text_form;
} cv_scan_link;

/* A column that has none but these values, and perhaps NULL. */
typedef struct cv_narrowed {
    const cv_column *column;
    const cv_wanted_values *values;
} cv_narrowed;

typedef struct cv_stream {
    cv_columns columns;
    const cv_shape *shapes;
    uint64_t max_rows; /* A bound, which saturates. */
    uint64_t rows;     /* An estimate. */
    bool is_counted;   /* It has exactly `max_rows`, and each morsel knows where its own go. */
    CV_LIST(cv_stream_source *) sources;
    cv_stage *last;
    CV_LIST(cv_scan_link) links;
    CV_LIST(cv_narrowed) narrowed;
    const cv_relation *whole; /* Its rows, if they are held already and no stage follows. */
} cv_stream;

/* Makes the source the only one of a stream, whose columns and shapes the caller fills in. */
cv_stream cv_stream_from(cv_run *run, cv_stream_source *source, uint64_t rows);

/* Adds a source whose batches go to the stream's next stage, after all the others. */
void cv_stream_add_source(cv_run *run, cv_stream *stream, cv_stream_source *source);

void cv_stream_add_stage(cv_run *run, cv_stream *stream, cv_stage *stage, cv_stage_push push);

/* The same for a stage that looks only at `read`, and passes other columns on unchanged. */
void cv_stream_add_reader(cv_run *run, cv_stream *stream, cv_stage *stage, cv_stage_push push,
                          cv_columns read);

/* The same for a reader that passes on every row. */
void cv_stream_add_mapper(cv_run *run, cv_stream *stream, cv_stage *stage, cv_stage_push push,
                          cv_columns read);

/* Takes over the sources of `other`, whose batches then go to the stream's next stage too. */
void cv_stream_merge(cv_run *run, cv_stream *stream, const cv_stream *other);

/* A stream that gets the same batches when `stream` is drained. Each needs a sink of its own. */
cv_stream cv_stream_branch(cv_run *run, cv_stream *stream);

/* Runs a stream that ends in a sink. Starts no further morsel once *enough, which may be NULL. */
cv_status cv_stream_drain(cv_run *run, const cv_stream *stream, const atomic_bool *enough);

/* How far a stream has run. It starts zeroed, and ends with `source` past the last. */
typedef struct cv_stream_place {
    size_t source, morsel;
    uint64_t position;
} cv_stream_place;

/* Runs at most so many further morsels, all of one source. */
cv_status cv_stream_advance(cv_run *run, const cv_stream *stream, cv_stream_place *place,
                            size_t morsels);

/* Where each of the columns is in the stream's batches. */
const size_t *cv_stream_places(cv_run *run, const cv_stream *stream, cv_columns columns);
cv_shape *cv_stream_shapes(cv_run *run, const cv_stream *stream, cv_columns columns);

const cv_program *cv_stream_program(cv_run *run, const cv_stream *stream, const cv_expr *expr);

/* Gives `to` the scan links that `from` has for `source`, as links of `column`. */
void cv_stream_relink(cv_run *run, cv_stream *to, const cv_column *column, const cv_stream *from,
                      const cv_column *source);

/* Lets the scans that read the column leave out rows with other values. */
cv_status cv_stream_restrict(cv_stream *stream, const cv_column *column,
                             const cv_wanted_values *wanted);

/* Hands a batch to the stage after `from`. An empty one goes nowhere. */
cv_status cv_push(const cv_stage *from, cv_worker *worker, const cv_batch *batch);

/* The batch's vectors at `places`; with `picks`, only those `rows` of them. */
cv_vector *cv_batch_select(cv_worker *worker, const cv_batch *batch, const size_t *places,
                           size_t count, const uint32_t *picks, size_t rows);

static inline uint64_t cv_rows_plus(uint64_t a, uint64_t b) {
    return __builtin_add_overflow(a, b, &a) ? UINT64_MAX : a;
}

static inline uint64_t cv_rows_times(uint64_t a, uint64_t b) {
    return __builtin_mul_overflow(a, b, &a) ? UINT64_MAX : a;
}

/* Whether the stream has the link's values under another name too. */
bool cv_stream_repeats(const cv_stream *stream, const cv_scan_link *link);

/* For a sink. False unless the column has plain texts that come straight from a scan. */
bool cv_stream_ask_for_texts(const cv_stream *stream, const cv_column *column, cv_text_form form);
