#include "runtime/operators/join_probe.h"

#include "base/cpu.h"

enum {
    MORSEL_BATCHES = 16,
    FIRST_TRIES = 2,
    TRIES_GROWTH = 16,
};

/* Rows of the join. Without `left`, row i has the batch's row i; without a batch, NULLs there. */
typedef struct pairs {
    const cv_batch *batch;
    uint32_t *left, *right;
    size_t count;
} pairs;

static cv_vector all_null(cv_arena *scratch, cv_shape shape, size_t rows) {
    cv_vector nulls = cv_vector_new(scratch, shape, rows);
    memset(nulls.data, 0, rows * cv_rep_size_bytes(shape.rep));
    if (nulls.nulls)
        memset(nulls.nulls, 1, rows);
    return nulls;
}

CV_KERNEL static size_t count_matched(const uint32_t *partners, size_t rows) {
    uint32_t count = 0;
    for (size_t i = 0; i < rows; i++)
        count += partners[i] != 0;
    return count;
}

static cv_vector column_of(cv_arena *scratch, const cv_join_column *column, cv_shape shape,
                           pairs rows) {
    if (column->repeated.data && count_matched(rows.right, rows.count) == rows.count)
        return column->repeated;
    if (column->side == CV_FROM_RIGHT)
        return cv_vector_pick(scratch, column->values, rows.right, rows.count);
    if (column->side == CV_FROM_MARK) {
        cv_vector marks = cv_vector_new(scratch, shape, rows.count);
        for (size_t i = 0; i < rows.count; i++)
            marks.integers[i] = rows.right[i] != 0;
        return marks;
    }
    if (!rows.batch)
        return all_null(scratch, shape, rows.count);
    cv_vector values = rows.batch->columns[column->place];
    return rows.left ? cv_vector_pick(scratch, values, rows.left, rows.count) : values;
}

static cv_batch batch_of(cv_arena *scratch, cv_join_columns columns, pairs rows) {
    cv_vector *vectors = CV_RAW_ARRAY(scratch, cv_vector, columns.count);
    for (size_t i = 0; i < columns.count; i++)
        vectors[i] = column_of(scratch, &columns.items[i], columns.shapes[i], rows);
    return (cv_batch){rows.count, vectors};
}

static cv_status push_pairs(const cv_join_probe *join, const cv_stage *out, cv_worker *worker,
                            pairs rows) {
    cv_batch batch = batch_of(worker->scratch, join->outputs, rows);
    return cv_push(out, worker, &batch);
}

static void note_right_matches(const cv_join_probe *join, const uint32_t *right, size_t count) {
    for (size_t i = 0; join->right_matched && i < count; i++)
        if (!__atomic_load_n(&join->right_matched[right[i]], __ATOMIC_RELAXED))
            __atomic_store_n(&join->right_matched[right[i]], 1, __ATOMIC_RELAXED);
}

/* Pushes those left rows that have a partner, or those that have none. */
static cv_status push_where(const cv_join_probe *join, cv_worker *worker, pairs all, bool matched) {
    size_t count = count_matched(all.right, all.count);
    count = matched ? count : all.count - count;
    if (count == all.count || count == 0)
        return count ? push_pairs(join, &join->stage, worker, all) : CV_OK;
    pairs kept = {all.batch, CV_RAW_ARRAY(worker->scratch, uint32_t, all.count), all.right, 0};
    for (size_t i = 0; i < all.count; i++) {
        uint32_t partner = all.right[i];
        kept.left[kept.count] = (uint32_t)i;
        kept.right[kept.count] = partner;
        kept.count += (partner != 0) == matched;
    }
    return push_pairs(join, &join->stage, worker, kept);
}

/* For left rows that each have their one partner, or 0, in all.right. */
static cv_status push_one_to_one(const cv_join_probe *join, cv_worker *worker, pairs all) {
    note_right_matches(join, all.right, all.count);
    if (cv_join_pads_side(join->kind, 1) || join->kind == CV_JOIN_MARK)
        return push_pairs(join, &join->stage, worker, all);
    return push_where(join, worker, all, join->kind != CV_JOIN_ANTI);
}

