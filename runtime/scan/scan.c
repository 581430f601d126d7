#include "runtime/scan/scan.h"

#include "base/domain.h"
#include "base/numa.h"
#include "expr/walk.h"
#include "runtime/scan/lookup.h"
#include "runtime/scan/value_set.h"
#include "storage/cold.h"

#include <assert.h>
#include <math.h>

enum {
    MORSEL_BATCHES = 64,
    SMALL_DICTIONARY_TEXTS = 1 << 15,
    MAX_UNIQUE_TEXTS_WITH_IDS = 1 << 24,
    JOIN_SET_BITS_PER_ROW = 64,
    SEGMENT_CODES_FROM_BATCHES = 64,
    MORSEL_ROWS_PER_SEGMENT_CODE = 16,
    /* A row far from the last waits for memory as long as so many rows in line take. */
    WORK_OF_SCATTERED_ROW = 32,
};

/* One of the scan's conditions, or the values that a join above can use. */
typedef struct condition {
    const cv_expr *expr; /* NULL for a join's. */
    cv_columns columns;
    size_t read; /* Of the column that the ranges or the set are about. */
    cv_value_ranges ranges;
    cv_value_set set;
    cv_row_condition by_row;
    bool is_noted; /* In the trace. */
} condition;

typedef struct segment_plan {
    cv_segment_scan scan;
    size_t index;              /* In the snapshot. */
    const cv_excerpt *excerpt; /* If present, it is read in the segment's stead. */
    bool *sieved;              /* For each of the scan's own conditions. */
} segment_plan;

typedef struct morsel {
    const cv_segment_scan *segment;
    size_t first, end;
    uint64_t rows_before; /* Of the scan, before any test. */
} morsel;

typedef struct scan_source {
    cv_stream_source source;
    cv_run *run;
    const cv_scan *plan;
    cv_columns keys;
    cv_stream reads; /* Describes the columns read. It has no source. */
    cv_shape *shapes;
    cv_text_form *text_forms;
    const size_t *outputs;
    size_t output_count;
    double expected_share; /* Of the rows within the ranges, those that are also in the sets. */
    CV_LIST(condition) conditions;
    cv_scan_needs needs;
    cv_excerpt **excerpts; /* As cv_snapshot_warm_up gives them. */
    bool reads_excerpts;
    CV_LIST(segment_plan) segments;
    CV_LIST(morsel) morsels;
} scan_source;

static void note_use(const scan_source *scan, const cv_column *column, const char *action,
                     const char *manner) {
    cv_run_note_choice(scan->run, "strategy", "the scan of table \"%s\" %s \"%s\" %s",
                       scan->plan->snapshot->schema->name, action, column->name, manner);
}

static void read_conditions(scan_source *scan) {
    cv_arena *arena = scan->run->arena;
    CV_EACH (expr, scan->plan->conditions) {
        condition added = {.expr = *expr};
        const cv_column *column;
        cv_expr_columns(arena, *expr, &added.columns);
        if (added.columns.count == 1 && !(*expr)->is_volatile && !scan->run->options.general_only) {
            added.read = cv_columns_find(scan->reads.columns, added.columns.items[0]);
            if (cv_scan_is_stored(scan->plan->reads.items[added.read].table_column))
                cv_ranges_of_condition(arena, *expr, &column, &added.ranges);
        } else {
            added.read = SIZE_MAX;
        }
        if (added.ranges.count)
            note_use(scan, added.columns.items[0], "tests ranges of", "on its packed values");
        CV_PUSH(arena, scan->conditions, added);
    }
}

static const bool *prune_partitions(scan_source *scan) {
    cv_run *run = scan->run;
    const cv_snapshot *snapshot = scan->plan->snapshot;
    CV_EACH (each, scan->conditions)
        if (each->ranges.count)
            CV_PUSH(run->arena, scan->needs.conditions,
                    (cv_column_ranges){scan->plan->reads.items[each->read].table_column,
                                       each->ranges.items, each->ranges.count});
    bool *may_hold = CV_RAW_ARRAY(run->arena, bool, snapshot->partition_count);
    cv_snapshot_prune(snapshot, scan->needs.conditions.items, scan->needs.conditions.count,
                      run->arena, may_hold);

    cv_buffer pruned = {.arena = run->arena};
    size_t count = 0;
    for (uint32_t i = 0; run->options.trace && i < snapshot->partition_count; i++)
        if (!may_hold[i])
            cv_buffer_printf(&pruned, count++ ? ", %u" : "%u", i + 1);
    if (count)
        cv_run_note_choice(
            run, "partition pruning",
            "%zu of %u partitions of table \"%s\" cannot hold a row that the filter keeps: %s",
            count, snapshot->partition_count, snapshot->schema->name, cv_buffer_string(&pruned));
    return may_hold;
}

