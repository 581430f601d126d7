#include "runtime/scan/segment_scan.h"

#include "base/cpu.h"
#include "runtime/keys/ordinal.h"
#include "storage/column/read.h"

/* The listed rows or, without a list, those from `first` on. */
typedef struct row_set {
    const uint32_t *list;
    size_t first, count;
} row_set;

CV_KERNEL static void add_offset(cv_vector out, const uint32_t *restrict codes, uint64_t zero,
                                 size_t rows) {
    int64_t *restrict integers = out.integers;
    uint8_t *restrict nulls = out.nulls;
    if (!nulls) {
        for (size_t i = 0; i < rows; i++)
            integers[i] = (int64_t)(zero + codes[i]);
        return;
    }
    for (size_t i = 0; i < rows; i++) {
        integers[i] = codes[i] ? (int64_t)(zero + codes[i]) : 0;
        nulls[i] = codes[i] == 0;
    }
}

/* A segment that has a whole run of a sorted dictionary's texts needs no lookup. */
CV_KERNEL static uint32_t *value_ids(cv_arena *scratch, uint32_t *codes, size_t rows,
                                     cv_scanned_column column, bool sorted) {
    const uint32_t *map = column.code_map;
    uint32_t first = map[0], last_code = column.data->max_code;
    if (!sorted || map[last_code] - first != last_code)
        return cv_vector_pick(scratch, (cv_vector){CV_REP_CODE, .data = (void *)map}, codes, rows)
            .codes;
    for (size_t i = 0; i < rows; i++)
        codes[i] += first;
    return codes;
}

static cv_vector decode(cv_arena *scratch, cv_scanned_column column, cv_shape shape,
                        uint32_t *codes, size_t rows) {
    const cv_column_data *data = column.data;
    if (column.code_map) {
        return (cv_vector){
            CV_REP_CODE, .codes = value_ids(scratch, codes, rows, column, shape.dictionary->sorted),
            .dictionary = shape.dictionary};
    }
    if (data->encoding == CV_ENCODING_DICTIONARY)
        return cv_segment_texts(scratch, data, codes, rows, CV_TEXTS_CACHED);
    cv_shape held = {.rep = CV_REP_INT, .nullable = data->has_nulls};
    cv_vector out = cv_vector_new(scratch, held, rows);
    add_offset(out, codes, (uint64_t)data->min - data->has_nulls, rows);
    return out;
}

static bool is_in_even_block(const cv_column_data *data, uint32_t row) {
    cv_code_range held = data->blocks[row / CV_BLOCK_ROWS];
    return held.min == held.max;
}

bool cv_rows_are_scattered(const uint32_t *rows, size_t count) {
    enum {
        FAR_ROWS = 256
    };
    return count > 1 && rows[count - 1] - rows[0] > count * FAR_ROWS;
}

/* A row need not be read if its block has only one code. */
static bool looks_clustered(const cv_column_data *data, row_set rows) {
    return cv_rows_are_scattered(rows.list, rows.count) &&
           (is_in_even_block(data, rows.list[0]) ||
            is_in_even_block(data, rows.list[rows.count / 2]));
}

static void pick_clustered(const cv_column_data *data, row_set rows, uint32_t *codes) {
    for (size_t i = 0; i < rows.count; i++)
        if (!is_in_even_block(data, rows.list[i]))
            __builtin_prefetch(data->codes.bytes + (size_t)rows.list[i] * data->codes.bits / 8);
    for (size_t i = 0; i < rows.count; i++)
        codes[i] = is_in_even_block(data, rows.list[i])
                       ? data->blocks[rows.list[i] / CV_BLOCK_ROWS].min
                       : cv_packed_get(data->codes, rows.list[i]);
}

static uint32_t *fetch_codes(const cv_column_data *data, row_set rows, cv_arena *scratch) {
    uint32_t *codes = CV_RAW_ARRAY(scratch, uint32_t, rows.count);
    if (rows.list && looks_clustered(data, rows))
        pick_clustered(data, rows, codes);
    else if (rows.list)
        cv_packed_pick(data->codes, rows.list, rows.count, codes);
    else
        cv_packed_read(data->codes, rows.first, rows.count, codes);
    return codes;
}

/* Whether the statistics of their blocks show that the rows have one code, and which. */
static bool have_one_code(const cv_column_data *data, row_set rows, uint32_t *code) {
    size_t first = rows.list ? rows.list[0] : rows.first;
    size_t last = rows.list ? rows.list[rows.count - 1] : first + rows.count - 1;
    *code = data->blocks[first / CV_BLOCK_ROWS].min;
    for (size_t block = first / CV_BLOCK_ROWS; block <= last / CV_BLOCK_ROWS; block++)
        if (data->blocks[block].min != *code || data->blocks[block].max != *code)
            return false;
    return true;
}

