#include "runtime/aggregate/grouping.h"

#include "base/cpu.h"
#include "runtime/aggregate/direct.h"
#include "runtime/aggregate/hashed.h"

enum {
    MAX_ARRAY_BYTES = 128 << 20,
    /* An array that is filled a segment at a time should about fit a core's own cache. */
    MAX_SEGMENT_ARRAY_BYTES = 3 << 19,
    MORSEL_BATCHES = 16,
};

/* One worker's groups. */
typedef struct share {
    cv_direct_groups *direct;
    cv_hashed_groups *hashed;
    cv_direct_groups *in_segment;
    const uint32_t *segment_ids; /* Of the segment whose groups are `in_segment`, if any are. */
} share;

struct cv_grouping {
    cv_stream_source source;
    cv_run *run;
    cv_columns keys;
    cv_shape *key_shapes;
    cv_key_format format;
    bool is_direct;
    uint64_t input_rows;
    cv_state_layout layout;
    share *shares;

    /* Where one key comes as a segment's own codes. */
    size_t segment_key;
    cv_key_format segment_format;

    CV_LIST(cv_direct_groups *) direct;
    cv_hashed_result hashed;
    cv_grouping_results results;
    void *results_context;
    size_t result_count;
};

static bool direct_pays(const cv_grouping *grouping) {
    if (grouping->keys.count == 0)
        return true;
    if (grouping->format.domain == 0 || grouping->run->options.general_only)
        return false;
    uint64_t size_bytes = cv_direct_size_bytes(grouping->format.domain, &grouping->layout);
    return size_bytes <= MAX_ARRAY_BYTES && size_bytes / 16 <= grouping->input_rows + 1024;
}

cv_grouping *cv_grouping_new(cv_run *run, const cv_stream *input, cv_columns keys,
                             cv_state_layout layout) {
    cv_grouping *grouping = CV_NEW(run->arena, cv_grouping);
    *grouping = (cv_grouping){
        .run = run,
        .keys = keys,
        .key_shapes = cv_stream_shapes(run, input, keys),
        .input_rows = input->rows,
        .layout = layout,
        .shares = CV_NEW_ARRAY(run->arena, share, run->threads),
    };
    grouping->format = cv_key_format_new(run->arena, grouping->key_shapes, keys.count);
    grouping->is_direct = direct_pays(grouping);
    if (keys.count)
        cv_run_note_choice(run, "strategy", "groups rows in %s",
                           !grouping->is_direct ? "a hash table"
                           : layout.words       ? "an array"
                                                : "a bit set");
    return grouping;
}

static share *share_of(const cv_grouping *grouping, cv_worker *worker) {
    share *own = &grouping->shares[worker->index];
    if (grouping->is_direct && !own->direct)
        own->direct = cv_direct_groups_new(worker->arena, grouping->format.domain,
                                           &grouping->layout, grouping->input_rows);
    else if (!grouping->is_direct && !own->hashed)
        own->hashed = cv_hashed_groups_new(worker, &grouping->format, &grouping->layout);
    return own;
}

static cv_states find_direct(const cv_direct_groups *table, const cv_key_format *format,
                             cv_worker *worker, const cv_vector *keys, size_t rows) {
    return cv_direct_groups_find(table, worker->scratch,
                                 cv_key_indexes(worker->scratch, format, keys, rows), rows);
}

static cv_status find_states(const cv_grouping *grouping, cv_worker *worker, const cv_vector *keys,
                             size_t rows, cv_states *states) {
    const share *own = share_of(grouping, worker);
    if (own->direct) {
        *states = find_direct(own->direct, &grouping->format, worker, keys, rows);
        return CV_OK;
    }
    uint32_t *groups = CV_RAW_ARRAY(worker->scratch, uint32_t, rows);
    cv_group_table *table;
    CV_TRY(cv_hashed_groups_find(own->hashed, worker,
                                 cv_key_encode(worker->scratch, &grouping->format, keys, rows),
                                 rows, groups, &table));
    *states = (cv_states){cv_group_states(table), table->stride, groups, false};
    return CV_OK;
}

static cv_status add_segment_groups(const cv_grouping *grouping, const share *from,
                                    cv_worker *worker, size_t first, size_t end) {
    cv_group_rows groups = cv_direct_groups_read(&from->in_segment, 1, first, end, worker->scratch);
    if (!groups.count)
        return CV_OK;
    size_t stride = 1 + grouping->layout.words;
    cv_vector *keys = CV_RAW_ARRAY(worker->scratch, cv_vector, grouping->keys.count);
    cv_key_decode(worker->scratch, &grouping->segment_format, groups.words, stride, groups.count,
                  keys);
    cv_vector ids = {CV_REP_CODE, .data = (void *)from->segment_ids,
                     .dictionary = grouping->key_shapes[grouping->segment_key].dictionary};
    cv_vector *key = &keys[grouping->segment_key];
    *key = cv_vector_pick(worker->scratch, ids, key->codes, groups.count);
    cv_states states;
    CV_TRY(find_states(grouping, worker, keys, groups.count, &states));
    cv_states_merge(&grouping->layout, states, groups.words + 1, stride, groups.count);
    return CV_OK;
}

