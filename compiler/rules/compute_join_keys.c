/* Join[f(a) = g(b)](x, y) => Join[k = l](Project[k := f(a)](x), Project[l := g(b)](y)), as only
 * bare columns serve as keys.
 * An equality that may fail is taken only where the join would try it on every pair of rows: as
 * its first condition, or the first of a filter on a cross join, and for want of another key.
 * One that only adds or subtracts, as a = b + 1 does, is always taken.
 * A join that has no key takes inequalities too, so as not to compute them for each pair. But not
 * one that may fail behind another, which may keep such a row from it.
 * Where rows are hidden from the user, neither is taken into a join that was written elsewhere. */
#include "compiler/rules/conditions.h"
#include "compiler/rules/rewrite.h"
#include "expr/build.h"
#include "expr/walk.h"

typedef bool comparison_test(const cv_expr *condition);

static bool is_computed_bound(const cv_expr *condition) {
    return cv_expr_is_inequality(condition) && (condition->args[0]->kind != CV_EXPR_COLUMN ||
                                                condition->args[1]->kind != CV_EXPR_COLUMN);
}

/* The comparison between bare columns, which the inputs now compute. NULL if it is none to take. */
static const cv_expr *as_key(cv_optimiser *optimiser, cv_plan *join, const cv_expr *condition,
                             comparison_test *is_wanted) {
    cv_arena *arena = optimiser->arena;
    const cv_column *bare[2];
    if (!is_wanted(condition) || condition->is_volatile || cv_join_key(join, condition, bare))
        return NULL;
    size_t turn;
    if (!cv_expr_compares_sides(condition, join->inputs.items[0]->columns,
                                join->inputs.items[1]->columns, &turn))
        return NULL;

    const cv_expr **keys = CV_NEW_ARRAY(arena, const cv_expr *, 2);
    for (size_t side = 0; side < 2; side++) {
        const cv_expr **key = &keys[side ^ turn];
        *key = condition->args[side ^ turn];
        if ((*key)->kind == CV_EXPR_COLUMN)
            continue;
        cv_plan *projection = cv_projection_new(optimiser, join->inputs.items[side]);
        *key = cv_expr_column(arena, cv_assign_new(optimiser, projection, "$key", *key));
        join->inputs.items[side] = projection;
    }
    return cv_expr_with_args(arena, condition, keys);
}

static bool can_only_overflow(const cv_expr *expr) {
    for (size_t i = 0; i < expr->arg_count; i++)
        if (!can_only_overflow(expr->args[i]))
            return false;
    return !expr->kernel_may_fail || expr->kind == CV_EXPR_ADD || expr->kind == CV_EXPR_SUBTRACT;
}

static bool is_always_taken(const cv_expr *condition) {
    return cv_expr_is_equality(condition) ? can_only_overflow(condition)
                                          : !cv_expr_may_fail(condition);
}

static bool key_own_conditions(cv_optimiser *optimiser, cv_plan *join, comparison_test *is_wanted) {
    bool changed = false, may_take_failing = !cv_join_has_key(join);
    cv_exprs conditions = {0};
    CV_EACH (condition, join->join.conditions) {
        const cv_expr *key = may_take_failing || is_always_taken(*condition)
                                 ? as_key(optimiser, join, *condition, is_wanted)
                                 : NULL;
        CV_PUSH(optimiser->arena, conditions, key ? key : *condition);
        changed |= key != NULL;
        may_take_failing = false;
    }
    join->join.conditions = conditions;
    return changed;
}

static bool key_filter(cv_optimiser *optimiser, cv_plan *filter, comparison_test *is_wanted) {
    cv_plan *join = cv_input(filter);
    if (join->kind != CV_PLAN_JOIN || join->join.kind != CV_JOIN_INNER)
        return false;
    size_t before = join->join.conditions.count;
    cv_exprs rest = {0};
    CV_EACH (condition, filter->conditions) {
        bool is_tried_on_all = !before && condition == filter->conditions.items;
        bool could_tell = optimiser->hides_rows && cv_expr_may_fail(*condition) &&
                          (*condition)->span.file != join->origin.span.file;
        const cv_expr *key = !could_tell && (is_tried_on_all || is_always_taken(*condition))
                                 ? as_key(optimiser, join, *condition, is_wanted)
                                 : NULL;
        if (key)
            CV_PUSH(optimiser->arena, join->join.conditions, key);
        else
            CV_PUSH(optimiser->arena, rest, *condition);
    }
    bool changed = join->join.conditions.count > before;
    filter->conditions = rest;
    if (changed && !rest.count)
        *filter = *join;
    return changed;
}

static bool take(cv_optimiser *optimiser, cv_plan *plan, comparison_test *is_wanted) {
    if (plan->kind == CV_PLAN_JOIN)
        return key_own_conditions(optimiser, plan, is_wanted);
    return plan->kind == CV_PLAN_FILTER && key_filter(optimiser, plan, is_wanted);
}

static bool compute_join_keys(cv_optimiser *optimiser, cv_plan *plan) {
    bool changed = take(optimiser, plan, cv_expr_is_equality);
    const cv_plan *join = plan->kind == CV_PLAN_FILTER ? cv_input(plan) : plan;
    if (join->kind == CV_PLAN_JOIN && !cv_join_has_key(join))
        changed |= take(optimiser, plan, is_computed_bound);
    return changed;
}

const cv_rule cv_rule_compute_join_keys = {.name = "compute_join_keys",
                                           .at_operator = compute_join_keys};