static cv_vector fetch_packed(cv_scanned_column column, cv_shape shape, row_set rows,
                              cv_arena *scratch) {
    const cv_column_data *data = column.data;
    uint32_t code;
    if (rows.count > 1 && have_one_code(data, rows, &code))
        return cv_vector_spread(scratch, decode(scratch, column, shape, &code, 1), rows.count);
    if (rows.list || data->encoding != CV_ENCODING_OFFSET || data->has_nulls)
        return decode(scratch, column, shape, fetch_codes(data, rows, scratch), rows.count);
    cv_vector values = cv_vector_new(scratch, (cv_shape){.rep = CV_REP_INT}, rows.count);
    cv_packed_read_integers(data->codes, rows.first, rows.count, data->min, values.integers);
    return values;
}

static cv_vector fetch(const cv_segment_scan *scan, size_t read, row_set rows, cv_arena *scratch) {
    cv_scanned_column column = scan->columns[read];
    cv_shape shape = scan->shapes[read];
    cv_vector values;
    if (column.is_row_id) {
        values = cv_vector_new(scratch, (cv_shape){.rep = CV_REP_INT}, rows.count);
        for (size_t i = 0; i < rows.count; i++)
            values.integers[i] =
                column.first_row_id + (int64_t)(rows.list ? rows.list[i] : rows.first + i);
    } else if (!column.data) {
        cv_value number = {.integer = scan->segment->partition + 1};
        values = cv_vector_repeat(scratch, CV_REP_INT, &number, rows.count);
    } else if (column.data->encoding == CV_ENCODING_PLAIN) {
        values = rows.list ? cv_vector_pick(scratch, column.data->values, rows.list, rows.count)
                           : cv_vector_from(column.data->values, rows.first);
    } else {
        values = fetch_packed(column, shape, rows, scratch);
    }
    return cv_vector_plain(scratch, values, shape.rep, rows.count);
}

static cv_vector fetch_output(const cv_segment_scan *scan, size_t output, row_set rows,
                              cv_arena *scratch) {
    const cv_scanned_column *column = &scan->columns[scan->outputs[output]];
    if (scan->own_codes && column == scan->own_codes)
        return (cv_vector){CV_REP_CODE, .codes = fetch_codes(column->data, rows, scratch)};
    if (scan->text_forms[output] != CV_TEXTS_CACHED)
        return cv_segment_texts(scratch, column->data, fetch_codes(column->data, rows, scratch),
                                rows.count, scan->text_forms[output]);
    return fetch(scan, scan->outputs[output], rows, scratch);
}

static bool apply_by_dictionary(const cv_segment_scan *scan, cv_row_condition condition,
                                cv_worker *worker, row_set *rows) {
    size_t count = rows->count,
           span = rows->list ? rows->list[count - 1] - rows->list[0] + 1 : count;
    const uint32_t *bits = cv_dictionary_test_bits(condition.by_dictionary, worker, count, span);
    if (!bits)
        return false;
    const uint32_t *codes =
        fetch_codes(scan->columns[*condition.reads].data, *rows, worker->scratch);
    uint32_t *list = CV_RAW_ARRAY(worker->scratch, uint32_t, count);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        list[kept] = rows->list ? rows->list[i] : (uint32_t)(rows->first + i);
        kept += cv_set_has(bits, codes[i]);
    }
    if (kept < count)
        *rows = (row_set){list, 0, kept};
    return true;
}