/* Moves a segment's groups to the worker's table, under their table-wide ids. */
static cv_status leave_segment(const cv_grouping *grouping, share *from, cv_worker *worker) {
    if (!from->segment_ids)
        return CV_OK;
    size_t domain = grouping->segment_format.domain;
    cv_status status = CV_OK;
    for (size_t first = 0; first < domain && status == CV_OK; first += CV_BATCH_ROWS) {
        cv_scratch_enter(worker);
        status = add_segment_groups(grouping, from, worker, first,
                                    CV_MIN(domain, first + CV_BATCH_ROWS));
        cv_scratch_leave(worker);
    }
    cv_direct_groups_clear(from->in_segment);
    from->segment_ids = NULL;
    return status;
}

static cv_status find_in_segment(const cv_grouping *grouping, cv_worker *worker,
                                 const cv_vector *keys, size_t rows, cv_states *states) {
    share *own = &grouping->shares[worker->index];
    if (own->segment_ids != worker->segment_ids)
        CV_TRY(leave_segment(grouping, own, worker));
    own->segment_ids = worker->segment_ids;
    if (!own->in_segment)
        own->in_segment = cv_direct_groups_new(worker->arena, grouping->segment_format.domain,
                                               &grouping->layout, 0);
    *states = find_direct(own->in_segment, &grouping->segment_format, worker, keys, rows);
    return CV_OK;
}

typedef struct feed {
    cv_stage stage;
    const cv_grouping *grouping;
    const size_t *key_places;
    const cv_accumulator *accumulators;
    size_t accumulator_count;
} feed;

static cv_status feed_batch(cv_stage *stage, cv_worker *worker, const cv_batch *batch) {
    const feed *sink = (feed *)stage;
    const cv_grouping *grouping = sink->grouping;
    const cv_vector *keys =
        cv_batch_select(worker, batch, sink->key_places, grouping->keys.count, NULL, 0);
    /* Rows often come in long runs of one group. Then one lookup and plain loops do for a batch. */
    size_t rows = cv_keys_all_equal(&grouping->format, keys, batch->rows) ? 1 : batch->rows;
    cv_states states;
    CV_TRY((worker->segment_ids ? find_in_segment : find_states)(grouping, worker, keys, rows,
                                                                 &states));
    if (rows == 1)
        states =
            (cv_states){states.base + states.groups[0] * states.stride, .stride = states.stride};
    cv_accumulate(sink->accumulators, sink->accumulator_count, states, batch, worker);
    return CV_OK;
}

/* Whether nothing but this key passes the scan's column on to the grouping. */
static bool is_only_a_key(const cv_grouping *grouping, const cv_stream *stream,
                          const cv_scan_link *link) {
    size_t place = cv_columns_find(stream->columns, link->column);
    for (size_t i = 0; i < grouping->layout.count; i++)
        for (size_t input = 0; input < grouping->layout.accumulators[i].input_count; input++)
            if (grouping->layout.accumulators[i].inputs[input] == place)
                return false;
    return !cv_stream_repeats(stream, link);
}

/* A segment has far fewer texts than its table may have. Then its rows are grouped by its own codes
 * in an array that fits the cache, and only the groups are looked up under table-wide ids. */
static void try_segment_codes(cv_grouping *grouping, const cv_stream *stream) {
    cv_run *run = grouping->run;
    CV_EACH (link, stream->links) {
        size_t key = cv_columns_find(grouping->keys, link->column);
        if (key == SIZE_MAX || grouping->key_shapes[key].rep != CV_REP_CODE ||
            !grouping->format.domain || !*link->is_unread || !is_only_a_key(grouping, stream, link))
            continue;
        uint64_t other_keys = grouping->format.domain / grouping->format.parts[key].radix;
        uint64_t bits = cv_rows_times(other_keys, CV_MAX(64 * grouping->layout.words, 1U));
        uint32_t codes = link->keep_segment_codes(
            link->scan, link->read, 8 * (uint64_t)MAX_SEGMENT_ARRAY_BYTES / bits, other_keys);
        if (!codes)
            continue;
        cv_shape *shapes = cv_stream_shapes(run, stream, grouping->keys);
        cv_dictionary numbers = {.count = codes};
        shapes[key].dictionary = cv_copy_bytes(run->arena, &numbers, sizeof numbers);
        grouping->segment_key = key;
        grouping->segment_format = cv_key_format_new(run->arena, shapes, grouping->keys.count);
        cv_run_note_choice(run, "strategy", "first groups each segment by its own codes of \"%s\"",
                           link->column->name);
        return;
    }
}

