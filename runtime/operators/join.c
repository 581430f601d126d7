#include "runtime/operators/join.h"

#include "base/domain.h"
#include "base/interner.h"
#include "expr/walk.h"
#include "runtime/flow/collect.h"
#include "runtime/operators/join_bounds.h"
#include "runtime/operators/join_probe.h"

#include <inttypes.h>

enum {
    /* Gathered texts get a dictionary of their own if each is passed on about this often. */
    RECODE_FROM_USES = 4,
    /* A join's keys are worth passing to another join if they are at most one in so many. */
    FEW_KEYS_OF = 4,
};

typedef struct joining {
    cv_run *run;
    const cv_plan *plan;
    cv_stream *left;
    cv_columns left_keys, right_keys, tested, gathered;
    CV_LIST(bool) null_matches;
    cv_exprs conditions;
    cv_relation right;
} joining;

static bool take_as_key(joining *join, const cv_expr *condition) {
    const cv_column *key[2];
    if (!cv_join_key(join->plan, condition, key))
        return false;
    CV_PUSH(join->run->arena, join->left_keys, key[0]);
    CV_PUSH(join->run->arena, join->right_keys, key[1]);
    CV_PUSH(join->run->arena, join->null_matches, condition->comparison == CV_SAME);
    return true;
}

/* Where an earlier join has left few values of a key, the right rows with others are not read. */
static cv_status restrict_right(const joining *join, cv_stream *right) {
    if (cv_join_pads_side(join->plan->join.kind, 0) || join->run->options.general_only)
        return CV_OK;
    for (size_t i = 0; i < join->null_matches.count; i++)
        CV_EACH (known, join->left->narrowed)
            if (known->column == join->left_keys.items[i] && !join->null_matches.items[i] &&
                known->values->rows * FEW_KEYS_OF <= right->rows)
                CV_TRY(cv_stream_restrict(right, join->right_keys.items[i], known->values));
    return CV_OK;
}

static cv_status gather_right(joining *join, cv_columns columns, cv_stream *right) {
    cv_arena *arena = join->run->arena;
    CV_EACH (condition, join->plan->join.conditions) {
        if (take_as_key(join, *condition))
            continue;
        CV_PUSH(arena, join->conditions, *condition);
        cv_expr_columns(arena, *condition, &join->tested);
    }
    const cv_columns needed[] = {join->right_keys, join->tested, columns};
    for (size_t i = 0; i < CV_COUNT_OF(needed); i++)
        CV_EACH (column, needed[i])
            if (cv_columns_find(right->columns, *column) != SIZE_MAX)
                cv_columns_add(arena, &join->gathered, *column);
    CV_TRY(restrict_right(join, right));
    return cv_collect(join->run, right, join->gathered, (cv_collect_options){.null_row = true},
                      &join->right);
}

static cv_status build_table(const joining *join, cv_join_table *table) {
    cv_run *run = join->run;
    size_t count = join->left_keys.count;
    const cv_shape *shapes = cv_stream_shapes(run, join->left, join->left_keys);
    cv_key_pair *keys = CV_RAW_ARRAY(run->arena, cv_key_pair, count);
    for (size_t i = 0; i < count; i++) {
        size_t place = cv_columns_find(join->gathered, join->right_keys.items[i]);
        keys[i] = (cv_key_pair){shapes[i], join->right.vectors[place], join->null_matches.items[i]};
    }
    bool any_suffices = !cv_join_passes_side(join->plan->join.kind, 1) && !join->conditions.count;
    CV_TRY(cv_join_table_build(run, keys, count, join->right.rows, join->left->rows, any_suffices,
                               table));
    cv_run_note_choice(run, "strategy", "joins through %s of %zu rows",
                       count == 0                        ? "a nested loop"
                       : table->direct || table->leading ? "a lookup array"
                                                         : "a hash table",
                       join->right.rows - 1);
    return CV_OK;
}

/* Numbers only the texts that survived the right side's filters, in their old order. Then a
 * grouping by several dimensions fits a small array. */