static void keep_picked(cv_arena *scratch, const uint32_t *picks, size_t count, row_set *rows) {
    uint32_t *list = CV_RAW_ARRAY(scratch, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        list[i] = rows->list ? rows->list[picks[i]] : (uint32_t)rows->first + picks[i];
    *rows = (row_set){list, 0, count};
}

static cv_status apply_condition(const cv_segment_scan *scan, cv_row_condition condition,
                                 cv_worker *worker, row_set *rows) {
    if (condition.by_dictionary && apply_by_dictionary(scan, condition, worker, rows))
        return CV_OK;
    cv_vector *columns = CV_RAW_ARRAY(worker->scratch, cv_vector, condition.read_count);
    for (size_t i = 0; i < condition.read_count; i++)
        columns[i] = fetch(scan, condition.reads[i], *rows, worker->scratch);
    cv_batch batch = {rows->count, columns};
    const uint32_t *picks;
    size_t count;
    CV_TRY(cv_select_rows(worker, (cv_programs){&condition.program, 1, 1}, &batch, &picks, &count));
    if (picks)
        keep_picked(worker->scratch, picks, count, rows);
    return CV_OK;
}

static const uint64_t *ordinals_for(const cv_cutoff *cutoff, cv_arena *scratch, cv_vector values,
                                    size_t rows) {
    return cv_ordinals(scratch, values, rows, cutoff->reversed, cutoff->for_null);
}

static bool is_cut_by_codes(const cv_segment_scan *scan) {
    return scan->columns[scan->cutoff_read].data->encoding != CV_ENCODING_PLAIN;
}

static bool reaches_cutoff(const cv_segment_scan *scan, cv_worker *worker, uint32_t code) {
    cv_shape shape = scan->shapes[scan->cutoff_read];
    cv_vector value = decode(worker->scratch, scan->columns[scan->cutoff_read], shape, &code, 1);
    value = cv_vector_plain(worker->scratch, value, shape.rep, 1);
    return *ordinals_for(scan->cutoff, worker->scratch, value, 1) >=
           scan->cutoff->least[worker->index];
}

/* Codes order as their values do, so those that reach the cutoff lie at one end. */
static cv_code_range codes_from_cutoff(const cv_segment_scan *scan, cv_worker *worker) {
    const cv_column_data *data = scan->columns[scan->cutoff_read].data;
    bool low_end = scan->cutoff->reversed;
    uint64_t first = data->has_nulls, end = (uint64_t)data->max_code + 1;
    while (first < end) {
        uint64_t middle = (first + end) / 2;
        if (reaches_cutoff(scan, worker, (uint32_t)middle) == low_end)
            first = middle + 1;
        else
            end = middle;
    }
    bool keeps_null = data->has_nulls && reaches_cutoff(scan, worker, 0);
    if (low_end ? first == data->has_nulls : first > data->max_code)
        return (cv_code_range){keeps_null ? 0 : 1, 0};
    cv_code_range codes = low_end ? (cv_code_range){data->has_nulls, (uint32_t)(first - 1)}
                                  : (cv_code_range){(uint32_t)first, data->max_code};
    return (cv_code_range){keeps_null ? 0 : codes.min, codes.max};
}

static void apply_cutoff(const cv_segment_scan *scan, cv_worker *worker, row_set *rows) {
    cv_arena *scratch = worker->scratch;
    cv_vector values = fetch(scan, scan->cutoff_read, *rows, scratch);
    uint32_t *picks = CV_RAW_ARRAY(scratch, uint32_t, rows->count);
    size_t count = cv_ordinals_from(ordinals_for(scan->cutoff, scratch, values, rows->count),
                                    rows->count, scan->cutoff->least[worker->index], picks);
    if (count < rows->count)
        keep_picked(scratch, picks, count, rows);
}

enum {
    LIST_ROWS = 2 * CV_BLOCK_ROWS + CV_PACKED_SPARE_ROWS
};

/* Rows wait in two lists until there are enough to work on, so that a selective scan still gives
 * full batches, and has many of its scattered reads under way at once. */
typedef struct scanning {
    const cv_segment_scan *scan;
    const cv_stage *out;
    cv_worker *worker;
    size_t candidate_count, passed_count;
    uint32_t candidates[LIST_ROWS]; /* Have passed the first test. */
    uint32_t passed[LIST_ROWS + CV_BLOCK_ROWS];
} scanning;

/* So few rows would wait for memory once for each column. */
static void prefetch_outputs(const cv_segment_scan *scan, row_set rows) {
    enum {
        FEW_ROWS = 8
    };
    for (size_t i = 0; rows.list && rows.count <= FEW_ROWS && i < scan->output_count; i++) {
        const cv_column_data *data = scan->columns[scan->outputs[i]].data;
        for (size_t row = 0; data && data->encoding != CV_ENCODING_PLAIN && row < rows.count; row++)
            __builtin_prefetch(data->codes.bytes + (size_t)rows.list[row] * data->codes.bits / 8);
    }
}

void cv_segment_scan_prefetch(const cv_segment_scan *scan) {
    for (size_t i = 0; scan->found_count > 1 && i < scan->output_count; i++) {
        const cv_column_data *data = scan->columns[scan->outputs[i]].data;
        if (!data || data->encoding == CV_ENCODING_PLAIN)
            continue;
        __builtin_prefetch(&data->blocks[scan->found[0] / CV_BLOCK_ROWS]);
        __builtin_prefetch(&data->blocks[scan->found[scan->found_count / 2] / CV_BLOCK_ROWS]);
    }
}

static cv_status emit(const scanning *state, row_set rows) {
    const cv_segment_scan *scan = state->scan;
    cv_worker *worker = state->worker;
    if (scan->cutoff && !is_cut_by_codes(scan))
        apply_cutoff(scan, worker, &rows);
    prefetch_outputs(scan, rows);
    for (size_t i = 0; i < scan->conditions.count && rows.count; i++)
        CV_TRY(apply_condition(scan, scan->conditions.items[i], worker, &rows));
    if (rows.count) {
        cv_vector *columns = CV_RAW_ARRAY(worker->scratch, cv_vector, scan->output_count);
        for (size_t i = 0; i < scan->output_count; i++)
            columns[i] = fetch_output(scan, i, rows, worker->scratch);
        CV_TRY(cv_push(state->out, worker, &(cv_batch){rows.count, columns}));
    }
    cv_arena_reset(worker->scratch);
    return CV_OK;
}

static size_t drop_deleted(const uint64_t *deleted, uint32_t *rows, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t row = rows[kept] = rows[i];
        kept += !cv_bit_is_set(deleted, row);
    }
    return kept;
}

