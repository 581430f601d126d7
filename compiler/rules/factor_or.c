/* (a AND b) OR (a AND c) => a, (b OR c), so that `a` can move by itself or become a join's key.
 * A branch that is at best NULL goes, as a condition passes no row on NULL.
 * Not if `a` may fail: in (b AND a) OR (c AND a), it is b and c that keep rows from it.
 * a = b OR (a IS NULL AND b IS NULL) becomes one comparison, which can be a key too. */
#include "compiler/rules/conditions.h"
#include "compiler/rules/rewrite.h"
#include "expr/build.h"
#include "expr/walk.h"

typedef CV_LIST(cv_exprs) branch_list;

static cv_exprs common_factors(cv_arena *arena, branch_list branches) {
    cv_exprs common = {0};
    CV_EACH (factor, branches.items[0]) {
        size_t b = 1;
        while (b < branches.count && cv_exprs_have(branches.items[b], *factor))
            b++;
        if (b == branches.count && cv_expr_is_harmless(*factor))
            CV_PUSH(arena, common, *factor);
    }
    return common;
}

/* The conjuncts of each branch of an OR, but for branches that cannot be true. */
static branch_list live_branches(cv_arena *arena, const cv_expr *condition) {
    branch_list branches = {0};
    for (size_t b = 0; b < condition->arg_count; b++) {
        cv_exprs conjuncts = {0};
        cv_expr_conjuncts(arena, condition->args[b], &conjuncts);
        if (!cv_exprs_never_hold(conjuncts))
            CV_PUSH(arena, branches, conjuncts);
    }
    return branches;
}

/* NULL unless the OR has that form, in any order. */
static const cv_expr *as_sameness(cv_arena *arena, const cv_expr *condition) {
    size_t turn = condition->args[0]->kind == CV_EXPR_AND;
    const cv_expr *equal = condition->args[turn], *both = condition->args[!turn];
    if (condition->arg_count != 2 || !cv_expr_is_equality(equal) || equal->is_volatile ||
        both->kind != CV_EXPR_AND || both->arg_count != 2)
        return NULL;
    turn = !cv_expr_tests_null_of(both->args[0], equal->args[0]);
    if (!cv_expr_tests_null_of(both->args[turn], equal->args[0]) ||
        !cv_expr_tests_null_of(both->args[!turn], equal->args[1]))
        return NULL;
    cv_expr same = *equal;
    same.comparison = CV_SAME;
    return cv_expr_with_args(arena, &same, equal->args);
}

/* Adds conditions that together are true just when the OR is. False if it adds none. */
static bool factor(cv_arena *arena, const cv_expr *condition, cv_exprs *out) {
    const cv_expr *same = as_sameness(arena, condition);
    if (same) {
        CV_PUSH(arena, *out, same);
        return true;
    }
    branch_list branches = live_branches(arena, condition);
    cv_exprs common = branches.count ? common_factors(arena, branches) : (cv_exprs){0};
    if (!common.count && branches.count == condition->arg_count)
        return false;
    cv_exprs rests = {0};
    CV_EACH (branch, branches) {
        cv_exprs rest = {0};
        CV_EACH (part, *branch)
            if (!cv_exprs_have(common, *part))
                CV_PUSH(arena, rest, *part);
        CV_PUSH(arena, rests, cv_expr_and(arena, rest));
    }
    CV_EACH (each, common)
        CV_PUSH(arena, *out, *each);
    cv_expr_conjuncts(arena, cv_expr_or(arena, rests), out);
    return true;
}

static bool factor_or(cv_optimiser *optimiser, cv_plan *plan) {
    if (plan->kind != CV_PLAN_FILTER && plan->kind != CV_PLAN_JOIN)
        return false;
    cv_exprs *conditions = plan->kind == CV_PLAN_JOIN ? &plan->join.conditions : &plan->conditions;
    cv_exprs conjuncts = {0}, factored = {0};
    CV_EACH (condition, *conditions)
        cv_expr_conjuncts(optimiser->arena, *condition, &conjuncts);
    bool changed = false;
    CV_EACH (condition, conjuncts) {
        if ((*condition)->kind == CV_EXPR_OR && factor(optimiser->arena, *condition, &factored))
            changed = true;
        else
            CV_PUSH(optimiser->arena, factored, *condition);
    }
    if (changed)
        *conditions = factored;
    return changed;
}

const cv_rule cv_rule_factor_or = {.name = "factor_or", .at_operator = factor_or};