static void renumber_codes(cv_arena *arena, cv_vector *values, size_t rows) {
    const cv_dictionary *old = values->dictionary;
    uint32_t *codes = CV_NEW_ARRAY(arena, uint32_t, old->count), count = 0;
    codes[0] = 1;
    for (size_t i = 0; i < rows; i++)
        codes[values->codes[i]] = 1;
    cv_text *texts = CV_RAW_ARRAY(arena, cv_text, CV_MIN(rows, old->count));
    for (uint32_t code = 0; code < old->count; code++)
        if (codes[code]) {
            texts[count] = old->texts[code];
            codes[code] = count++;
        }
    if (count == old->count)
        return;
    cv_dictionary narrowed = {texts, count, .sorted = old->sorted};
    cv_vector table = {CV_REP_CODE, .codes = codes,
                       .dictionary = cv_copy_bytes(arena, &narrowed, sizeof narrowed)};
    *values = cv_vector_pick(arena, table, values->codes, rows);
}

static void recode_texts(const joining *join, const char *name, cv_vector *values,
                         cv_shape *shape) {
    cv_arena *arena = join->run->arena;
    size_t rows = join->right.rows;
    uint64_t affordable = join->left->rows / RECODE_FROM_USES;
    if (join->run->options.general_only || rows > affordable ||
        (values->rep != CV_REP_CODE && values->rep != CV_REP_TEXT))
        return;
    if (values->rep == CV_REP_CODE && values->dictionary->count <= affordable) {
        renumber_codes(arena, values, rows);
    } else {
        cv_interner own = {.arena = arena};
        uint32_t *codes = CV_RAW_ARRAY(arena, uint32_t, rows);
        cv_interner_add_rows(&own, *values, rows, codes);
        *values =
            (cv_vector){CV_REP_CODE, .codes = codes, .dictionary = cv_interner_dictionary(&own)};
    }
    shape->rep = values->rep;
    shape->dictionary = values->dictionary;
    cv_run_note_choice(join->run, "strategy", "the join numbers the texts of \"%s\" anew", name);
}

/* With `padded`, the columns of a side may be NULL for want of a partner. */
static cv_join_columns locate_columns(const joining *join, cv_columns columns, bool padded) {
    cv_arena *arena = join->run->arena;
    cv_join_columns located = {CV_NEW_ARRAY(arena, cv_join_column, columns.count),
                               CV_RAW_ARRAY(arena, cv_shape, columns.count), columns.count};
    for (size_t i = 0; i < columns.count; i++) {
        cv_join_column *column = &located.items[i];
        cv_shape *shape = &located.shapes[i];
        size_t right_place = cv_columns_find(join->gathered, columns.items[i]);
        if (columns.items[i] == join->plan->join.mark) {
            column->side = CV_FROM_MARK;
            *shape = (cv_shape){CV_REP_INT, false, .min = 0, .max = 1};
        } else if (right_place != SIZE_MAX) {
            *column = (cv_join_column){CV_FROM_RIGHT, .values = join->right.vectors[right_place]};
            *shape = join->right.shapes[right_place];
            recode_texts(join, columns.items[i]->name, &column->values, shape);
            shape->nullable |= padded && cv_join_pads_side(join->plan->join.kind, 1);
            if (!shape->nullable)
                column->values.nulls = NULL;
        } else {
            column->place = cv_columns_find(join->left->columns, columns.items[i]);
            *shape = join->left->shapes[column->place];
            shape->nullable |= padded && cv_join_pads_side(join->plan->join.kind, 0);
        }
    }
    return located;
}

static void build_band(const joining *join, cv_join_probe *probe) {
    cv_band *band = &probe->band;
    cv_join_find_bounds(join->run, join->conditions, join->left, join->gathered, &join->right,
                        &probe->table, band);
    if (!band->bound_count)
        return;
    band->wants_least = join->conditions.count == 1 && band->bound_count == 1 &&
                        probe->table.direct && !cv_join_passes_side(probe->kind, 1);
    cv_band_build(join->run->arena, band, &probe->table, join->right.vectors);
    cv_run_note_choice(
        join->run, "strategy", "%s",
        band->wants_least ? "tests only the rows that best meet the join's inequality"
                          : "searches sorted rows for those that can meet the join's inequalities");
}