static cv_status sieve_candidates(scanning *state, bool emit_all) {
    const cv_sieve *sieve = &state->scan->sieve;
    size_t count = state->candidate_count;
    for (size_t i = state->scan->found ? 0 : 1; i < sieve->row_tests && count; i++) {
        const cv_sieve_test *test = &sieve->tests.items[i];
        count = cv_packed_keep(test->data->codes, state->candidates, count, &test->codes);
    }
    if (state->scan->segment->deleted)
        count = drop_deleted(state->scan->segment->deleted, state->candidates, count);
    memcpy(state->passed + state->passed_count, state->candidates, count * sizeof(uint32_t));
    state->passed_count += count;
    state->candidate_count = 0;

    size_t batch_rows = state->worker->run->options.batch_rows, sent = 0;
    while (state->passed_count - sent >= (emit_all ? 1 : batch_rows) && !state->worker->satisfied) {
        size_t rows = CV_MIN(state->passed_count - sent, batch_rows);
        CV_TRY(emit(state, (row_set){state->passed + sent, 0, rows}));
        sent += rows;
    }
    state->passed_count -= sent;
    if (sent)
        memmove(state->passed, state->passed + sent, state->passed_count * sizeof(uint32_t));
    return CV_OK;
}

static cv_block_verdict judge_block(const cv_segment_scan *scan, size_t first, size_t rows) {
    cv_block_verdict verdict = CV_ALL_ROWS_PASS;
    for (size_t i = 0; i < scan->sieve.tests.count; i++) {
        cv_block_verdict own = cv_sieve_verdict(&scan->sieve.tests.items[i], first / CV_BLOCK_ROWS);
        if (own == CV_NO_ROW_PASSES)
            return own;
        if (i < scan->sieve.row_tests)
            verdict = CV_MIN(verdict, own);
    }
    const uint64_t *deleted = scan->segment->deleted;
    for (size_t row = first; deleted && row < first + rows; row += 64)
        if (deleted[row / 64])
            return CV_SOME_MAY_PASS;
    return verdict;
}

static void add_candidates(scanning *state, size_t first, size_t rows) {
    const cv_sieve *sieve = &state->scan->sieve;
    uint32_t *end = state->candidates + state->candidate_count;
    if (state->scan->found)
        memcpy(end, state->scan->found + first, rows * sizeof *end);
    else if (sieve->row_tests)
        rows = cv_packed_find(sieve->tests.items->data->codes, first, rows,
                              &sieve->tests.items->codes, end);
    else
        for (size_t i = 0; i < rows; i++)
            end[i] = (uint32_t)(first + i);
    state->candidate_count += rows;
}

cv_status cv_segment_scan_rows(const cv_segment_scan *scan, size_t first, size_t end,
                               const cv_stage *out, cv_worker *worker) {
    cv_segment_scan narrowed;
    if (scan->cutoff && is_cut_by_codes(scan)) {
        cv_code_range codes = codes_from_cutoff(scan, worker);
        if (codes.min > codes.max)
            return CV_OK;
        narrowed = *scan;
        narrowed.sieve = cv_sieve_narrowed(worker->arena, &scan->sieve,
                                           scan->columns[scan->cutoff_read].data, codes);
        scan = &narrowed;
    }
    scanning state; /* Its lists are too large to clear. */
    state.scan = scan;
    state.out = out;
    state.worker = worker;
    state.candidate_count = state.passed_count = 0;
    worker->segment_ids = scan->own_codes ? scan->own_codes->code_map : NULL;
    for (; first < end && !worker->satisfied; first += CV_BLOCK_ROWS) {
        size_t rows = CV_MIN(end - first, (size_t)CV_BLOCK_ROWS);
        cv_block_verdict verdict = scan->found ? CV_SOME_MAY_PASS : judge_block(scan, first, rows);
        if (verdict == CV_ALL_ROWS_PASS && rows <= worker->run->options.batch_rows) {
            CV_TRY(sieve_candidates(&state, true));
            CV_TRY(emit(&state, (row_set){NULL, first, rows}));
        } else if (verdict != CV_NO_ROW_PASSES) {
            add_candidates(&state, first, rows);
            if (state.candidate_count >= CV_BLOCK_ROWS)
                CV_TRY(sieve_candidates(&state, false));
        }
    }
    return worker->satisfied ? CV_OK : sieve_candidates(&state, true);
}