/* Tests pairs with equal keys, notes a partner in `found` for each left row, and pushes them. */
static cv_status settle_pairs(const cv_join_probe *join, cv_worker *worker, pairs rows,
                              uint32_t *found) {
    CV_TRY(cv_work_check(worker->run->options.work, worker->err));
    if (join->conditions.count) {
        cv_batch tested = batch_of(worker->scratch, join->tested, rows);
        const uint32_t *picks;
        CV_TRY(cv_select_rows(worker, join->conditions, &tested, &picks, &rows.count));
        for (size_t i = 0; picks && i < rows.count; i++) {
            rows.left[i] = rows.left[picks[i]];
            rows.right[i] = rows.right[picks[i]];
        }
    }
    for (size_t i = 0; i < rows.count; i++) {
        if (join->kind == CV_JOIN_SINGLE && found[rows.left[i]])
            return cv_fail(worker->err, CV_E_MANY_ROWS, join->origin.span,
                           "a single-row subquery returns more than one row");
        found[rows.left[i]] = rows.right[i];
    }
    if (!cv_join_passes_side(join->kind, 1) || join->kind == CV_JOIN_SINGLE)
        return CV_OK;
    note_right_matches(join, rows.right, rows.count);
    return push_pairs(join, &join->stage, worker, rows);
}

static cv_status flush_pairs(const cv_join_probe *join, cv_worker *worker, pairs *rows,
                             uint32_t *found) {
    if (rows->count == 0)
        return CV_OK;
    cv_scratch_enter(worker);
    cv_status status = settle_pairs(join, worker, *rows, found);
    cv_scratch_leave(worker);
    rows->count = 0;
    return status;
}

typedef struct walk {
    const cv_join_probe *join;
    cv_worker *worker;
    const cv_key_probe *probe;
    pairs rows;
    uint32_t *found;
    size_t batch_rows;
    size_t most_tries; /* For each left row that has no partner yet. */
} walk;

/* Sets *done if the left row needs no more partners. */
CV_INLINE cv_status add_pair(walk *own, size_t left, uint32_t right, bool *done) {
    own->rows.left[own->rows.count] = (uint32_t)left;
    own->rows.right[own->rows.count++] = right;
    if (own->rows.count < own->batch_rows)
        return CV_OK;
    CV_TRY(flush_pairs(own->join, own->worker, &own->rows, own->found));
    *done =
        own->worker->satisfied || (own->found[left] && !cv_join_passes_side(own->join->kind, 1));
    return CV_OK;
}

static cv_status walk_chains(walk *own) {
    const cv_join_table *table = &own->join->table;
    for (size_t i = 0; i < own->rows.batch->rows && !own->worker->satisfied; i++) {
        bool done = own->found[i];
        size_t tries = own->most_tries;
        for (uint32_t row = own->probe->partners[i]; row && !done && tries--;
             row = cv_join_table_seek(table, own->probe, i, table->next[row]))
            CV_TRY(add_pair(own, i, row, &done));
    }
    return CV_OK;
}

static cv_status walk_bands(walk *own) {
    const cv_band *band = &own->join->band;
    cv_band_probe limits = cv_band_probe_of(band, own->worker->scratch, own->rows.batch);
    for (size_t i = 0; i < own->rows.batch->rows && !own->worker->satisfied; i++) {
        if (own->found[i])
            continue;
        cv_band_cursor cursor = cv_band_find(band, &limits, i, own->probe->partners[i]);
        bool done = false;
        size_t tries = own->most_tries;
        for (uint32_t row; !done && tries-- && (row = cv_band_next(band, &cursor));)
            if (cv_join_table_matches(&own->join->table, own->probe, i, row))
                CV_TRY(add_pair(own, i, row, &done));
    }
    return CV_OK;
}

static cv_status walk_pairs(walk *own, size_t most_tries) {
    own->most_tries = most_tries;
    CV_TRY(own->join->band.bound_count ? walk_bands(own) : walk_chains(own));
    return own->worker->satisfied ? CV_OK
                                  : flush_pairs(own->join, own->worker, &own->rows, own->found);
}

/* Where one partner is enough, most rows find it among the first few. */
static bool pays_to_try(const cv_join_probe *join, const cv_run *run, size_t tries) {
    return !cv_join_passes_side(join->kind, 1) && !run->options.general_only &&
           tries < run->options.batch_rows && tries * TRIES_GROWTH <= join->table.mean_chain;
}

static cv_status push_all_pairs(const cv_join_probe *join, cv_worker *worker, const cv_batch *batch,
                                const cv_key_probe *probe) {
    size_t batch_rows = worker->run->options.batch_rows;
    uint32_t *found = CV_NEW_ARRAY(worker->scratch, uint32_t, batch->rows);
    pairs rows = {batch, CV_RAW_ARRAY(worker->scratch, uint32_t, batch_rows),
                  CV_RAW_ARRAY(worker->scratch, uint32_t, batch_rows), 0};
    walk own = {join, worker, probe, rows, found, batch_rows, 0};
    for (size_t tries = FIRST_TRIES; pays_to_try(join, worker->run, tries); tries *= TRIES_GROWTH)
        CV_TRY(walk_pairs(&own, tries));
    CV_TRY(walk_pairs(&own, SIZE_MAX));
    if (worker->satisfied)
        return CV_OK;

    pairs all = {batch, NULL, found, batch->rows};
    if (!cv_join_passes_side(join->kind, 1) || join->kind == CV_JOIN_SINGLE)
        return push_one_to_one(join, worker, all);
    return cv_join_pads_side(join->kind, 1) ? push_where(join, worker, all, false) : CV_OK;
}

