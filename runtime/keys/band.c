#include "runtime/keys/band.h"

#include "runtime/keys/ordinal.h"

#include <stdlib.h>

/* Ordinals of a bound's operand */

static size_t common_size(cv_text a, cv_text b) {
    size_t size = 0;
    while (size < a.size && size < b.size && a.bytes[size] == b.bytes[size])
        size++;
    return size;
}

cv_text cv_band_common_start(cv_vector gathered, size_t rows) {
    cv_text start = {0};
    bool is_first = true;
    for (size_t row = 1; row < rows && (is_first || start.size); row++) {
        cv_value value = cv_vector_get(&gathered, CV_REP_TEXT, row);
        if (value.is_null)
            continue;
        start = is_first ? value.text : (cv_text){start.bytes, common_size(start, value.text)};
        is_first = false;
    }
    return start;
}

/* A text that starts otherwise is below all that have the start, or above them. */
static cv_text after_start(cv_text text, cv_text start) {
    if (common_size(text, start) == start.size)
        return (cv_text){text.bytes + start.size, text.size - start.size};
    return (cv_text){"\xff\xff\xff\xff\xff\xff\xff\xff", cv_text_compare(text, start) < 0 ? 0 : 8};
}

typedef struct ordering {
    cv_band_operand operand;
    cv_text common_start;
    bool reversed;
    uint64_t loosest; /* The ordinal that meets every other. */
    const cv_vector *columns;
    cv_arena *scratch;
} ordering;

/* The codes of two dictionaries do not compare, but their texts do. */
static cv_vector comparable(const ordering *order, cv_vector values, size_t rows) {
    if (values.rep == CV_REP_CODE)
        values = cv_vector_plain(order->scratch, values, CV_REP_TEXT, rows);
    if (!order->common_start.size)
        return values;
    cv_text *rests = CV_RAW_ARRAY(order->scratch, cv_text, rows);
    for (size_t i = 0; i < rows; i++)
        rests[i] = values.nulls && values.nulls[i]
                       ? (cv_text){0}
                       : after_start(values.texts[i], order->common_start);
    values.texts = rests;
    return values;
}

/* Finds the rows that fail by halving. */
static void fill_picked(const ordering *order, const uint32_t *picks, size_t rows,
                        uint64_t *ordinals) {
    cv_vector values;
    cv_error ignored;
    if (cv_program_run(order->operand.program, order->columns, picks, rows, order->scratch, &values,
                       &ignored) == CV_OK) {
        uint64_t for_null = order->operand.null_passes ? order->loosest : ~order->loosest;
        memcpy(ordinals,
               cv_ordinals(order->scratch, comparable(order, values, rows), rows, order->reversed,
                           for_null),
               rows * sizeof *ordinals);
    } else if (rows == 1) {
        *ordinals = order->loosest;
    } else {
        fill_picked(order, picks, rows / 2, ordinals);
        fill_picked(order, picks + rows / 2, rows - rows / 2, ordinals + rows / 2);
    }
}

static void fill_ordinals(const ordering *order, size_t first, size_t rows, uint64_t *ordinals) {
    uint32_t *picks = CV_RAW_ARRAY(order->scratch, uint32_t, rows);
    for (size_t i = 0; i < rows; i++)
        picks[i] = (uint32_t)(first + i);
    fill_picked(order, picks, rows, ordinals + first);
}

/* The second bound is turned round, so that its gathered value is the high one. */
static ordering ordering_of(const cv_band *band, size_t which, bool is_probing,
                            const cv_vector *columns, cv_arena *scratch) {
    const cv_band_bound *bound = &band->bounds[which];
    return (ordering){is_probing ? bound->probing : bound->gathered,
                      bound->common_start,
                      .reversed = bound->reversed != which,
                      .loosest = is_probing != which ? UINT64_MAX : 0,
                      columns,
                      scratch};
}

/* Building */

static uint64_t *gathered_ordinals(cv_arena *arena, const cv_band *band, size_t which,
                                   const cv_vector *gathered, size_t rows) {
    uint64_t *ordinals = CV_RAW_ARRAY(arena, uint64_t, rows);
    ordering order = ordering_of(band, which, false, gathered, cv_arena_new_child(arena));
    for (size_t first = 1; first < rows; first += CV_BATCH_ROWS) {
        fill_ordinals(&order, first, CV_MIN(rows - first, (size_t)CV_BATCH_ROWS), ordinals);
        cv_arena_reset(order.scratch);
    }
    cv_arena_free(order.scratch);
    return ordinals;
}

