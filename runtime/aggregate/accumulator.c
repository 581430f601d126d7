#include "runtime/aggregate/accumulator.h"

#include "base/cpu.h"
#include "base/value/decfloat.h"
#include "base/value/real.h"
#include "runtime/flow/segment_texts.h"
#include "runtime/keys/ordinal.h"
#include "runtime/order/spread.h"

#include <math.h>

enum {
    FEW_GROUPS = 512, /* Up to here, a batch is reduced on the stack first. */
    SUM_LANES = 32,   /* Several registers, so that no addition waits for the one before. */
    ABREAST = 4       /* So many neighbouring sums of a group are updated as one vector. */
};

size_t cv_accumulator_words(cv_accumulator_kind kind) {
    if (kind == CV_SPREAD_INTEGERS || kind == CV_SPREAD_DOUBLES)
        return (kind == CV_SPREAD_DOUBLES ? sizeof(cv_real_spread) : sizeof(cv_integer_spread)) / 8;
    if (kind == CV_SUM_192 || kind == CV_SUM_DECFLOAT || kind == CV_BEST_VALUE)
        return 3;
    return kind == CV_SUM_128 ? 2 : 1;
}

CV_INLINE uint64_t *state_of(cv_states states, size_t row) {
    if (states.uncached)
        __builtin_prefetch(states.base + states.groups[row + CV_STATES_AHEAD] * states.stride, 1);
    return states.groups ? states.base + states.groups[row] * states.stride : states.base;
}

CV_INLINE cv_uint128 load_128(const uint64_t *words) {
    return (cv_uint128)words[1] << 64 | words[0];
}

/* Returns the carry. */
CV_INLINE bool add_128(uint64_t *state, cv_uint128 value) {
    cv_uint128 sum = load_128(state) + value;
    state[0] = (uint64_t)sum;
    state[1] = (uint64_t)(sum >> 64);
    return sum < value;
}

CV_INLINE void add_flagged(uint64_t *state, uint64_t value, uint64_t present) {
    *state = (*state + 2 * value) | present;
}

CV_INLINE void add_double(uint64_t *state, double value) {
    double sum;
    memcpy(&sum, state, sizeof sum);
    sum += value;
    memcpy(state, &sum, sizeof sum);
}

static void add_decfloat(uint64_t *state, cv_decfloat value) {
    cv_decfloat sum = {{state[0], state[1]}};
    if (load_128(state) == 0)
        sum = value;
    else if (!cv_decfloat_add(sum, value, &sum))
        state[2] = 1;
    if (!state[2])
        memcpy(state, &sum, sizeof sum);
}

/* An empty state takes the other's origin. */
#define ADD_SPREAD(form, state, ...)                                                               \
    do {                                                                                           \
        form *spread = (form *)(state), other = __VA_ARGS__;                                       \
        if (!spread->count)                                                                        \
            spread->origin = other.origin;                                                         \
        form##_merge(spread, &other);                                                              \
        spread->count += other.count;                                                              \
    } while (0)

CV_INLINE bool is_better(const cv_accumulator *accumulator, const uint64_t *state,
                         const cv_value *value) {
    if (!state[2])
        return true;
    cv_value best = {.wide = (cv_int128)load_128(state)};
    int order = accumulator->rep == CV_REP_TEXT ? cv_text_compare(value->text, best.text)
                                                : cv_value_compare(accumulator->rep, value, &best);
    return accumulator->least ? order < 0 : order > 0;
}

static void set_best(uint64_t *state, const cv_value *value) {
    memcpy(state, value, 16);
    state[2] = 1;
}

