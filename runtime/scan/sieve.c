#include "runtime/scan/sieve.h"

enum {
    MAX_OWN_SET_BITS = 1 << 24,
    SAMPLE_RUNS = 16,
    SAMPLE_RUN_ROWS = 64,
    SAMPLE_ROWS = SAMPLE_RUNS * SAMPLE_RUN_ROWS,
    SAMPLED_FROM_ROWS = 8 * SAMPLE_ROWS,
    MAX_ORDERED_TESTS = 16,
};

static void add_range(cv_arena *arena, cv_sieve *sieve, const cv_column_data *data,
                      cv_code_range range, bool optional) {
    if (range.min == 0 && range.max >= data->max_code)
        return;
    CV_EACH (test, sieve->tests) {
        if (test->data != data || test->codes.set || test->optional != optional)
            continue;
        test->codes.low = CV_MAX(test->codes.low, range.min);
        test->codes.high = CV_MIN(test->codes.high, range.max);
        sieve->rejects_all |= test->codes.low > test->codes.high;
        return;
    }
    CV_PUSH(arena, sieve->tests,
            (cv_sieve_test){data, {.low = range.min, .high = range.max}, optional});
}

/* A range is much the cheaper test, so it stands in for a set without gaps, or goes before one. */
static void add_set(cv_arena *arena, cv_sieve *sieve, cv_sieve_test test, bool has_gaps) {
    cv_code_range bounds = {test.codes.low, test.codes.high};
    if (bounds.min > bounds.max) {
        sieve->rejects_all = true;
        return;
    }
    add_range(arena, sieve, test.data, bounds, test.optional || has_gaps);
    if (has_gaps)
        CV_PUSH(arena, sieve->tests, test);
}

/* Of a set with a bit for each code. Returns how many bits are set. */
static size_t add_own_set(cv_arena *arena, cv_sieve *sieve, const cv_column_data *data,
                          const uint32_t *set, bool optional) {
    cv_code_test codes = {.low = UINT32_MAX, .set = set};
    size_t members = 0;
    for (uint32_t word = 0; word <= data->max_code / 32; word++) {
        if (!set[word])
            continue;
        if (!members)
            codes.low = word * 32 + (uint32_t)__builtin_ctz(set[word]);
        codes.high = word * 32 + 31 - (uint32_t)__builtin_clz(set[word]);
        members += (size_t)__builtin_popcount(set[word]);
    }
    add_set(arena, sieve, (cv_sieve_test){data, codes, optional},
            members <= codes.high - codes.low);
    return members;
}

static void set_bits(uint32_t *set, cv_code_range range) {
    for (uint32_t word = range.min / 32; word <= range.max / 32; word++) {
        uint32_t from = word == range.min / 32 ? range.min % 32 : 0;
        uint32_t to = word == range.max / 32 ? range.max % 32 : 31;
        set[word] |= (UINT32_MAX << from) & (UINT32_MAX >> (31 - to));
    }
}

bool cv_sieve_add_ranges(cv_arena *arena, cv_sieve *sieve, const cv_column_data *data, cv_rep rep,
                         cv_value_ranges ranges) {
    bool plain = data->encoding == CV_ENCODING_PLAIN;
    cv_code_range codes = {0}, hull = {UINT32_MAX, 0};
    size_t overlapping = 0;
    CV_EACH (range, ranges) {
        if (plain ? !cv_range_may_overlap(range, rep, data)
                  : !cv_range_codes(range, rep, data, &codes))
            continue;
        overlapping++;
        hull = (cv_code_range){CV_MIN(hull.min, codes.min), CV_MAX(hull.max, codes.max)};
    }
    sieve->rejects_all |= overlapping == 0;
    if (overlapping == 0 || plain)
        return overlapping == 0;

    size_t members = (size_t)hull.max - hull.min + 1;
    bool exact = overlapping == 1 || data->max_code < MAX_OWN_SET_BITS;
    if (overlapping > 1 && exact) {
        uint32_t *set = CV_NEW_ARRAY(arena, uint32_t, data->max_code / 32 + 1);
        CV_EACH (range, ranges)
            if (cv_range_codes(range, rep, data, &codes))
                set_bits(set, codes);
        members = add_own_set(arena, sieve, data, set, false);
    } else {
        add_range(arena, sieve, data, hull, !exact);
    }
    sieve->share *= (double)members / ((double)data->max_code + 1);
    return exact;
}

static bool has_gaps(const cv_code_test *codes) {
    for (uint32_t code = codes->low; code <= codes->high; code++)
        if (!cv_set_has(codes->set, code + codes->set_offset))
            return true;
    return false;
}