static bool any_second_partner(const cv_join_table *table, const cv_key_probe *probe, size_t rows) {
    for (size_t i = 0; table->longest_chain > 1 && i < rows; i++)
        if (probe->partners[i] &&
            cv_join_table_seek(table, probe, i, table->next[probe->partners[i]]))
            return true;
    return false;
}

static cv_status probe_batch(cv_stage *stage, cv_worker *worker, const cv_batch *batch) {
    const cv_join_probe *join = (cv_join_probe *)stage;
    const cv_vector *keys =
        cv_batch_select(worker, batch, join->key_places, join->table.format.part_count, NULL, 0);
    cv_key_probe probe = cv_join_table_probe(&join->table, worker->scratch, keys, batch->rows);
    if (join->conditions.count || (cv_join_passes_side(join->kind, 1) &&
                                   any_second_partner(&join->table, &probe, batch->rows)))
        return push_all_pairs(join, worker, batch, &probe);
    return push_one_to_one(join, worker, (pairs){batch, NULL, probe.partners, batch->rows});
}

typedef struct unmatched_source {
    cv_stream_source source;
    const cv_join_probe *join;
} unmatched_source;

static cv_status produce_unmatched(cv_stream_source *source, cv_worker *worker, size_t morsel) {
    const cv_join_probe *join = ((unmatched_source *)source)->join;
    size_t batch_rows = worker->run->options.batch_rows, morsel_rows = MORSEL_BATCHES * batch_rows;
    size_t end = CV_MIN(join->table.rows, (morsel + 1) * morsel_rows);
    for (size_t row = CV_MAX(morsel * morsel_rows, 1U); row < end && !worker->satisfied;) {
        pairs rows = {.right = CV_RAW_ARRAY(worker->scratch, uint32_t, batch_rows)};
        for (; row < end && rows.count < batch_rows; row++) {
            rows.right[rows.count] = (uint32_t)row;
            rows.count += !join->right_matched[row];
        }
        CV_TRY(push_pairs(join, &source->out, worker, rows));
        cv_arena_reset(worker->scratch);
    }
    return CV_OK;
}

/* Row 0 stands for no partner, and does not count. Texts are compared by their addresses. */
static bool has_one_value(cv_vector values, size_t rows) {
    cv_vector first = cv_vector_from(values, 1), second = cv_vector_from(values, 2);
    return memcmp(first.data, second.data, (rows - 2) * cv_rep_size_bytes(values.rep)) == 0 &&
           (!values.nulls || memcmp(first.nulls, second.nulls, rows - 2) == 0);
}

static void repeat_constants(cv_run *run, cv_join_probe *join) {
    for (size_t i = 0; i < join->outputs.count; i++) {
        cv_join_column *column = &join->outputs.items[i];
        if (column->side != CV_FROM_RIGHT || !has_one_value(column->values, join->table.rows))
            continue;
        column->repeated =
            cv_vector_spread(run->arena, cv_vector_from(column->values, 1), CV_BATCH_ROWS);
        cv_run_note_choice(run, "strategy", "the join repeats a column that has only one value");
    }
}

void cv_join_probe_attach(cv_run *run, cv_join_probe *join, cv_stream *left) {
    if (join->table.rows >= 2 && left->rows >= 4 * run->options.batch_rows &&
        !run->options.general_only)
        repeat_constants(run, join);
    if (join->conditions.count && pays_to_try(join, run, FIRST_TRIES))
        cv_run_note_choice(run, "strategy", "tries a few partners of each row before the rest");
    cv_stream_add_stage(run, left, &join->stage, probe_batch);
    if (!cv_join_pads_side(join->kind, 0))
        return;
    join->right_matched = CV_NEW_ARRAY(run->arena, uint8_t, join->table.rows);
    unmatched_source *rest = CV_NEW(run->arena, unmatched_source);
    rest->join = join;
    rest->source = (cv_stream_source){
        .morsels = cv_pieces(join->table.rows, MORSEL_BATCHES * run->options.batch_rows),
        .rows = join->table.rows,
        .produce = produce_unmatched,
    };
    cv_stream_add_source(run, left, &rest->source);
}