CV_KERNEL static uint64_t total_of(const uint64_t *restrict words, size_t rows) {
    uint64_t sums[SUM_LANES] = {0};
    size_t whole = rows - rows % SUM_LANES;
    for (size_t i = 0; i < whole; i += SUM_LANES)
        for (size_t lane = 0; lane < SUM_LANES; lane++)
            sums[lane] += words[i + lane];
    uint64_t sum = 0;
    for (size_t i = whole; i < rows; i++)
        sum += words[i];
    for (size_t lane = 0; lane < SUM_LANES; lane++)
        sum += sums[lane];
    return sum;
}

static void sum_words(cv_states to, const uint64_t *restrict words, size_t rows) {
    if (!to.groups) {
        *to.base += total_of(words, rows);
    } else if (to.stride == 1 && !to.uncached) {
        CV_UNROLL
        for (size_t i = 0; i < rows; i++)
            to.base[to.groups[i]] += words[i];
    } else {
        CV_UNROLL
        for (size_t i = 0; i < rows; i++)
            *state_of(to, i) += words[i];
    }
}

static void sum_flagged(cv_states to, cv_vector column, size_t rows) {
    const uint64_t *restrict words = column.data;
    const uint8_t *restrict nulls = column.nulls;
    if (!to.groups) {
        add_flagged(to.base, total_of(words, rows), !nulls || memchr(nulls, 0, rows));
    } else if (nulls) {
        CV_UNROLL
        for (size_t i = 0; i < rows; i++)
            add_flagged(state_of(to, i), words[i], nulls[i] ^ 1U);
    } else if (to.stride == 1 && !to.uncached) {
        CV_UNROLL
        for (size_t i = 0; i < rows; i++)
            add_flagged(to.base + to.groups[i], words[i], 1);
    } else {
        CV_UNROLL
        for (size_t i = 0; i < rows; i++)
            add_flagged(state_of(to, i), words[i], 1);
    }
}

/* As add_flagged(), on a run of rows that is turned first, so that a row's values lie together. */
CV_KERNEL static void sum_abreast(cv_states to, const cv_vector *columns, size_t rows) {
    enum {
        RUN_ROWS = 128
    };
    typedef uint64_t sums __attribute__((vector_size(ABREAST * sizeof(uint64_t))));
    uint64_t flagged[RUN_ROWS][ABREAST];
    for (size_t first = 0; first < rows; first += RUN_ROWS) {
        size_t count = CV_MIN(rows - first, (size_t)RUN_ROWS);
        for (size_t i = 0; i < count; i++)
            for (size_t lane = 0; lane < ABREAST; lane++)
                flagged[i][lane] = 2 * (uint64_t)columns[lane].integers[first + i] +
                                   (columns[lane].nulls[first + i] ^ 1U);
        CV_UNROLL
        for (size_t i = 0; i < count; i++) {
            uint64_t *state = to.base + to.groups[first + i] * to.stride;
            sums held, added;
            memcpy(&held, state, sizeof held);
            memcpy(&added, flagged[i], sizeof added);
            held = (held & ~(added & 1)) + added;
            memcpy(state, &held, sizeof held);
        }
    }
}

/* False unless the accumulators begin with enough sums of values with NULLs, as restricted
 * measures are. */
static bool try_sum_abreast(const cv_accumulator *accumulators, size_t count, cv_states to,
                            const cv_batch *batch) {
    if (count < ABREAST || !to.groups || to.uncached)
        return false;
    cv_vector columns[ABREAST];
    for (size_t i = 0; i < ABREAST; i++) {
        if (accumulators[i].kind != CV_SUM_63 || accumulators[i].word != accumulators->word + i)
            return false;
        columns[i] = batch->columns[accumulators[i].inputs[0]];
        if (!columns[i].nulls)
            return false;
    }
    to.base += accumulators->word;
    sum_abreast(to, columns, batch->rows);
    return true;
}

CV_KERNEL static uint32_t last_group(cv_states to, size_t rows) {
    uint32_t last = 0;
    for (size_t i = 0; to.groups && i < rows; i++)
        last = CV_MAX(last, to.groups[i]);
    return last;
}