/* The map is read as packed codes, so that the scans' own kernel tests its ids. */
static void mark_mapped_members(const uint32_t *code_map, size_t count, const uint32_t *ids,
                                uint32_t *codes) {
    const cv_packed map = {(const uint8_t *)code_map, 32};
    for (size_t first = 0; first < count; first += CV_BLOCK_ROWS) {
        uint32_t members[CV_BLOCK_ROWS + CV_PACKED_SPARE_ROWS];
        size_t found = cv_packed_find(map, first, CV_MIN(count - first, (size_t)CV_BLOCK_ROWS),
                                      &(cv_code_test){.set = ids}, members);
        uint32_t word = 0;
        for (size_t i = 0; i < found; i++) {
            word = i && members[i] / 32 == members[i - 1] / 32 ? word : 0;
            codes[members[i] / 32] = word |= UINT32_C(1) << members[i] % 32;
        }
    }
}

bool cv_sieve_add_set(cv_arena *arena, cv_sieve *sieve, const cv_column_data *data, size_t rows,
                      const cv_value_set *set, const uint32_t *code_map) {
    if (data->encoding == CV_ENCODING_PLAIN)
        return false;
    /* From the code of a number to its index in the domain. */
    uint32_t offset = (uint32_t)((uint64_t)data->min - (uint64_t)set->min) + !data->has_nulls;
    if (!code_map && !data->has_nulls) {
        int64_t low = CV_MAX((int64_t)set->first - offset, 0);
        int64_t high = CV_MIN((int64_t)set->last - offset, (int64_t)data->max_code);
        cv_code_test codes = {(uint32_t)low, (uint32_t)high, set->bits, offset};
        if (low > high)
            sieve->rejects_all = true;
        else
            add_set(arena, sieve, (cv_sieve_test){data, codes, set->optional}, has_gaps(&codes));
        return true;
    }
    if (data->max_code / 2 > rows)
        return false;
    uint32_t *own = CV_NEW_ARRAY(arena, uint32_t, data->max_code / 32 + 1);
    if (code_map)
        mark_mapped_members(code_map, (size_t)data->max_code + 1, set->bits, own);
    else
        for (uint32_t code = 0, last = data->max_code; code <= last; code++)
            own[code / 32] |= cv_set_has(set->bits, code ? code + offset : 0) << code % 32;
    add_own_set(arena, sieve, data, own, set->optional);
    return true;
}

void cv_sieve_remove(cv_sieve *sieve, const cv_sieve_test *test) {
    sieve->tests.items[test - sieve->tests.items] = sieve->tests.items[--sieve->tests.count];
}

typedef struct sample {
    uint32_t rows[SAMPLE_ROWS + CV_PACKED_SPARE_ROWS];
    size_t count;
} sample;

static sample sift(sample rows, const cv_sieve_test *test) {
    rows.count = cv_packed_keep(test->data->codes, rows.rows, rows.count, &test->codes);
    return rows;
}

static double cost_of(const cv_sieve_test *test) {
    return test->codes.set ? 4 + test->data->codes.bits / 16.0 : 1;
}

/* An optional range must reject more than a set, as it saves only the test of that set. */
static bool is_worthwhile(const cv_sieve_test *test, double share) {
    return !test->optional || share < (test->codes.set ? 0.85 : 0.6);
}

void cv_sieve_order(cv_sieve *sieve, size_t rows) {
    cv_sieve_test *tests = sieve->tests.items;
    size_t count = sieve->row_tests = sieve->tests.count;
    if (rows < SAMPLED_FROM_ROWS || count > MAX_ORDERED_TESTS || (count == 1 && !tests->optional))
        return;
    sample left = {.count = SAMPLE_ROWS};
    for (size_t i = 0; i < SAMPLE_ROWS; i++)
        left.rows[i] = (uint32_t)(rows / SAMPLE_RUNS * (i / SAMPLE_RUN_ROWS) + i % SAMPLE_RUN_ROWS);

    /* Each test is judged on the rows that the chosen ones leave. As those grow few, its share of
     * the round before counts for more. */
    double shares[MAX_ORDERED_TESTS] = {0};
    for (size_t chosen = 0; chosen < count; chosen++) {
        size_t best = count;
        double best_gain = -1, prior_rows = chosen ? 4 : 0;
        for (size_t i = chosen; i < count; i++) {
            shares[i] = ((double)sift(left, &tests[i]).count + prior_rows * shares[i]) /
                        ((double)left.count + prior_rows);
            double gain = (1 - shares[i]) / cost_of(&tests[i]);
            if (gain > best_gain && is_worthwhile(&tests[i], shares[i])) {
                best = i;
                best_gain = gain;
            }
        }
        if (best == count) {
            sieve->row_tests = chosen;
            return;
        }
        cv_sieve_test winner = tests[best];
        tests[best] = tests[chosen];
        shares[best] = shares[chosen];
        tests[chosen] = winner;
        left = sift(left, &winner);
    }
}

cv_sieve cv_sieve_narrowed(cv_arena *arena, const cv_sieve *sieve, const cv_column_data *data,
                           cv_code_range range) {
    cv_sieve narrowed = {0};
    add_range(arena, &narrowed, data, range, true);
    narrowed.row_tests = narrowed.tests.count + sieve->row_tests;
    CV_EACH (test, sieve->tests)
        CV_PUSH(arena, narrowed.tests, *test);
    return narrowed;
}
