/* Filter[c](Join[j](x, y)) => Join[j, c](x, y) for an inner join, if c compares the two sides: the
 * join may be able to search for the rows that meet it. push_filters has left c above because it
 * may fail. It comes after the join's own conditions, and late, so that no other rows get to it. */
#include "compiler/rules/rewrite.h"

static bool compares_sides(const cv_expr *condition, const cv_plan *join) {
    for (size_t i = 0; condition->kind == CV_EXPR_OR && i < condition->arg_count; i++)
        if (compares_sides(condition->args[i], join))
            return true;
    size_t left_operand;
    return cv_expr_compares_sides(condition, join->inputs.items[0]->columns,
                                  join->inputs.items[1]->columns, &left_operand);
}

static bool bound_joins(cv_optimiser *optimiser, cv_plan *plan) {
    if (plan->kind != CV_PLAN_FILTER)
        return false;
    cv_plan *join = cv_input(plan);
    if (join->kind != CV_PLAN_JOIN || join->join.kind != CV_JOIN_INNER)
        return false;
    bool is_worth = false;
    CV_EACH (condition, plan->conditions)
        is_worth |= compares_sides(*condition, join);
    if (!is_worth)
        return false;
    CV_EACH (condition, plan->conditions)
        CV_PUSH(optimiser->arena, join->join.conditions, *condition);
    *plan = *join;
    return true;
}

const cv_rule cv_rule_bound_joins = {.name = "bound_joins", .at_operator = bound_joins};