/* False unless the groups are few, and the digits so short that a batch's sum fits 63 bits. */
CV_KERNEL static bool sum_short_digits(cv_states to, int64_t *digits, int exponent, size_t rows) {
    uint32_t last = last_group(to, rows);
    if (last >= FEW_GROUPS || rows > CV_BATCH_ROWS || !cv_integers_fit_doubles(digits, rows))
        return false;
    uint64_t sums[FEW_GROUPS];
    memset(sums, 0, (last + 1) * sizeof *sums);
    sum_flagged((cv_states){sums, 1, to.groups, false}, (cv_vector){CV_REP_INT, .integers = digits},
                rows);
    for (size_t group = 0; group <= last; group++)
        if (sums[group])
            add_decfloat(to.base + group * to.stride,
                         cv_decfloat_from_fixed((int64_t)sums[group] >> 1, -exponent));
    return true;
}

/* Adds up a run of rows in a small table by group, and makes one floating addition for each. */
static void sum_decfloats(cv_states to, cv_vector column, size_t rows, cv_arena *scratch) {
    enum {
        SLOTS = 256
    };
    int64_t *digits = CV_RAW_ARRAY(scratch, int64_t, rows);
    int exponent;
    if (!cv_decfloats_to_digits(column.decfloats, rows, digits, &exponent)) {
        for (size_t i = 0; i < rows; i++)
            if (!cv_vector_is_null(&column, i))
                add_decfloat(state_of(to, i), column.decfloats[i]);
        return;
    }
    if (sum_short_digits(to, digits, exponent, rows))
        return;
    struct {
        cv_int128 sum;
        uint64_t *state;
    } slots[SLOTS] = {0}, *slot;
    for (size_t i = 0; i < rows; i++) {
        uint64_t *state = state_of(to, i);
        slot = &slots[to.groups ? to.groups[i] % SLOTS : 0];
        if (slot->state != state) {
            if (slot->state)
                add_decfloat(slot->state, cv_decfloat_from_fixed(slot->sum, -exponent));
            slot->state = state;
            slot->sum = 0;
        }
        slot->sum += digits[i];
    }
    for (slot = slots; slot < slots + SLOTS; slot++)
        if (slot->state)
            add_decfloat(slot->state, cv_decfloat_from_fixed(slot->sum, -exponent));
}

CV_INLINE void spread_values(cv_states to, cv_vector column, size_t rows, bool reals) {
    for (size_t i = 0; i < rows; i++) {
        uint64_t *state = state_of(to, i);
        if (column.nulls && column.nulls[i])
            continue;
        if (reals)
            ADD_SPREAD(cv_real_spread, state, {1, .origin = column.reals[i]});
        else
            ADD_SPREAD(cv_integer_spread, state, {1, .origin = column.integers[i]});
    }
}

static void sum_wides(cv_states to, const cv_int128 *wides, size_t rows) {
    if (to.groups) {
        for (size_t i = 0; i < rows; i++) {
            uint64_t *state = state_of(to, i);
            state[2] += (uint64_t)add_128(state, (cv_uint128)wides[i]) - (wides[i] < 0);
        }
        return;
    }
    cv_uint128 lows = 0;
    cv_int128 highs = 0;
    for (size_t i = 0; i < rows; i++) {
        lows += (uint64_t)wides[i];
        highs += wides[i] >> 64;
    }
    to.base[2] += add_128(to.base, lows);
    add_128(to.base + 1, (cv_uint128)highs);
}

static void sum_long_integers(cv_states to, const int64_t *integers, size_t rows) {
    cv_int128 sum = 0;
    for (size_t i = 0; i < rows; i++)
        if (to.groups)
            add_128(state_of(to, i), (cv_uint128)integers[i]);
        else
            sum += integers[i];
    if (!to.groups)
        add_128(to.base, (cv_uint128)sum);
}