static cv_status open_column(const scan_source *scan, const segment_plan *segment, size_t read) {
    size_t table_column = scan->plan->reads.items[read].table_column;
    cv_scanned_column *column = &segment->scan.columns[read];
    column->is_row_id = table_column == CV_SCAN_ROW_ID;
    column->first_row_id = (int64_t)segment->index << 32;
    if (column->data || !cv_scan_is_stored(table_column))
        return CV_OK;
    if (segment->excerpt) {
        column->data = &segment->excerpt->columns[table_column];
        return CV_OK;
    }
    return cv_snapshot_column(scan->plan->snapshot, segment->index, table_column, scan->run->arena,
                              &column->data, scan->run->err);
}

/* Ranges come first, as they may spare the segment's other columns from being opened. */
static cv_status plan_segment(scan_source *scan, size_t index) {
    cv_arena *arena = scan->run->arena;
    size_t read_count = scan->reads.columns.count;
    const cv_excerpt *excerpt = scan->excerpts ? scan->excerpts[index] : NULL;
    if (excerpt && !excerpt->segment.rows)
        return CV_OK;
    scan->reads_excerpts |= excerpt != NULL;
    segment_plan segment = {
        .scan = {excerpt ? &excerpt->segment : &scan->plan->snapshot->segments[index],
                 CV_NEW_ARRAY(arena, cv_scanned_column, read_count),
                 scan->shapes,
                 {.share = 1},
                 .outputs = scan->outputs,
                 .output_count = scan->output_count,
                 .text_forms = scan->text_forms},
        .index = index,
        .excerpt = excerpt,
        .sieved = CV_NEW_ARRAY(arena, bool, scan->conditions.count),
    };
    cv_sieve *sieve = &segment.scan.sieve;
    for (size_t i = 0; i < scan->conditions.count; i++) {
        const condition *each = &scan->conditions.items[i];
        if (!each->ranges.count)
            continue;
        CV_TRY(open_column(scan, &segment, each->read));
        cv_rep rep = cv_type_rep(each->columns.items[0]->type);
        segment.sieved[i] = cv_sieve_add_ranges(arena, sieve, segment.scan.columns[each->read].data,
                                                rep, each->ranges);
        if (sieve->rejects_all)
            return CV_OK;
    }
    for (size_t read = 0; read < read_count; read++)
        CV_TRY(open_column(scan, &segment, read));
    CV_PUSH(arena, scan->segments, segment);
    scan->reads.max_rows += segment.scan.segment->rows;
    scan->reads.rows += (uint64_t)(sieve->share * segment.scan.segment->rows) + 1;
    return CV_OK;
}

static size_t rows_to_scan(const cv_segment_scan *segment) {
    return segment->found ? segment->found_count : segment->segment->rows;
}

/* For the ranges that the sieves have of this read. */
static cv_status use_index(scan_source *scan, size_t read) {
    cv_segment_scans whole = {0};
    CV_EACH (segment, scan->segments)
        if (segment->scan.segment == &scan->plan->snapshot->segments[segment->index] &&
            !segment->scan.sieve.rejects_all)
            CV_PUSH(scan->run->arena, whole, &segment->scan);
    CV_TRY(cv_look_up(scan->run, scan->plan, read, whole));
    scan->reads.max_rows = 0;
    CV_EACH (segment, scan->segments)
        scan->reads.max_rows += segment->scan.sieve.rejects_all ? 0 : rows_to_scan(&segment->scan);
    scan->reads.rows = CV_MIN(scan->reads.rows, scan->reads.max_rows);
    return CV_OK;
}

