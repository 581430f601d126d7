#include "runtime/flow/collect.h"

#include "base/domain.h"

#include <stdlib.h>

enum {
    MORSEL_BATCHES = 16,
    CHUNKS_PER_TASK = 16,
    COUNTED_AT_ONCE = 1 << 16
};

typedef struct chunk {
    uint64_t position;
    size_t sequence; /* Orders the chunks of one morsel. */
    size_t rows, first_row;
    cv_vector *columns;
} chunk;

typedef CV_LIST(chunk) chunk_list;

typedef struct share {
    cv_arena *arena;
    chunk_list chunks;
    cv_shape *measured;
    uint64_t morsel_rows;
    uint64_t uncounted_rows; /* Not yet in the collector's `rows`. */
    cv_vector *room;         /* Where the next held rows go. */
    size_t room_rows;
} share;

struct cv_collector {
    cv_stage stage;
    cv_run *run;
    cv_collect_options options;
    bool is_in_place; /* The relation's vectors exist already, and each chunk is a slice of them. */
    const size_t *places;
    share **shares;
    atomic_uint_least64_t rows;
    atomic_bool enough;
    chunk_list chunks;
    cv_relation relation;
};

static share *share_of(cv_collector *collector, cv_worker *worker) {
    share **own = &collector->shares[worker->index];
    if (!*own) {
        cv_arena *arena = cv_arena_new_child(worker->arena);
        *own = CV_NEW(arena, share);
        (*own)->arena = arena;
        (*own)->measured = CV_NEW_ARRAY(arena, cv_shape, collector->relation.column_count);
        (*own)->room = CV_NEW_ARRAY(arena, cv_vector, collector->relation.column_count);
    }
    return *own;
}

/* Bounds say nothing where every row is NULL, so such a run of rows has an empty pair of them. */
static cv_shape measure(cv_shape shape, cv_vector vector, size_t rows) {
    shape = cv_shape_measure(shape, vector, rows);
    if (shape.nullable && vector.nulls && !memchr(vector.nulls, 0, rows)) {
        shape.min = INT64_MAX;
        shape.max = INT64_MIN;
    }
    return shape;
}

static cv_status check_size(uint64_t rows, cv_error *err) {
    if (rows >= UINT32_MAX - 1)
        return cv_fail(err, CV_E_COLUMN_STORE, CV_NOWHERE,
                       "an intermediate result has more than %u rows", UINT32_MAX - 2);
    return CV_OK;
}

/* Adding each batch to the common count would pass its cache line from worker to worker. */
static cv_status count_rows(cv_collector *collector, cv_worker *worker, share *own, size_t added) {
    uint64_t enough_rows = collector->options.enough_rows;
    own->uncounted_rows += added;
    if (!enough_rows && own->uncounted_rows < COUNTED_AT_ONCE)
        return CV_OK;
    uint64_t rows = atomic_fetch_add(&collector->rows, own->uncounted_rows) + own->uncounted_rows;
    own->uncounted_rows = 0;
    if (enough_rows && rows >= enough_rows) {
        collector->enough = true;
        worker->satisfied = own->morsel_rows >= enough_rows;
    }
    return check_size(rows, worker->err);
}

static bool is_in_last_morsel(const share *own, const cv_worker *worker) {
    return own->chunks.count &&
           own->chunks.items[own->chunks.count - 1].position == worker->position;
}

static void keep_rows(cv_worker *worker, cv_vector to, cv_vector from, size_t rows,
                      cv_shape shape) {
    cv_vector_copy(to, from, rows);
    if (!shape.lasting)
        cv_vector_keep_texts(worker->arena, to, rows);
}