static void count_rows(cv_states to, size_t rows) {
    if (!to.groups) {
        *to.base += rows;
        return;
    }
    CV_UNROLL
    for (size_t i = 0; i < rows; i++)
        ++*state_of(to, i);
}

CV_KERNEL static void keep_greatest(cv_states to, const uint64_t *restrict words, size_t rows) {
    if (to.groups) {
        for (size_t i = 0; i < rows; i++) {
            uint64_t *state = state_of(to, i);
            *state = CV_MAX(*state, words[i]);
        }
        return;
    }
    uint64_t greatest = *to.base;
    for (size_t i = 0; i < rows; i++)
        greatest = CV_MAX(greatest, words[i]);
    *to.base = greatest;
}

static void sum_doubles(cv_states to, const double *reals, size_t rows) {
    if (to.groups) {
        for (size_t i = 0; i < rows; i++)
            add_double(state_of(to, i), reals[i]);
        return;
    }
    double sum = 0;
    for (size_t i = 0; i < rows; i++)
        sum += reals[i];
    add_double(to.base, sum);
}

CV_KERNEL static void mark_present(uint64_t *restrict present, cv_vector column, bool first,
                                   size_t rows) {
    uint64_t kept = !first;
    if (column.rep == CV_REP_CODE)
        for (size_t i = 0; i < rows; i++)
            present[i] = (kept ? present[i] : 0) | (column.codes[i] != 0);
    else if (column.nulls)
        for (size_t i = 0; i < rows; i++)
            present[i] = (kept ? present[i] : 0) | (column.nulls[i] ^ 1U);
    else
        for (size_t i = 0; i < rows; i++)
            present[i] = 1;
}

static void count_values(const cv_accumulator *accumulator, cv_states to, const cv_batch *batch,
                         cv_arena *scratch) {
    uint64_t *present = CV_RAW_ARRAY(scratch, uint64_t, batch->rows);
    for (size_t i = 0; i < accumulator->input_count; i++)
        mark_present(present, batch->columns[accumulator->inputs[i]], i == 0, batch->rows);
    sum_words(to, present, batch->rows);
}

/* Overwrites the last best text if it can, or sorted input would be copied whole. The third word is
 * one more than the bytes that the state owns. */
static void copy_best_text(cv_arena *arena, uint64_t *state, cv_value value) {
    cv_value best = {.wide = (cv_int128)load_128(state)};
    char *bytes = (char *)best.text.bytes;
    uint64_t room = state[2] ? state[2] - 1 : 0;
    if (!room || room < value.text.size) {
        room = CV_MAX(2 * room, (uint64_t)value.text.size + 1);
        bytes = cv_alloc_raw(arena, room, 1);
    }
    if (value.text.size)
        memcpy(bytes, value.text.bytes, value.text.size);
    value.text.bytes = bytes;
    set_best(state, &value);
    state[2] = room + 1;
}

static void keep_best_wides(bool least, cv_states to, cv_vector column, size_t rows) {
    for (size_t i = 0; i < rows; i++) {
        uint64_t *state = state_of(to, i);
        cv_int128 best = (cv_int128)load_128(state), value = column.wides[i];
        if ((!state[2] || (least ? value < best : value > best)) &&
            !(column.nulls && column.nulls[i]))
            set_best(state, &(cv_value){.wide = value});
    }
}

static void keep_best_values(const cv_accumulator *accumulator, cv_states to, cv_vector column,
                             size_t rows, cv_worker *worker) {
    bool copies = column.rep == CV_REP_TEXT;
    column = cv_vector_plain(worker->scratch, column, accumulator->rep, rows);
    for (size_t i = 0; i < rows; i++) {
        cv_value value = {.wide = 0};
        memcpy(&value, &column.wides[i], 16);
        if (cv_vector_is_null(&column, i) || !is_better(accumulator, state_of(to, i), &value))
            continue;
        if (copies)
            copy_best_text(worker->arena, state_of(to, i), value);
        else
            set_best(state_of(to, i), &value);
    }
}