static cv_shape shape_in_segment(const segment_plan *segment, size_t read) {
    const cv_column_data *data = segment->scan.columns[read].data;
    int64_t number = segment->scan.segment->partition + 1;
    if (segment->scan.columns[read].is_row_id)
        return cv_shape_of_type(CV_TYPE(BIGINT));
    if (!data)
        return (cv_shape){CV_REP_INT, false, .min = number, .max = number};
    cv_rep rep = data->encoding == CV_ENCODING_PLAIN    ? data->values.rep
                 : data->encoding == CV_ENCODING_OFFSET ? CV_REP_INT
                                                        : CV_REP_TEXT;
    return (cv_shape){rep, data->has_nulls, .min = data->min, .max = data->max, .lasting = true};
}

/* Table-wide ids cost a pass over every segment's dictionary, once. A lookup of a few rows, or a
 * column whose values hardly repeat and are only passed on, does better with the texts. And ids for
 * millions of texts that do not repeat would keep the column in memory twice. */
static bool codes_pay(const scan_source *scan, size_t read) {
    const cv_snapshot *snapshot = scan->plan->snapshot;
    if (cv_snapshot_has_value_ids(snapshot, scan->plan->reads.items[read].table_column))
        return true;
    double texts = 0;
    CV_EACH (segment, scan->segments)
        texts += segment->scan.columns[read].data->max_code + 1.0;
    texts *= (double)snapshot->segment_count / (double)scan->segments.count;
    double rows = 0;
    for (size_t i = 0; i < snapshot->segment_count; i++)
        rows += snapshot->segments[i].rows;
    if (texts > MAX_UNIQUE_TEXTS_WITH_IDS && texts > 0.99 * rows)
        return false;
    bool is_key = cv_columns_find(scan->keys, scan->reads.columns.items[read]) != SIZE_MAX;
    return texts <= SMALL_DICTIONARY_TEXTS ||
           texts <= (is_key ? 4 : 0.5) * (double)scan->reads.rows;
}

static bool is_fetched(const scan_source *scan, size_t read) {
    for (size_t i = 0; i < scan->output_count; i++)
        if (scan->outputs[i] == read)
            return true;
    CV_EACH (each, scan->conditions)
        if (!each->ranges.count &&
            cv_columns_find(each->columns, scan->reads.columns.items[read]) != SIZE_MAX)
            return true;
    return false;
}

static cv_status choose_shape(scan_source *scan, size_t read) {
    cv_run *run = scan->run;
    cv_shape *shape = &scan->shapes[read];
    assert(scan->reads.columns.items);
    *shape = (cv_shape){.rep = cv_type_rep(scan->reads.columns.items[read]->type)};
    CV_EACH (segment, scan->segments) {
        cv_shape own = shape_in_segment(segment, read);
        *shape = segment == scan->segments.items ? own : cv_shape_merge(*shape, own);
    }
    if (shape->rep != CV_REP_TEXT || !scan->segments.count || run->options.general_only ||
        scan->reads_excerpts || !is_fetched(scan, read) || !codes_pay(scan, read))
        return CV_OK;
    cv_value_ids ids;
    CV_TRY(cv_snapshot_value_ids(scan->plan->snapshot, scan->plan->reads.items[read].table_column,
                                 run->arena, run->options.work, &ids, run->err));
    shape->rep = CV_REP_CODE;
    shape->dictionary = ids.dictionary;
    CV_EACH (segment, scan->segments)
        segment->scan.columns[read].code_map = ids.code_maps[segment->index];
    note_use(scan, scan->reads.columns.items[read], "reads", "as codes of one dictionary");
    return CV_OK;
}

static cv_status make_sets(scan_source *scan) {
    uint64_t rows = scan->reads.rows;
    scan->expected_share = 1;
    CV_EACH (each, scan->conditions) {
        if (each->read == SIZE_MAX || each->ranges.count)
            continue;
        cv_shape shape = scan->shapes[each->read];
        size_t size = cv_domain_size(shape);
        if (!size || size > (shape.rep == CV_REP_CODE ? 2 * rows : rows / 4))
            continue;
        CV_TRY(cv_value_set_of_condition(scan->run, each->expr, each->columns.items[0], shape,
                                         &each->set));
        note_use(scan, each->columns.items[0], "tests", "once for each distinct value");
        /* The few values that pass may be the commonest ones. */
        if (each->set.bits)
            scan->expected_share *= sqrt(cv_value_set_share(&each->set, size));
    }
    return CV_OK;
}

