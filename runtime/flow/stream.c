#include "runtime/flow/stream.h"

#include "base/numa.h"
#include "runtime/flow/locality.h"

#include <assert.h>

static cv_status pass_on(cv_stage *stage, cv_worker *worker, const cv_batch *batch) {
    return cv_push(stage, worker, batch);
}

cv_stream cv_stream_from(cv_run *run, cv_stream_source *source, uint64_t rows) {
    cv_stream stream = {.max_rows = rows, .rows = rows, .last = &source->out};
    source->out.account = run->workers[0].account;
    source->rows = rows;
    CV_PUSH(run->arena, stream.sources, source);
    return stream;
}

void cv_stream_add_stage(cv_run *run, cv_stream *stream, cv_stage *stage, cv_stage_push push) {
    CV_EACH (link, stream->links)
        *link->is_unread = false;
    cv_stream_add_reader(run, stream, stage, push, (cv_columns){0});
}

void cv_stream_add_reader(cv_run *run, cv_stream *stream, cv_stage *stage, cv_stage_push push,
                          cv_columns read) {
    stream->is_counted = false;
    cv_stream_add_mapper(run, stream, stage, push, read);
}

void cv_stream_add_mapper(cv_run *run, cv_stream *stream, cv_stage *stage, cv_stage_push push,
                          cv_columns read) {
    CV_EACH (link, stream->links)
        if (cv_columns_find(read, link->column) != SIZE_MAX)
            *link->is_unread = false;
    *stage = (cv_stage){.push = push, .account = run->workers[0].account};
    if (stream->last)
        stream->last->next = stage;
    stream->last = stage;
    stream->whole = NULL;
}

void cv_stream_merge(cv_run *run, cv_stream *stream, const cv_stream *other) {
    if (!stream->last || stream->last->push != pass_on)
        cv_stream_add_stage(run, stream, CV_NEW(run->arena, cv_stage), pass_on);
    other->last->next = stream->last;
    CV_EACH (source, other->sources)
        CV_PUSH(run->arena, stream->sources, *source);
}

void cv_stream_add_source(cv_run *run, cv_stream *stream, cv_stream_source *source) {
    cv_stream own = cv_stream_from(run, source, source->rows);
    cv_stream_merge(run, stream, &own);
}

typedef struct fork_stage {
    cv_stage stage, branch;
} fork_stage;

static cv_status push_to_both(cv_stage *stage, cv_worker *worker, const cv_batch *batch) {
    CV_TRY(cv_push(&((fork_stage *)stage)->branch, worker, batch));
    return cv_push(stage, worker, batch);
}

cv_stream cv_stream_branch(cv_run *run, cv_stream *stream) {
    fork_stage *fork = CV_NEW(run->arena, fork_stage);
    cv_stream_add_mapper(run, stream, &fork->stage, push_to_both, stream->columns);
    return (cv_stream){stream->columns, stream->shapes,     stream->max_rows,
                       stream->rows,    stream->is_counted, .last = &fork->branch};
}

typedef struct draining {
    cv_stream_source *source;
    size_t first_morsel;
    uint64_t first_position;
    cv_dealer *dealer; /* If present, it says which morsel a task runs. */
} draining;

static cv_status drain_morsel(void *context, size_t index, cv_worker *worker) {
    const draining *drain = context;
    if (drain->dealer)
        index = cv_dealer_take(drain->dealer, cv_numa_current_node());
    worker->position = drain->first_position + index;
    worker->satisfied = false;
    if (drain->source->out.account)
        cv_worker_charge(worker, drain->source->out.account);
    worker->segment_ids = NULL;
    CV_TRY(drain->source->produce(drain->source, worker, drain->first_morsel + index));
    worker->run->options.work->done++;
    return CV_OK;
}

cv_status cv_stream_advance(cv_run *run, const cv_stream *stream, cv_stream_place *place,
                            size_t morsels) {
    cv_stream_source *source = stream->sources.items[place->source];
    if (place->morsel == 0 && source->start)
        CV_TRY(source->start(source, run));
    run->options.work->done = place->morsel;
    run->options.work->total = source->morsels;
    draining drain = {source, place->morsel, place->position, NULL};
    morsels = CV_MIN(morsels, source->morsels - place->morsel);
    if (source->partitions && morsels == source->morsels)
        drain.dealer = cv_dealer_new(run->arena, source->partitions, morsels);
    if (morsels)
        CV_TRY(cv_run_sized_tasks(run, source->rows, morsels, drain_morsel, &drain));
    if (drain.dealer)
        cv_run_note_choice(run, "strategy", "%zu of %zu morsels are read on their own NUMA node",
                           morsels - cv_dealer_strays(drain.dealer), morsels);
    place->position += morsels;
    place->morsel += morsels;
    if (place->morsel == source->morsels)
        *place = (cv_stream_place){place->source + !source->has_more, 0, place->position};
    return CV_OK;
}

/* A reader that may stop early gets its morsels in waves of doubling size. So the morsels that ran
 * are always the first ones, and the same whatever the number of threads. */