/* With few groups, only each one's best text of the batch is read. */
static void keep_best_wrapped(const cv_accumulator *accumulator, cv_states to, cv_vector column,
                              size_t rows, cv_worker *worker) {
    uint32_t last = last_group(to, rows), groups[FEW_GROUPS], winners[FEW_GROUPS];
    if (last < FEW_GROUPS) {
        /* Negating reverses the codes' order, and leaves NULL the least. */
        uint32_t sign = accumulator->least ? UINT32_MAX : 1;
        memset(winners, 0, (last + 1) * sizeof *winners);
        for (size_t i = 0; i < rows; i++) {
            uint32_t group = to.groups ? to.groups[i] : 0;
            winners[group] = CV_MAX(winners[group], column.codes[i] * sign);
        }
        rows = 0;
        for (uint32_t group = 0; group <= last; group++) {
            groups[rows] = group;
            winners[rows] = winners[group] * sign;
            rows += winners[rows] != 0;
        }
        column.codes = winners;
        to = (cv_states){to.base, to.stride, groups, false};
    }
    column = cv_segment_texts_unwrap(worker->scratch, column, rows);
    keep_best_values(accumulator, to, column, rows, worker);
}

/* A NULL row holds zero, so sums need not look for one. */
static void accumulate(const cv_accumulator *accumulator, cv_states to, const cv_batch *batch,
                       cv_worker *worker) {
    to.base += accumulator->word;
    size_t rows = batch->rows;
    const cv_vector column =
        accumulator->input_count ? batch->columns[accumulator->inputs[0]] : (cv_vector){0};
    switch (accumulator->kind) {
    case CV_COUNT_ROWS:
        count_rows(to, rows);
        break;
    case CV_COUNT_VALUES:
        count_values(accumulator, to, batch, worker->scratch);
        break;
    case CV_SUM_64:
        sum_words(to, column.data, rows);
        break;
    case CV_SUM_63:
        sum_flagged(to, column, rows);
        break;
    case CV_SUM_128:
        sum_long_integers(to, column.integers, rows);
        break;
    case CV_SUM_192:
        sum_wides(to, column.wides, rows);
        break;
    case CV_SUM_DOUBLE:
        sum_doubles(to, column.reals, rows);
        break;
    case CV_SUM_DECFLOAT:
        sum_decfloats(to, column, rows, worker->scratch);
        break;
    case CV_BEST_WORD:
        keep_greatest(to, cv_ordinals(worker->scratch, column, rows, accumulator->least, 0), rows);
        break;
    case CV_BEST_VALUE:
        if (accumulator->rep == CV_REP_WIDE)
            keep_best_wides(accumulator->least, to, column, rows);
        else if (accumulator->is_wrapped)
            keep_best_wrapped(accumulator, to, column, rows, worker);
        else
            keep_best_values(accumulator, to, column, rows, worker);
        break;
    case CV_SPREAD_INTEGERS:
        spread_values(to, column, rows, false);
        break;
    case CV_SPREAD_DOUBLES:
        spread_values(to, column, rows, true);
        break;
    }
}

void cv_accumulate(const cv_accumulator *accumulators, size_t count, cv_states to,
                   const cv_batch *batch, cv_worker *worker) {
    for (size_t i = 0; i < count;) {
        if (try_sum_abreast(accumulators + i, count - i, to, batch))
            i += ABREAST;
        else
            accumulate(&accumulators[i++], to, batch, worker);
        to.uncached = false;
    }
}