static int compare_entries(const void *left, const void *right) {
    const cv_band_entry *a = left, *b = right;
    return a->low != b->low ? (a->low > b->low) - (a->low < b->low)
                            : (a->row < b->row) - (a->row > b->row);
}

/* Moves the entries with the least `low` to the front, and counts them. */
static uint32_t pick_least(cv_band_entry *entries, uint32_t count) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        cv_band_entry entry = entries[i];
        if (kept && entry.low > entries[0].low)
            continue;
        kept = kept && entry.low < entries[0].low ? 0 : kept;
        entries[i] = entries[kept];
        entries[kept++] = entry;
    }
    return kept;
}

static void add_highs(cv_arena *arena, cv_band *band, const uint64_t *by_row, uint32_t count) {
    cv_band_high *highs = band->highs = CV_RAW_ARRAY(arena, cv_band_high, count);
    for (uint32_t at = 0; at < count; at++) {
        uint32_t row = band->entries[at].row;
        cv_band_high high = {by_row[row], by_row[row], by_row[row]};
        if (at > band->firsts[row])
            high.up_to_here = CV_MAX(high.own, highs[at - 1].up_to_here);
        for (uint32_t size = 1; at & size; size *= 2)
            high.of_run = CV_MAX(high.of_run, highs[at - size].of_run);
        highs[at] = high;
    }
}

void cv_band_build(cv_arena *arena, cv_band *band, const cv_join_table *table,
                   const cv_vector *gathered) {
    size_t rows = table->rows;
    uint64_t *lows = gathered_ordinals(arena, band, 0, gathered, rows);
    cv_band_entry *entries = band->entries = CV_RAW_ARRAY(arena, cv_band_entry, rows);
    band->firsts = CV_NEW_ARRAY(arena, uint32_t, rows);
    band->ends = CV_NEW_ARRAY(arena, uint32_t, rows);
    uint32_t end = 0;
    for (size_t bucket = 0; bucket < table->bucket_count; bucket++) {
        uint32_t first = end;
        for (uint32_t row = table->heads[bucket]; row; row = table->next[row])
            entries[end++] = (cv_band_entry){lows[row], row};
        uint32_t kept = band->wants_least ? pick_least(entries + first, end - first) : end - first;
        if (kept > 1 && !band->wants_least)
            qsort(entries + first, end - first, sizeof *entries, compare_entries);
        for (uint32_t at = first; at < end; at++) {
            band->firsts[entries[at].row] = first;
            band->ends[entries[at].row] = first + kept;
        }
    }
    cv_alloc_release(arena, lows, rows * sizeof *lows);
    if (band->bound_count == 2)
        add_highs(arena, band, gathered_ordinals(arena, band, 1, gathered, rows), end);
}

/* Probing */

cv_band_probe cv_band_probe_of(const cv_band *band, cv_arena *scratch, const cv_batch *batch) {
    uint64_t *limits[2] = {0};
    for (size_t which = 0; which < band->bound_count; which++) {
        ordering order = ordering_of(band, which, true, batch->columns, scratch);
        limits[which] = CV_RAW_ARRAY(scratch, uint64_t, batch->rows);
        fill_ordinals(&order, 0, batch->rows, limits[which]);
    }
    return (cv_band_probe){limits[0], limits[1]};
}

cv_band_cursor cv_band_find(const cv_band *band, const cv_band_probe *probe, size_t index,
                            uint32_t row) {
    const cv_band_entry *entries = band->entries;
    uint64_t low_limit = probe->low_limits[index];
    uint32_t first = band->firsts[row], at = first, count = band->ends[row] - first;
    for (; count > 1; count -= count / 2)
        at += entries[at + count / 2].low <= low_limit ? count / 2 : 0;
    return (cv_band_cursor){first, at + (count && entries[at].low <= low_limit),
                            probe->high_limits ? probe->high_limits[index] : 0};
}