void cv_grouping_feed(cv_grouping *grouping, cv_stream *stream, size_t first_accumulator,
                      size_t accumulator_count) {
    feed *sink = CV_NEW(grouping->run->arena, feed);
    sink->grouping = grouping;
    sink->key_places = cv_stream_places(grouping->run, stream, grouping->keys);
    sink->accumulators =
        accumulator_count ? grouping->layout.accumulators + first_accumulator : NULL;
    sink->accumulator_count = accumulator_count;
    try_segment_codes(grouping, stream);
    cv_stream_add_stage(grouping->run, stream, &sink->stage, feed_batch);
}

static cv_status push_groups(const cv_grouping *grouping, cv_worker *worker, cv_group_rows groups) {
    size_t key_words = grouping->format.words, stride = key_words + grouping->layout.words;
    size_t batch_rows = worker->run->options.batch_rows, key_count = grouping->keys.count;
    cv_status status = CV_OK;
    for (size_t first = 0; first < groups.count && status == CV_OK && !worker->satisfied;
         first += batch_rows) {
        cv_scratch_enter(worker);
        const uint64_t *from = groups.words + first * stride;
        cv_vector *columns =
            CV_RAW_ARRAY(worker->scratch, cv_vector, key_count + grouping->result_count);
        cv_batch batch = {CV_MIN(groups.count - first, batch_rows), columns};
        cv_key_decode(worker->scratch, &grouping->format, from, stride, batch.rows, columns);
        if (grouping->result_count)
            status = grouping->results(grouping->results_context, worker, from + key_words, stride,
                                       batch.rows, columns + key_count);
        if (status == CV_OK)
            status = cv_push(&grouping->source.out, worker, &batch);
        cv_scratch_leave(worker);
    }
    return status;
}

static size_t morsel_groups(const cv_grouping *grouping) {
    return 64 * cv_pieces(MORSEL_BATCHES * grouping->run->options.batch_rows, 64);
}

static cv_status produce_direct(cv_stream_source *source, cv_worker *worker, size_t morsel) {
    const cv_grouping *grouping = (cv_grouping *)source;
    size_t first = morsel * morsel_groups(grouping);
    size_t end = CV_MIN(grouping->format.domain, first + morsel_groups(grouping));
    cv_group_rows groups = cv_direct_groups_read(grouping->direct.items, grouping->direct.count,
                                                 first, end, worker->scratch);
    if (grouping->keys.count == 0 && groups.count == 0)
        groups =
            (cv_group_rows){CV_NEW_ARRAY(worker->scratch, uint64_t, 1 + grouping->layout.words), 1};
    return push_groups(grouping, worker, groups);
}

static cv_status produce_hashed(cv_stream_source *source, cv_worker *worker, size_t piece) {
    const cv_grouping *grouping = (cv_grouping *)source;
    cv_group_rows groups;
    CV_TRY(cv_hashed_result_read(&grouping->hashed, share_of(grouping, worker)->hashed, worker,
                                 piece, &groups));
    return push_groups(grouping, worker, groups);
}

static cv_status leave_last_segment(void *context, size_t index, cv_worker *worker) {
    const cv_grouping *grouping = context;
    return leave_segment(grouping, &grouping->shares[index], worker);
}

/* Sets up the source, and gives a bound of its rows. */
static cv_status open_source(cv_grouping *grouping, uint64_t *groups) {
    cv_run *run = grouping->run;
    CV_LIST(cv_hashed_groups *) hashed = {0};
    for (share *each = grouping->shares; each < grouping->shares + run->threads; each++) {
        if (each->direct)
            CV_PUSH(run->arena, grouping->direct, each->direct);
        if (each->hashed)
            CV_PUSH(run->arena, hashed, each->hashed);
    }
    *groups = 0;
    if (hashed.count) {
        CV_TRY(cv_hashed_groups_finish(run, hashed.items, hashed.count, &grouping->hashed));
        *groups = grouping->hashed.max_groups;
        grouping->source.produce = produce_hashed;
        grouping->source.morsels = grouping->hashed.pieces;
    } else if (grouping->direct.count) {
        *groups = grouping->format.domain;
        grouping->source.produce = produce_direct;
        grouping->source.morsels = cv_pieces(*groups, morsel_groups(grouping));
    }
    return CV_OK;
}

cv_status cv_grouping_open(cv_grouping *grouping, cv_grouping_results results, void *context,
                           size_t result_count, cv_stream *out) {
    cv_run *run = grouping->run;
    grouping->results = results;
    grouping->results_context = context;
    grouping->result_count = result_count;
    if (grouping->keys.count == 0) /* Its one group is there without any row. */
        share_of(grouping, run->workers);
    if (grouping->segment_format.domain)
        CV_TRY(cv_run_tasks(run, run->threads, leave_last_segment, grouping));

    uint64_t groups;
    CV_TRY(open_source(grouping, &groups));
    *out = cv_stream_from(run, &grouping->source, groups);
    out->rows = CV_MIN(groups, CV_MAX(grouping->input_rows, 1U));
    out->columns = grouping->keys;
    for (size_t i = 0; i < grouping->keys.count; i++)
        grouping->key_shapes[i].lasting = true;
    out->shapes = grouping->key_shapes;
    return CV_OK;
}