CV_INLINE void merge_state(const cv_accumulator *accumulator, uint64_t *to, const uint64_t *from) {
    cv_value value = {.wide = 0};
    switch (accumulator->kind) {
    case CV_COUNT_ROWS:
    case CV_COUNT_VALUES:
    case CV_SUM_64:
        *to += *from;
        break;
    case CV_SUM_63:
        add_flagged(to, *from >> 1, *from & 1);
        break;
    case CV_SUM_128:
        add_128(to, load_128(from));
        break;
    case CV_SUM_192:
        to[2] += from[2] + add_128(to, load_128(from));
        break;
    case CV_SUM_DOUBLE:
        memcpy(&value.real, from, sizeof value.real);
        add_double(to, value.real);
        break;
    case CV_SUM_DECFLOAT:
        to[2] |= from[2];
        if (load_128(from))
            add_decfloat(to, (cv_decfloat){{from[0], from[1]}});
        break;
    case CV_BEST_WORD:
        *to = CV_MAX(*to, *from);
        break;
    case CV_BEST_VALUE:
        memcpy(&value, from, 16);
        if (from[2] && is_better(accumulator, to, &value))
            set_best(to, &value);
        break;
    case CV_SPREAD_INTEGERS:
        if (*from)
            ADD_SPREAD(cv_integer_spread, to, *(const cv_integer_spread *)from);
        break;
    case CV_SPREAD_DOUBLES:
        if (*from)
            ADD_SPREAD(cv_real_spread, to, *(const cv_real_spread *)from);
        break;
    }
}

/* Without groups, row i goes to state i. */
CV_INLINE void merge_states(cv_accumulator own, cv_states to, const uint64_t *from,
                            size_t from_stride, size_t rows) {
    if (to.groups)
        for (size_t i = 0; i < rows; i++)
            merge_state(&own, state_of(to, i) + own.word, from + i * from_stride + own.word);
    else
        for (size_t i = 0; i < rows; i++)
            merge_state(&own, to.base + i * to.stride + own.word,
                        from + i * from_stride + own.word);
}

void cv_states_merge(const cv_state_layout *layout, cv_states to, const uint64_t *from,
                     size_t from_stride, size_t rows) {
    for (size_t i = 0; i < layout->count; i++, to.uncached = false) {
        const cv_accumulator *own = &layout->accumulators[i];
        if (own->kind == CV_SUM_63)
            merge_states((cv_accumulator){CV_SUM_63, .word = own->word}, to, from, from_stride,
                         rows);
        else if (own->kind <= CV_SUM_64)
            merge_states((cv_accumulator){CV_SUM_64, .word = own->word}, to, from, from_stride,
                         rows);
        else
            merge_states(*own, to, from, from_stride, rows);
    }
}

void cv_states_merge_in_line(const cv_state_layout *layout, uint64_t *to, const uint64_t *from,
                             size_t rows) {
    cv_states_merge(layout, (cv_states){.base = to, .stride = layout->words}, from, layout->words,
                    rows);
}

bool cv_accumulator_value(const cv_accumulator *accumulator, const uint64_t *state,
                          cv_value *value) {
    state += accumulator->word;
    *value = (cv_value){.wide = 0};
    switch (accumulator->kind) {
    case CV_COUNT_ROWS:
    case CV_COUNT_VALUES:
    case CV_SUM_64:
        value->wide = (int64_t)*state;
        return true;
    case CV_SUM_63:
        value->wide = (int64_t)*state >> 1;
        return true;
    case CV_SUM_DOUBLE:
        memcpy(&value->real, state, sizeof value->real);
        return isfinite(value->real);
    case CV_BEST_WORD:
        *value = cv_ordinal_value(accumulator->rep, accumulator->least ? ~*state : *state);
        return true;
    case CV_SUM_128:
    case CV_BEST_VALUE:
        memcpy(value, state, 16);
        return true;
    case CV_SUM_192:
        memcpy(value, state, 16);
        return (int64_t)state[2] == -(int64_t)(value->wide < 0);
    case CV_SUM_DECFLOAT:
        memcpy(value, state, 16);
        return !state[2];
    case CV_SPREAD_INTEGERS:
    case CV_SPREAD_DOUBLES:
        break;
    }
    return false;
}