/* None if there is no index to look them up in, or if they are too many or include NULL. */
static cv_value_ranges as_lookups(const scan_source *scan, size_t read,
                                  const cv_wanted_values *wanted) {
    cv_run *run = scan->run;
    size_t column = scan->plan->reads.items[read].table_column;
    cv_value_ranges ranges = {0};
    uint64_t searches = wanted->rows * scan->segments.count;
    if (searches > 2 * scan->segments.count + scan->reads.rows / run->options.batch_rows ||
        !cv_scan_is_stored(column) ||
        !cv_index_find(run->options.indexes, scan->plan->snapshot, column))
        return ranges;
    cv_rep rep = cv_type_rep(scan->reads.columns.items[read]->type);
    for (size_t i = 0; i < wanted->rows; i++) {
        if (!wanted->usable[i])
            continue;
        cv_value value = cv_vector_get(&wanted->values, rep, i);
        if (value.is_null)
            return (cv_value_ranges){0};
        CV_PUSH(run->arena, ranges, (cv_value_range){.low = value, .high = value});
    }
    return ranges;
}

static void restrict_by_set(scan_source *scan, size_t read, const cv_wanted_values *wanted) {
    cv_shape shape = scan->shapes[read];
    size_t size = cv_domain_size(shape);
    size_t bits_per_row = shape.rep == CV_REP_CODE ? 1 : JOIN_SET_BITS_PER_ROW;
    if (size == 0 || size / bits_per_row > scan->reads.rows || wanted->rows / 2 > scan->reads.rows)
        return;
    condition added = {.read = read, .set = cv_value_set_of_wanted(scan->run, wanted, shape)};
    CV_PUSH(scan->run->arena, scan->conditions, added);
    note_use(scan, scan->reads.columns.items[read], "tests",
             "against a bit set of the join's keys");
}

static cv_status restrict_to(cv_stream_source *source, size_t read,
                             const cv_wanted_values *wanted) {
    scan_source *scan = (scan_source *)source;
    cv_value_ranges ranges = as_lookups(scan, read, wanted);
    if (!ranges.count) {
        restrict_by_set(scan, read, wanted);
        return CV_OK;
    }
    cv_rep rep = cv_type_rep(scan->reads.columns.items[read]->type);
    CV_EACH (segment, scan->segments)
        cv_sieve_add_ranges(scan->run->arena, &segment->scan.sieve,
                            segment->scan.columns[read].data, rep, ranges);
    CV_TRY(use_index(scan, read));
    source->rows = scan->reads.max_rows;
    return CV_OK;
}

static bool cut_off(cv_stream_source *source, size_t read, const cv_cutoff *cutoff) {
    scan_source *scan = (scan_source *)source;
    cv_shape shape = scan->shapes[read];
    if (shape.rep != cutoff->shape.rep || shape.dictionary != cutoff->shape.dictionary ||
        !cv_scan_is_stored(scan->plan->reads.items[read].table_column))
        return false;
    CV_EACH (segment, scan->segments) {
        segment->scan.cutoff = cutoff;
        segment->scan.cutoff_read = read;
    }
    return true;
}

static uint32_t keep_segment_codes(cv_stream_source *source, size_t read, uint64_t max_codes,
                                   uint64_t groups_per_code) {
    scan_source *scan = (scan_source *)source;
    /* Table-wide ids are as good where they are few, or not many more. */
    uint32_t ids = scan->shapes[read].dictionary->count, most = 0;
    if (ids * groups_per_code <= SEGMENT_CODES_FROM_BATCHES * scan->run->options.batch_rows)
        return 0;
    max_codes = CV_MIN(max_codes, ids / 2);
    for (int pass = 0; pass < 2; pass++) {
        CV_EACH (segment, scan->segments) {
            cv_segment_scan *own = &segment->scan;
            uint32_t codes = own->columns[read].data->max_code + 1;
            double rows = scan->expected_share * own->sieve.share * (double)rows_to_scan(own);
            /* Each one that takes part costs a pass over an array for the largest. */
            bool pays = codes <= max_codes &&
                        rows >= 2.0 * (double)(CV_MAX(codes, most / 4) * groups_per_code);
            if (pass == 0 && pays)
                most = CV_MAX(most, codes);
            else if (pass == 1 && pays)
                own->own_codes = &own->columns[read];
        }
    }
    return most;
}

