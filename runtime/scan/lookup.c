#include "runtime/scan/lookup.h"

#include "base/cpu.h"
#include "storage/column/read.h"
#include "storage/inverted.h"

#include <stdlib.h>

/* Beyond one row in so many a scan is faster. Rows of several codes must also be sorted. */
enum {
    ONE_CODE_SHARE = 128,
    SEVERAL_CODES_SHARE = 256,
    PREFETCHED_ROWS = 256,
    ROWS_PER_LINE = 20,
    SEARCHES_IN_STEP = 16,
    CACHED_DICTIONARY_TEXTS = 1024,
};

enum {
    MOST_AWAITED_ROWS = 1 << 17, /* Larger indexes are built in the background. */
    FEW_BLOCKS = 2,
    NEAR_ROWS = 16,
};

typedef struct lookup {
    cv_segment_scan *scan;
    const cv_sieve_test *test;
    const cv_inverted *index;
    uint32_t blocks[FEW_BLOCKS]; /* Without one: those that may hold the rows, if they are few. */
    size_t block_count;
} lookup;

/* The first code from `code` on that passes, or one above `high`. The sets of ranges have no
 * offset.
 */
static uint64_t next_code(const cv_code_test *codes, uint64_t code) {
    while (codes->set && code <= codes->high) {
        uint32_t bits = codes->set[code / 32] >> code % 32;
        if (bits)
            return code + (uint64_t)__builtin_ctz(bits);
        code = (code | 31) + 1;
    }
    return code;
}

/* Supposes that codes are equally common. */
static bool looks_selective(const cv_sieve_test *test) {
    uint64_t most = ((uint64_t)test->data->max_code + 1) / SEVERAL_CODES_SHARE, count = 0;
    if (!test->codes.set)
        return test->codes.high - test->codes.low <= most;
    for (uint64_t code = test->codes.low; code <= test->codes.high && count <= most; count++)
        code = next_code(&test->codes, code + 1);
    return count <= most;
}

static const cv_sieve_test *selective_test(const cv_segment_scan *scan, size_t read) {
    const cv_column_data *data = scan->columns[read].data;
    bool is_excerpt = !scan->segment->segment;
    if (scan->found || is_excerpt || !data || !cv_inverted_suits(data, scan->segment->rows))
        return NULL;
    CV_EACH (test, scan->sieve.tests)
        if (test->data == data && looks_selective(test))
            return test;
    return NULL;
}

/* Counts the rows of the buckets that hold passing codes, and lists them if there is room. */
static size_t read_buckets(lookup own, uint32_t *rows) {
    const cv_code_test *codes = &own.test->codes;
    unsigned shift = own.index->shift;
    size_t count = 0;
    for (uint64_t code = next_code(codes, codes->low); code <= codes->high;) {
        uint64_t after = ((codes->set ? code : codes->high) >> shift) + 1;
        size_t first = cv_packed_get(own.index->starts, code >> shift);
        size_t end = cv_packed_get(own.index->starts, after);
        for (size_t i = first; rows && i < end; i++)
            rows[count + i - first] = cv_packed_get(own.index->rows, i);
        count += end - first;
        code = next_code(codes, after << shift);
    }
    return count;
}

