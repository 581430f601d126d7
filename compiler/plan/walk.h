/* Ways through a plan, and what each operator reads, makes and passes on. */
#pragma once

#include "base/map.h"
#include "compiler/plan/plan.h"

typedef CV_LIST(cv_plan *) cv_plans;

/* A map from operators to pointers. A zeroed map is empty, and an absent operator gives NULL. */
void *cv_plan_map_get(const cv_map *map, const cv_plan *plan);
void cv_plan_map_put(cv_arena *arena, cv_map *map, const cv_plan *plan, const void *value);

/* Each operator once, after all of its inputs. So the root is last. */
cv_plans cv_plan_operators(cv_arena *arena, const cv_plan *root);

/* The trees that the plan falls into when it is cut below each SHARED, each after its readers. */
cv_plans cv_plan_trees(cv_arena *arena, const cv_plan *root);

/* Is shown each place where an operator names a column or holds an expression, and may change it.
 * `columns` is no such place. */
typedef struct cv_read_visitor {
    void (*column)(void *context, const cv_column **column);
    void (*expr)(void *context, const cv_expr **expr);
    void *context;
} cv_read_visitor;

void cv_plan_visit_reads(const cv_plan *plan, const cv_read_visitor *visitor);

/* Shows each place where the operator names a column that it makes. */
void cv_plan_visit_makes(cv_plan *plan, void (*visit)(void *context, const cv_column **column),
                         void *context);

/* Shows each mention of a column in those places, and allocates nothing. */
void cv_plan_visit_columns(const cv_plan *plan,
                           void (*visit)(void *context, const cv_column *column), void *context);

/* The columns that the operator itself looks at. Some may be listed twice. */
cv_columns cv_plan_reads(cv_arena *arena, const cv_plan *plan);

cv_columns cv_plan_makes(cv_arena *arena, const cv_plan *plan);

/* All that `columns` may list: what the operator can pass on, then what it makes. */
cv_columns cv_plan_offers(cv_arena *arena, const cv_plan *plan);

/* Whether the test holds for one of the operator's own expressions. */
bool cv_operator_has_expr(const cv_plan *plan, bool (*test)(const cv_expr *expr));

/* Whether some row could make the operator itself fail. `test` tells that of an expression. */
bool cv_operator_may_fail(const cv_plan *plan, bool (*test)(const cv_expr *expr));

/* Such a plan is better read again, with its reader's filters, than held in memory. */
bool cv_plan_only_scans(const cv_plan *plan);

/* Whether `columns` lines up with cells or sources, and so cannot be changed by itself. */
bool cv_plan_has_fixed_columns(const cv_plan *plan);

/* Whether rows of the result hold columns of inputs[side]. */
bool cv_join_passes_side(cv_join_kind kind, size_t side);

/* Whether rows of the result may hold NULL in place of a row of inputs[side]. */
bool cv_join_pads_side(cv_join_kind kind, size_t side);

/* Whether the runtime takes the condition as a key. If so, key[side] is that input's column. */
bool cv_join_key(const cv_plan *join, const cv_expr *condition, const cv_column *key[2]);

bool cv_join_has_key(const cv_plan *join);

static inline bool cv_columns_have(cv_columns columns, const cv_column *column) {
    return cv_columns_find(columns, column) != SIZE_MAX;
}

static inline bool cv_columns_have_all(cv_columns columns, cv_columns wanted) {
    CV_EACH (column, wanted)
        if (!cv_columns_have(columns, *column))
            return false;
    return true;
}

bool cv_expr_reads_only(const cv_expr *expr, cv_columns columns);

/* Whether it compares a value of the left columns with one of the right. If so, *left_operand is
 * the former's place. */
bool cv_expr_compares_sides(const cv_expr *expr, cv_columns left, cv_columns right,
                            size_t *left_operand);

static inline bool cv_expr_is_inequality(const cv_expr *expr) {
    return expr->kind == CV_EXPR_COMPARE && expr->comparison >= CV_LESS &&
           expr->comparison <= CV_GREATER_OR_EQUAL;
}

static inline bool cv_expr_is_equality(const cv_expr *expr) {
    return expr->kind == CV_EXPR_COMPARE &&
           (expr->comparison == CV_EQUAL || expr->comparison == CV_SAME);
}

/* A comparison of a column with a constant that is not NULL, turned so that the column is first. */
typedef struct cv_column_test {
    const cv_column *column;
    cv_comparison comparison;
    const cv_value *value;
} cv_column_test;

bool cv_column_test_of(const cv_expr *expr, cv_column_test *test);

/* The column of such a test, or of one with a ? in place of the constant. Otherwise NULL. */
const cv_column *cv_tested_column(const cv_expr *expr);
