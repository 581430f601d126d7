/* From a stream to a relation, and back. Both keep the order of rows. */
#pragma once

#include "runtime/flow/stream.h"

typedef struct cv_collect_options {
    /* Row 0 is an extra row of NULLs, which the shapes leave out. Then every plain vector has
     * `nulls`. */
    bool null_row;
    uint64_t enough_rows; /* If not 0, the rows after these first ones may be left out. */
} cv_collect_options;

typedef struct cv_collector cv_collector;

/* Ends the stream in a sink for these columns. Finish it once the stream has been drained. */
cv_collector *cv_collector_new(cv_run *run, cv_stream *stream, cv_columns columns,
                               cv_collect_options options);

/* The relation's shapes are as narrow as its rows allow. */
cv_status cv_collector_finish(cv_collector *collector, cv_relation *relation);

/* All three steps. */
cv_status cv_collect(cv_run *run, cv_stream *stream, cv_columns columns, cv_collect_options options,
                     cv_relation *relation);

/* Drains the stream, and replaces it with one that gives the same rows again. */
cv_status cv_stream_hold(cv_run *run, cv_stream *stream);

/* The same with smaller morsels, for a stage that will make about `factor` rows of each one. */
cv_status cv_stream_slow_down(cv_run *run, cv_stream *stream, uint64_t factor);

/* Some columns of a stream that is `whole`. */
cv_relation cv_stream_whole(cv_run *run, const cv_stream *stream, cv_columns columns);

cv_stream cv_relation_stream(cv_run *run, const cv_relation *relation, cv_columns columns);

/* Those of its rows from `first` on, and at most `rows` of them. */
cv_relation cv_relation_slice(cv_arena *arena, const cv_relation *relation, uint64_t first,
                              uint64_t rows);