static cv_status finish_sieve(void *context, size_t index, cv_worker *worker) {
    const scan_source *scan = context;
    segment_plan *segment = &scan->segments.items[index];
    cv_sieve *sieve = &segment->scan.sieve;
    size_t rows = segment->scan.segment->rows;
    for (size_t i = 0; i < scan->conditions.count && !sieve->rejects_all; i++) {
        const condition *each = &scan->conditions.items[i];
        if (!each->set.bits)
            continue;
        cv_scanned_column column = segment->scan.columns[each->read];
        bool added = column.data && cv_sieve_add_set(worker->arena, sieve, column.data, rows,
                                                     &each->set, column.code_map);
        if (each->expr)
            segment->sieved[i] = added;
    }
    if (!sieve->rejects_all)
        cv_sieve_order(sieve, segment->scan.found ? 0 : rows);
    return CV_OK;
}

static cv_row_condition row_condition(scan_source *scan, const cv_segment_scan *segment,
                                      condition *each) {
    if (!each->by_row.program) {
        cv_stream input = scan->reads;
        input.columns = each->columns;
        input.shapes = cv_stream_shapes(scan->run, &scan->reads, each->columns);
        each->by_row = (cv_row_condition){cv_stream_program(scan->run, &input, each->expr),
                                          cv_stream_places(scan->run, &scan->reads, each->columns),
                                          .read_count = each->columns.count};
    }
    cv_row_condition own = each->by_row;
    if (each->read == SIZE_MAX || segment->found)
        return own;
    const cv_column_data *data = segment->columns[each->read].data;
    /* The program is made for no more rows at once than the scan has. */
    if (data && data->max_code < scan->reads.max_rows)
        own.by_dictionary = cv_dictionary_test_new(scan->run, own.program, scan->shapes[each->read],
                                                   data, segment->segment->rows);
    if (own.by_dictionary && !each->is_noted)
        cv_run_note_choice(scan->run, "strategy",
                           "the scan tests the dictionary of \"%s\" once many rows need that",
                           each->columns.items[0]->name);
    each->is_noted |= own.by_dictionary != NULL;
    return own;
}

static size_t morsel_rows_of(const cv_run *run, const cv_segment_scan *segment) {
    size_t rows = MORSEL_BATCHES * run->options.batch_rows;
    if (segment->own_codes)
        rows =
            CV_MAX(rows, MORSEL_ROWS_PER_SEGMENT_CODE * (size_t)segment->own_codes->data->max_code);
    return cv_pieces(rows, CV_BLOCK_ROWS) * CV_BLOCK_ROWS;
}

static const uint32_t *partitions_on_nodes(const scan_source *scan) {
    if (scan->plan->snapshot->partition_count == 1 || scan->morsels.count <= scan->run->threads ||
        scan->run->options.general_only || cv_numa_node_count() == 1)
        return NULL;
    uint32_t *partitions = CV_RAW_ARRAY(scan->run->arena, uint32_t, scan->morsels.count);
    for (size_t i = 0; i < scan->morsels.count; i++)
        partitions[i] = scan->morsels.items[i].segment->segment->partition;
    return partitions;
}