static cv_status collect_batch(cv_stage *stage, cv_worker *worker, const cv_batch *batch) {
    cv_collector *collector = (cv_collector *)stage;
    const cv_relation *relation = &collector->relation;
    share *own = share_of(collector, worker);
    chunk added = {worker->position, own->chunks.count, batch->rows, 0, NULL};
    own->morsel_rows = is_in_last_morsel(own, worker) ? own->morsel_rows : 0;
    size_t place = collector->options.null_row + worker->first_row + own->morsel_rows;
    added.columns = CV_RAW_ARRAY(own->arena, cv_vector, relation->column_count);
    for (size_t i = 0; i < relation->column_count; i++) {
        cv_vector from = batch->columns[collector->places[i]];
        cv_shape shape = measure(relation->shapes[i], from, batch->rows);
        own->measured[i] = own->chunks.count ? cv_shape_merge(own->measured[i], shape) : shape;
        added.columns[i] = collector->is_in_place ? cv_vector_from(relation->vectors[i], place)
                                                  : cv_vector_new(own->arena, shape, batch->rows);
        keep_rows(worker, added.columns[i], from, batch->rows, shape);
    }
    own->morsel_rows += batch->rows;
    CV_PUSH(own->arena, own->chunks, added);
    return count_rows(collector, worker, own, batch->rows);
}

static void make_vectors(cv_collector *collector, size_t rows) {
    cv_relation *own = &collector->relation;
    own->vectors = CV_RAW_ARRAY(collector->run->arena, cv_vector, own->column_count);
    for (size_t i = 0; i < own->column_count; i++) {
        cv_shape shape = own->shapes[i];
        shape.nullable |= collector->options.null_row;
        own->vectors[i] = cv_vector_new(collector->run->arena, shape, rows);
        if (collector->options.null_row)
            cv_vector_set(&own->vectors[i], 0, &CV_NULL_VALUE);
    }
}

static cv_collector *new_collector(cv_run *run, const cv_stream *stream, cv_columns columns) {
    cv_collector *collector = CV_NEW(run->arena, cv_collector);
    collector->run = run;
    collector->shares = CV_NEW_ARRAY(run->arena, share *, run->threads);
    collector->relation.column_count = columns.count;
    collector->relation.shapes = cv_stream_shapes(run, stream, columns);
    return collector;
}

cv_collector *cv_collector_new(cv_run *run, cv_stream *stream, cv_columns columns,
                               cv_collect_options options) {
    cv_collector *collector = new_collector(run, stream, columns);
    collector->options = options;
    collector->places = cv_stream_places(run, stream, columns);
    collector->is_in_place = stream->is_counted && stream->max_rows < UINT32_MAX - 1 &&
                             !options.enough_rows && !run->options.general_only;
    if (collector->is_in_place) {
        make_vectors(collector, options.null_row + stream->max_rows);
        cv_run_note_choice(run, "strategy", "gathers rows in place, as their number is known");
    }
    cv_stream_add_stage(run, stream, &collector->stage, collect_batch);
    return collector;
}