static int compare_rows(const void *a, const void *b) {
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static bool find_rows(cv_arena *arena, lookup own) {
    bool is_one_code = own.test->codes.low == own.test->codes.high;
    size_t count = read_buckets(own, NULL);
    if (count > own.scan->segment->rows / (is_one_code ? ONE_CODE_SHARE : SEVERAL_CODES_SHARE))
        return false;
    uint32_t *rows = CV_RAW_ARRAY(arena, uint32_t, count);
    read_buckets(own, rows);
    if (!is_one_code)
        qsort(rows, count, sizeof *rows, compare_rows);
    own.scan->found = rows;
    own.scan->found_count = count;
    return true;
}

typedef CV_LIST(lookup) lookups;

CV_KERNEL static size_t count_overlaps(const cv_code_range *blocks, size_t count, uint32_t low,
                                       uint32_t high) {
    uint32_t overlaps = 0;
    for (size_t i = 0; i < count; i++)
        overlaps += (blocks[i].min <= high) & (blocks[i].max >= low);
    return overlaps;
}

/* As in a column that is sorted. The blocks' bounds then do an index's work. */
static bool lies_in_few_blocks(lookup *own) {
    enum {
        STEP_BLOCKS = 32
    };
    const cv_code_range *blocks = own->test->data->blocks;
    const uint32_t low = own->test->codes.low, high = own->test->codes.high;
    size_t count = 0, end = cv_pieces(own->scan->segment->rows, CV_BLOCK_ROWS);
    for (size_t first = 0; first < end; first += STEP_BLOCKS) {
        size_t left =
            count_overlaps(blocks + first, CV_MIN(end - first, (size_t)STEP_BLOCKS), low, high);
        if (count + left > FEW_BLOCKS)
            return false;
        for (size_t i = first; left; i++)
            if (blocks[i].min <= high && blocks[i].max >= low) {
                own->blocks[count++] = (uint32_t)i;
                left--;
            }
    }
    own->block_count = count;
    return true;
}

/* A primary key's value has one visible row at most. In keys that ascend evenly, the block's bounds
 * tell where, and the rest of the block need not come from memory. */
static bool guess_key_row(cv_arena *arena, lookup own) {
    const cv_code_test *codes = &own.test->codes;
    if (own.block_count != 1 || codes->low != codes->high)
        return false;
    const cv_visible_segment *segment = own.scan->segment;
    cv_code_range block = own.test->data->blocks[own.blocks[0]];
    size_t first = (size_t)own.blocks[0] * CV_BLOCK_ROWS;
    first += (codes->low - block.min) * CV_MIN(segment->rows - first, (size_t)CV_BLOCK_ROWS) /
             ((uint64_t)block.max - block.min + 1) / NEAR_ROWS * NEAR_ROWS;
    uint32_t rows[NEAR_ROWS + CV_PACKED_SPARE_ROWS];
    if (!cv_packed_find(own.test->data->codes, first,
                        CV_MIN(segment->rows - first, (size_t)NEAR_ROWS), codes, rows) ||
        (segment->deleted && cv_bit_is_set(segment->deleted, *rows)))
        return false;
    own.scan->found = cv_copy_bytes(arena, rows, sizeof *rows);
    own.scan->found_count = 1;
    return true;
}

/* The scan then knows how few its rows are, and wakes no other thread for them. */
static bool find_in_blocks(cv_arena *arena, lookup own) {
    uint32_t rows[FEW_BLOCKS * CV_BLOCK_ROWS + CV_PACKED_SPARE_ROWS];
    size_t count = 0;
    for (size_t i = 0; i < own.block_count; i++) {
        size_t first = (size_t)own.blocks[i] * CV_BLOCK_ROWS;
        count += cv_packed_find(own.test->data->codes, first,
                                CV_MIN(own.scan->segment->rows - first, (size_t)CV_BLOCK_ROWS),
                                &own.test->codes, rows + count);
    }
    if (!own.block_count)
        return false;
    own.scan->found = cv_copy_bytes(arena, rows, count * sizeof *rows);
    own.scan->found_count = count;
    return true;
}

static void prefetch_entry(cv_packed packed, size_t place) {
    __builtin_prefetch(packed.bytes + place * packed.bits / 8);
}

static size_t first_bucket(const lookup *own) {
    return own->test->codes.low >> own->index->shift;
}

static void prefetch_buckets(lookups wanted) {
    CV_EACH (each, wanted)
        if (each->index)
            prefetch_entry(each->index->starts, first_bucket(each));
    CV_EACH (each, wanted) {
        if (!each->index)
            continue;
        size_t first = cv_packed_get(each->index->starts, first_bucket(each));
        size_t end = cv_packed_get(each->index->starts, first_bucket(each) + 1);
        for (size_t i = first; i < CV_MIN(end, first + PREFETCHED_ROWS); i += ROWS_PER_LINE)
            prefetch_entry(each->index->rows, i);
    }
}

static cv_status open_indexes(cv_run *run, const cv_snapshot *snapshot, size_t column,
                              lookups wanted) {
    cv_warmer *warmer = run->options.indexes.warmer;
    CV_LIST(size_t) missing = {0};
    size_t awaited_rows = 0;
    CV_EACH (each, wanted) {
        const cv_visible_segment *segment = each->scan->segment;
        each->index = cv_inverted_find(segment->segment, column, run->arena);
        if (each->index || lies_in_few_blocks(each))
            continue;
        if (warmer && awaited_rows + segment->rows > MOST_AWAITED_ROWS &&
            !cv_warmer_lags(warmer, segment->segment, column)) {
            cv_warmer_ask(warmer, segment->segment, column, true);
            continue;
        }
        awaited_rows += segment->rows;
        CV_PUSH(run->arena, missing, (size_t)(segment - snapshot->segments));
    }
    if (!missing.count)
        return CV_OK;
    cv_status status = cv_inverted_build(snapshot, column, missing.items, missing.count, run->arena,
                                         run->options.work, run->err);
    CV_EACH (each, wanted)
        if (!each->index)
            each->index = cv_inverted_find(each->scan->segment->segment, column, run->arena);
    return status == CV_E_OUT_OF_MEMORY ? CV_OK : status; /* A scan needs no memory. */
}

cv_status cv_look_up(cv_run *run, const cv_scan *plan, size_t read, cv_segment_scans scans) {
    size_t column = plan->reads.items[read].table_column;
    lookups wanted = {0};
    CV_EACH (scan, scans) {
        const cv_sieve_test *test = selective_test(*scan, read);
        if (test)
            CV_PUSH(run->arena, wanted, (lookup){.scan = *scan, .test = test});
    }
    const char *name =
        wanted.count ? cv_index_find(run->options.indexes, plan->snapshot, column) : NULL;
    if (!name)
        return CV_OK;
    CV_TRY(open_indexes(run, plan->snapshot, column, wanted));
    prefetch_buckets(wanted);
    cv_column_indexes key = plan->snapshot->schema->primary_key;
    bool is_key = key.count == 1 && key.items[0] == column;
    size_t segments = 0, rows = 0;
    CV_EACH (each, wanted) {
        if (each->index ? find_rows(run->arena, *each)
                        : (is_key && guess_key_row(run->arena, *each)) ||
                              find_in_blocks(run->arena, *each)) {
            /* Only buckets of several codes bring rows that may fail the test. */
            if (!each->index || !each->index->shift)
                cv_sieve_remove(&each->scan->sieve, each->test);
            segments++;
            rows += each->scan->found_count;
        }
    }
    if (segments)
        cv_run_note_choice(run, "strategy",
                           "index \"%s\" finds %zu rows of table \"%s\" in %zu segments", name,
                           rows, plan->snapshot->schema->name, segments);
    return CV_OK;
}

typedef struct search {
    const cv_column_data *data;
    uint32_t low, high;
} search;

static uint32_t middle_of(const search *own) {
    return own->low + (own->high - own->low) / 2;
}

static void search_in_step(search *searches, size_t count, cv_text text) {
    while (count) {
        for (size_t i = 0; i < count; i++)
            __builtin_prefetch(
                cv_column_data_text(searches[i].data, middle_of(&searches[i])).bytes);
        for (size_t i = count; i-- > 0;) {
            search *own = &searches[i];
            uint32_t middle = middle_of(own);
            if (cv_text_compare(cv_column_data_text(own->data, middle), text) < 0)
                own->low = middle + 1;
            else
                own->high = middle;
            __builtin_prefetch(own->data->text_starts + middle_of(own));
            if (own->low == own->high)
                *own = searches[--count];
        }
    }
}

cv_status cv_look_ahead(cv_run *run, const cv_snapshot *snapshot, const bool *may_hold,
                        cv_column_ranges condition) {
    cv_type type = snapshot->schema->columns.items[condition.column].type;
    if (cv_type_rep(type) != CV_REP_TEXT || condition.ranges->low.is_null ||
        snapshot->segment_count < 2)
        return CV_OK;
    search searches[SEARCHES_IN_STEP];
    size_t count = 0;
    for (size_t i = 0; i < snapshot->segment_count; i++) {
        const cv_column_data *data;
        if (!may_hold[snapshot->segments[i].partition])
            continue;
        CV_TRY(cv_snapshot_column(snapshot, i, condition.column, run->arena, &data, run->err));
        if (data->max_code < CACHED_DICTIONARY_TEXTS)
            break;
        searches[count++] = (search){data, data->has_nulls, data->max_code + 1};
        if (count == SEARCHES_IN_STEP) {
            search_in_step(searches, count, condition.ranges->low.text);
            count = 0;
        }
    }
    search_in_step(searches, count, condition.ranges->low.text);
    return CV_OK;
}