cv_status cv_stream_drain(cv_run *run, const cv_stream *stream, const atomic_bool *enough) {
    for (cv_stream_place at = {0}; at.source < stream->sources.count && !(enough && *enough);)
        CV_TRY(cv_stream_advance(run, stream, &at, enough ? at.morsel + 1 : SIZE_MAX));
    return CV_OK;
}

const size_t *cv_stream_places(cv_run *run, const cv_stream *stream, cv_columns columns) {
    size_t *places = CV_RAW_ARRAY(run->arena, size_t, columns.count);
    for (size_t i = 0; i < columns.count; i++) {
        bool in_line = i < stream->columns.count && stream->columns.items[i] == columns.items[i];
        places[i] = in_line ? i : cv_columns_find(stream->columns, columns.items[i]);
        assert(places[i] != SIZE_MAX);
    }
    return places;
}

cv_shape *cv_stream_shapes(cv_run *run, const cv_stream *stream, cv_columns columns) {
    const size_t *places = cv_stream_places(run, stream, columns);
    cv_shape *shapes = CV_RAW_ARRAY(run->arena, cv_shape, columns.count);
    for (size_t i = 0; i < columns.count; i++)
        shapes[i] = stream->shapes[places[i]];
    return shapes;
}

const cv_program *cv_stream_program(cv_run *run, const cv_stream *stream, const cv_expr *expr) {
    enum {
        MOST_RESULTS_KEPT_WHILE_SPILLING = 1 << 14
    };
    uint64_t rows = run->options.general_only ? 0 : stream->rows;
    /* A program may keep a result for each value, if those are fewer than the rows. */
    if (run->spills)
        rows = CV_MIN(rows, (uint64_t)MOST_RESULTS_KEPT_WHILE_SPILLING);
    cv_program_input input = {stream->columns, stream->shapes, rows, CV_MAX(stream->max_rows, 1U)};
    const cv_program *program = cv_program_new(run->arena, expr, &input);
    if (run->options.trace && cv_program_is_tabulated(program))
        cv_run_note_choice(run, "strategy", "computes an expression once for each distinct value");
    return program;
}

void cv_stream_relink(cv_run *run, cv_stream *to, const cv_column *column, const cv_stream *from,
                      const cv_column *source) {
    for (size_t i = 0, count = from->links.count; i < count; i++) {
        cv_scan_link link = from->links.items[i];
        if (link.column != source)
            continue;
        link.column = column;
        CV_PUSH(run->arena, to->links, link);
    }
}

cv_status cv_stream_restrict(cv_stream *stream, const cv_column *column,
                             const cv_wanted_values *wanted) {
    CV_EACH (link, stream->links) {
        if (link->column != column || !link->restrict_to)
            continue;
        stream->is_counted = false;
        uint64_t before = link->scan->rows;
        CV_TRY(link->restrict_to(link->scan, link->read, wanted));
        if (link->scan->rows >= before || stream->sources.count != 1)
            continue;
        stream->rows = CV_MIN(stream->rows, link->scan->rows);
        /* If the bounds were equal, no join below adds rows. */
        if (stream->sources.items[0] == link->scan && stream->max_rows == before)
            stream->max_rows = link->scan->rows;
    }
    return CV_OK;
}

cv_status cv_push(const cv_stage *from, cv_worker *worker, const cv_batch *batch) {
    cv_stage *next = from->next;
    if (batch->rows == 0)
        return CV_OK;
    if (!next->account || next->account == worker->account)
        return next->push(next, worker, batch);
    cv_account *before = cv_worker_charge(worker, next->account);
    cv_status status = next->push(next, worker, batch);
    cv_worker_charge(worker, before);
    return status;
}

cv_vector *cv_batch_select(cv_worker *worker, const cv_batch *batch, const size_t *places,
                           size_t count, const uint32_t *picks, size_t rows) {
    cv_vector *vectors = CV_RAW_ARRAY(worker->scratch, cv_vector, count);
    for (size_t i = 0; i < count; i++) {
        vectors[i] = batch->columns[places[i]];
        if (picks)
            vectors[i] = cv_vector_pick(worker->scratch, vectors[i], picks, rows);
    }
    return vectors;
}

bool cv_stream_repeats(const cv_stream *stream, const cv_scan_link *link) {
    CV_EACH (other, stream->links)
        if (other->is_unread == link->is_unread && other->column != link->column &&
            cv_columns_find(stream->columns, other->column) != SIZE_MAX)
            return true;
    return false;
}

bool cv_stream_ask_for_texts(const cv_stream *stream, const cv_column *column, cv_text_form form) {
    if (stream->shapes[cv_columns_find(stream->columns, column)].rep != CV_REP_TEXT)
        return false;
    CV_EACH (link, stream->links) {
        if (link->column == column && *link->is_unread && stream->sources.count == 1 &&
            stream->sources.items[0] == link->scan && !cv_stream_repeats(stream, link)) {
            *link->text_form = form;
            return true;
        }
    }
    return false;
}