static int compare_chunks(const void *left, const void *right) {
    const chunk *a = left, *b = right;
    if (a->position != b->position)
        return a->position < b->position ? -1 : 1;
    return (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

static cv_status line_up_chunks(cv_collector *collector) {
    cv_run *run = collector->run;
    for (unsigned i = 0; i < run->threads; i++)
        if (collector->shares[i])
            CV_EACH (each, collector->shares[i]->chunks)
                CV_PUSH(run->arena, collector->chunks, *each);
    if (collector->chunks.count > 1)
        qsort(collector->chunks.items, collector->chunks.count, sizeof(chunk), compare_chunks);
    collector->relation.rows = collector->options.null_row;
    CV_EACH (each, collector->chunks) {
        each->first_row = collector->relation.rows;
        collector->relation.rows += each->rows;
    }
    return check_size(collector->relation.rows - collector->options.null_row, run->err);
}

static cv_shape measured_shape(const cv_collector *collector, size_t column) {
    cv_shape shape = collector->relation.shapes[column];
    shape = (cv_shape){shape.rep, false, .dictionary = shape.dictionary, .min = INT64_MAX,
                       .max = INT64_MIN};
    for (unsigned i = 0; i < collector->run->threads; i++)
        if (collector->shares[i])
            shape = cv_shape_merge(shape, collector->shares[i]->measured[column]);
    if (shape.min > shape.max)
        shape.min = shape.max = collector->relation.shapes[column].min;
    shape.lasting = true;
    return shape;
}

static cv_status copy_chunks(void *context, size_t task, cv_worker *worker) {
    (void)worker;
    const cv_collector *collector = context;
    size_t end = CV_MIN(collector->chunks.count, (task + 1) * CHUNKS_PER_TASK);
    for (size_t at = task * CHUNKS_PER_TASK; at < end; at++) {
        const chunk *from = &collector->chunks.items[at];
        for (size_t i = 0; i < collector->relation.column_count; i++)
            cv_vector_copy(cv_vector_from(collector->relation.vectors[i], from->first_row),
                           from->columns[i], from->rows);
    }
    return CV_OK;
}

cv_status cv_collector_finish(cv_collector *collector, cv_relation *relation) {
    cv_run *run = collector->run;
    cv_relation *own = &collector->relation;
    CV_TRY(line_up_chunks(collector));
    for (size_t i = 0; i < own->column_count; i++) {
        own->shapes[i] = measured_shape(collector, i);
        if (collector->is_in_place && !own->shapes[i].nullable && !collector->options.null_row)
            own->vectors[i].nulls = NULL;
    }
    if (!collector->is_in_place && collector->chunks.count == 1 && !collector->options.null_row) {
        own->vectors = collector->chunks.items->columns;
        *relation = *own;
        return CV_OK;
    }
    if (!collector->is_in_place) {
        make_vectors(collector, own->rows);
        size_t tasks = cv_pieces(collector->chunks.count, CHUNKS_PER_TASK);
        CV_TRY(cv_run_sized_tasks(run, own->rows, tasks, copy_chunks, collector));
    }
    for (unsigned i = 0; i < run->threads; i++)
        if (collector->shares[i])
            cv_arena_free(collector->shares[i]->arena);
    *relation = *own;
    return CV_OK;
}

cv_relation cv_stream_whole(cv_run *run, const cv_stream *stream, cv_columns columns) {
    const size_t *places = cv_stream_places(run, stream, columns);
    cv_relation relation = {stream->whole->rows, columns.count,
                            CV_RAW_ARRAY(run->arena, cv_vector, columns.count),
                            cv_stream_shapes(run, stream, columns)};
    for (size_t i = 0; i < columns.count; i++)
        relation.vectors[i] = stream->whole->vectors[places[i]];
    return relation;
}

cv_status cv_collect(cv_run *run, cv_stream *stream, cv_columns columns, cv_collect_options options,
                     cv_relation *relation) {
    if (stream->whole && !options.null_row) {
        *relation = cv_stream_whole(run, stream, columns);
        return CV_OK;
    }
    cv_collector *collector = cv_collector_new(run, stream, columns, options);
    CV_TRY(cv_stream_drain(run, stream, options.enough_rows ? &collector->enough : NULL));
    return cv_collector_finish(collector, relation);
}

typedef struct chunk_source {
    cv_stream_source source;
    chunk_list chunks;
} chunk_source;

static cv_status produce_chunks(cv_stream_source *source, cv_worker *worker, size_t morsel) {
    chunk_list chunks = ((chunk_source *)source)->chunks;
    size_t end = CV_MIN(chunks.count, (morsel + 1) * CHUNKS_PER_TASK);
    for (size_t at = morsel * CHUNKS_PER_TASK; at < end && !worker->satisfied; at++) {
        CV_TRY(cv_push(&source->out, worker,
                       &(cv_batch){chunks.items[at].rows, chunks.items[at].columns}));
        cv_arena_reset(worker->scratch);
    }
    return CV_OK;
}

/* A small batch gets room for those that follow. At worst about half stays empty. */
static void make_room(const cv_collector *collector, share *own, size_t rows) {
    size_t full_rows = collector->run->options.batch_rows;
    own->room_rows = own->chunks.count && rows <= full_rows / 4 ? full_rows : rows;
    for (size_t i = 0; i < collector->relation.column_count; i++)
        own->room[i] = cv_vector_new(own->arena, collector->relation.shapes[i], own->room_rows);
}

/* Joins the small batches that a filter leaves, as each would cost every later stage a call. */
static cv_status hold_batch(cv_stage *stage, cv_worker *worker, const cv_batch *batch) {
    cv_collector *collector = (cv_collector *)stage;
    const cv_relation *relation = &collector->relation;
    share *own = share_of(collector, worker);
    bool fits = batch->rows <= own->room_rows;
    if (!fits)
        make_room(collector, own, batch->rows);
    if (!fits || !is_in_last_morsel(own, worker)) {
        chunk added = {worker->position, own->chunks.count, 0, 0,
                       CV_RAW_ARRAY(own->arena, cv_vector, relation->column_count)};
        memcpy(added.columns, own->room, relation->column_count * sizeof *own->room);
        CV_PUSH(own->arena, own->chunks, added);
    }
    for (size_t i = 0; i < relation->column_count; i++) {
        keep_rows(worker, own->room[i], batch->columns[i], batch->rows, relation->shapes[i]);
        own->room[i] = cv_vector_from(own->room[i], batch->rows);
    }
    own->chunks.items[own->chunks.count - 1].rows += batch->rows;
    own->room_rows -= batch->rows;
    return count_rows(collector, worker, own, batch->rows);
}

cv_status cv_stream_hold(cv_run *run, cv_stream *stream) {
    cv_columns columns = stream->columns;
    cv_collector *collector = new_collector(run, stream, columns);
    cv_stream_add_stage(run, stream, &collector->stage, hold_batch);
    CV_TRY(cv_stream_drain(run, stream, NULL));
    CV_TRY(line_up_chunks(collector));
    chunk_source *own = CV_NEW(run->arena, chunk_source);
    own->chunks = collector->chunks;
    own->source.produce = produce_chunks;
    own->source.morsels = cv_pieces(own->chunks.count, CHUNKS_PER_TASK);
    *stream = cv_stream_from(run, &own->source, collector->relation.rows);
    stream->columns = columns;
    stream->shapes = collector->relation.shapes;
    for (size_t i = 0; i < columns.count; i++)
        collector->relation.shapes[i].lasting = true;
    return CV_OK;
}

cv_relation cv_relation_slice(cv_arena *arena, const cv_relation *relation, uint64_t first,
                              uint64_t rows) {
    first = CV_MIN(first, relation->rows);
    cv_relation slice = *relation;
    slice.rows = CV_MIN(rows, relation->rows - first);
    slice.vectors = CV_RAW_ARRAY(arena, cv_vector, relation->column_count);
    for (size_t i = 0; i < relation->column_count; i++)
        slice.vectors[i] = cv_vector_from(relation->vectors[i], first);
    return slice;
}

typedef struct relation_source {
    cv_stream_source source;
    cv_relation relation;
    size_t morsel_rows;
} relation_source;

static cv_status produce_rows(cv_stream_source *source, cv_worker *worker, size_t morsel) {
    const cv_relation *relation = &((relation_source *)source)->relation;
    size_t morsel_rows = ((relation_source *)source)->morsel_rows;
    size_t batch_rows = worker->run->options.batch_rows;
    size_t end = CV_MIN(relation->rows, (morsel + 1) * morsel_rows);
    worker->first_row = morsel * morsel_rows;
    for (size_t first = morsel * morsel_rows; first < end && !worker->satisfied;
         first += batch_rows) {
        cv_relation slice =
            cv_relation_slice(worker->scratch, relation, first, CV_MIN(batch_rows, end - first));
        CV_TRY(cv_push(&source->out, worker, &(cv_batch){slice.rows, slice.vectors}));
        cv_arena_reset(worker->scratch);
    }
    return CV_OK;
}

cv_stream cv_relation_stream(cv_run *run, const cv_relation *relation, cv_columns columns) {
    relation_source *own = CV_NEW(run->arena, relation_source);
    own->relation = *relation;
    own->source.produce = produce_rows;
    own->morsel_rows = MORSEL_BATCHES * run->options.batch_rows;
    own->source.morsels = cv_pieces(relation->rows, own->morsel_rows);
    cv_stream stream = cv_stream_from(run, &own->source, relation->rows);
    stream.columns = columns;
    stream.shapes = relation->shapes;
    stream.is_counted = true;
    stream.whole = &own->relation;
    return stream;
}

cv_status cv_stream_slow_down(cv_run *run, cv_stream *stream, uint64_t factor) {
    const cv_shape *shapes = stream->shapes;
    cv_relation rows;
    CV_TRY(cv_collect(run, stream, stream->columns, (cv_collect_options){0}, &rows));
    *stream = cv_relation_stream(run, &rows, stream->columns);
    stream->shapes = shapes;
    relation_source *own = (relation_source *)stream->sources.items[0];
    own->morsel_rows = cv_pieces(own->morsel_rows, factor);
    own->source.morsels = cv_pieces(rows.rows, own->morsel_rows);
    own->source.rows = cv_rows_times(rows.rows, factor);
    return CV_OK;
}