static cv_status start_scan(cv_stream_source *source, cv_run *run) {
    scan_source *scan = (scan_source *)source;
    uint64_t work = scan->conditions.count ? scan->reads.rows / 32 : 0;
    CV_TRY(cv_run_sized_tasks(run, work, scan->segments.count, finish_sieve, scan));
    uint64_t total_rows = 0;
    CV_EACH (segment, scan->segments) {
        if (segment->scan.sieve.rejects_all)
            continue;
        cv_segment_scan_prefetch(&segment->scan);
        for (size_t i = 0; i < scan->plan->conditions.count; i++)
            if (!segment->sieved[i])
                CV_PUSH(run->arena, segment->scan.conditions,
                        row_condition(scan, &segment->scan, &scan->conditions.items[i]));
        size_t rows = rows_to_scan(&segment->scan),
               morsel_rows = morsel_rows_of(run, &segment->scan);
        for (size_t first = 0; first < rows; first += morsel_rows)
            CV_PUSH(run->arena, scan->morsels,
                    (morsel){&segment->scan, first, CV_MIN(rows, first + morsel_rows),
                             total_rows + first});
        total_rows += rows;
        if (segment->scan.found && cv_rows_are_scattered(segment->scan.found, rows))
            source->rows += rows * WORK_OF_SCATTERED_ROW;
    }
    source->morsels = scan->morsels.count;
    source->partitions = partitions_on_nodes(scan);
    return CV_OK;
}

static cv_status scan_morsel(cv_stream_source *source, cv_worker *worker, size_t index) {
    morsel own = ((scan_source *)source)->morsels.items[index];
    worker->first_row = own.rows_before;
    return cv_segment_scan_rows(own.segment, own.first, own.end, &source->out, worker);
}

cv_status cv_scan_open(cv_run *run, const cv_scan *plan, cv_columns columns, cv_columns keys,
                       cv_stream *out) {
    scan_source *scan = CV_NEW(run->arena, scan_source);
    scan->source = (cv_stream_source){.start = start_scan, .produce = scan_morsel};
    scan->run = run;
    scan->plan = plan;
    scan->keys = keys;
    CV_EACH (read, plan->reads)
        CV_PUSH(run->arena, scan->reads.columns, read->column);
    scan->reads.shapes = scan->shapes = CV_NEW_ARRAY(run->arena, cv_shape, plan->reads.count);
    scan->outputs = cv_stream_places(run, &scan->reads, columns);
    scan->output_count = columns.count;
    scan->text_forms = CV_NEW_ARRAY(run->arena, cv_text_form, columns.count);

    read_conditions(scan);
    const bool *may_hold = scan->needs.may_hold = prune_partitions(scan);
    CV_EACH (read, plan->reads) {
        scan->needs.row_numbers |= read->table_column == CV_SCAN_ROW_ID;
        if (cv_scan_is_stored(read->table_column))
            CV_PUSH(run->arena, scan->needs.columns, read->table_column);
    }
    scan->needs.indexes = run->options.indexes;
    CV_TRY(cv_snapshot_warm_up(plan->snapshot, &scan->needs, run->arena, run->options.work,
                               &scan->excerpts, run->err));
    if (scan->needs.conditions.count && !scan->excerpts)
        CV_TRY(cv_look_ahead(run, plan->snapshot, may_hold, scan->needs.conditions.items[0]));
    for (size_t i = 0; i < plan->snapshot->segment_count; i++)
        if (may_hold[plan->snapshot->segments[i].partition])
            CV_TRY(plan_segment(scan, i));
    CV_EACH (each, scan->conditions)
        if (each->ranges.count)
            CV_TRY(use_index(scan, each->read));
    for (size_t read = 0; read < plan->reads.count; read++)
        CV_TRY(choose_shape(scan, read));
    CV_TRY(make_sets(scan));

    *out = cv_stream_from(run, &scan->source, scan->reads.max_rows);
    out->rows = (uint64_t)ceil(scan->expected_share * (double)scan->reads.rows);
    out->is_counted = scan->conditions.count == 0;
    CV_EACH (segment, scan->segments)
        out->is_counted &= !segment->scan.segment->deleted;
    out->columns = columns;
    out->shapes = cv_stream_shapes(run, &scan->reads, columns);
    bool *is_unread = memset(CV_RAW_ARRAY(run->arena, bool, columns.count), true, columns.count);
    for (size_t i = 0; i < columns.count && !run->options.general_only; i++)
        CV_PUSH(run->arena, out->links,
                (cv_scan_link){columns.items[i], &scan->source, scan->outputs[i], restrict_to,
                               cut_off, &is_unread[i], keep_segment_codes, &scan->text_forms[i]});
    return CV_OK;
}