/* Tells the scans below the left rows which keys have a partner, and notes that for later joins. */
static cv_status restrict_left(const joining *join, const cv_join_table *table) {
    cv_join_kind kind = join->plan->join.kind;
    cv_stream *left = join->left;
    if (kind != CV_JOIN_INNER && kind != CV_JOIN_SEMI && kind != CV_JOIN_RIGHT)
        return CV_OK;
    left->is_counted = false;
    if (table->longest_chain == 0)
        left->sources.count = 0;
    for (size_t i = 0; i < join->left_keys.count && table->longest_chain; i++) {
        const cv_column *key = join->left_keys.items[i];
        CV_TRY(cv_stream_restrict(left, key, &table->wanted[i]));
        size_t domain = cv_domain_size(left->shapes[cv_columns_find(left->columns, key)]);
        if (table->rows * FEW_KEYS_OF <= domain && !join->run->spills)
            CV_PUSH(join->run->arena, left->narrowed, (cv_narrowed){key, &table->wanted[i]});
    }
    return CV_OK;
}

/* A morsel is the least that a worker takes, and that a reader of streamed rows must wait for. */
static cv_status limit_morsels(const joining *join, const cv_join_probe *probe) {
    enum {
        LIMITED_FROM_CHAIN = 64,
        SURELY_HELD_VALUES = 1 << 24,
        LIKELY_HELD_VALUES = 1 << 20,
    };
    cv_run *run = join->run;
    cv_stream *left = join->left;
    size_t columns = CV_MAX(left->columns.count, 1U);
    bool is_small = left->rows <= LIKELY_HELD_VALUES / columns ||
                    left->max_rows <= SURELY_HELD_VALUES / columns;
    if (probe->table.mean_chain < LIMITED_FROM_CHAIN || probe->kind > CV_JOIN_FULL || !is_small ||
        probe->band.bound_count == 2 || run->spills || run->options.general_only)
        return CV_OK;
    cv_run_note_choice(run, "strategy",
                       "joins a few rows at a time, as each has about %" PRIu64 " partners",
                       probe->table.mean_chain);
    return cv_stream_slow_down(run, left, probe->table.mean_chain);
}

static void count_rows(const joining *join, const cv_join_table *table) {
    cv_stream *stream = join->left;
    cv_join_kind kind = join->plan->join.kind;
    if (kind <= CV_JOIN_FULL) {
        stream->max_rows = cv_rows_times(stream->max_rows, CV_MAX(table->longest_chain, 1U));
        if (join->left_keys.count == 0)
            stream->rows = cv_rows_times(stream->rows, CV_MAX(table->longest_chain, 1U));
        else if (table->direct && table->longest_chain > 1)
            stream->rows = CV_MAX(stream->rows, table->rows);
    }
    if (cv_join_pads_side(kind, 0)) {
        stream->max_rows = cv_rows_plus(stream->max_rows, table->rows);
        stream->rows = CV_MAX(stream->rows, table->rows);
        stream->links.count = 0;
    }
}

cv_status cv_join_open(cv_run *run, const cv_plan *plan, cv_stream *left, cv_stream *right) {
    cv_columns columns = plan->columns;
    joining join = {.run = run, .plan = plan, .left = left};
    cv_join_probe *probe = CV_NEW(run->arena, cv_join_probe);
    probe->kind = plan->join.kind;
    probe->origin = run->origin;
    CV_TRY(gather_right(&join, columns, right));
    CV_TRY(build_table(&join, &probe->table));
    CV_TRY(restrict_left(&join, &probe->table));
    build_band(&join, probe);
    CV_TRY(limit_morsels(&join, probe));
    count_rows(&join, &probe->table);

    probe->key_places = cv_stream_places(run, left, join.left_keys);
    probe->tested = locate_columns(&join, join.tested, false);
    probe->outputs = locate_columns(&join, columns, true);
    cv_stream pairs = {join.tested, probe->tested.shapes, .max_rows = UINT64_MAX,
                       .rows = left->rows};
    CV_EACH (condition, join.conditions)
        CV_PUSH(run->arena, probe->conditions, cv_stream_program(run, &pairs, *condition));
    left->columns = columns;
    left->shapes = probe->outputs.shapes;
    cv_join_probe_attach(run, probe, left);
    return CV_OK;
}
