#include "compiler/rules/conditions.h"

#include "compiler/plan/walk.h"
#include "expr/walk.h"

bool cv_expr_is_harmless(const cv_expr *expr) {
    return !expr->is_volatile && !cv_expr_may_fail(expr);
}

bool cv_exprs_are_harmless(cv_exprs exprs) {
    CV_EACH (expr, exprs)
        if (!cv_expr_is_harmless(*expr))
            return false;
    return true;
}

bool cv_exprs_have(cv_exprs exprs, const cv_expr *expr) {
    for (size_t i = 0; i < exprs.count && i < CV_MOST_COMPARED_EXPRS; i++)
        if (cv_expr_equal(exprs.items[i], expr))
            return true;
    return false;
}

bool cv_expr_is_never_true(const cv_expr *expr) {
    return expr->kind == CV_EXPR_CONSTANT && (expr->value.is_null || !expr->value.integer);
}

bool cv_exprs_never_hold(cv_exprs conditions) {
    CV_EACH (condition, conditions)
        if (cv_expr_is_never_true(*condition))
            return true;
    return false;
}

typedef bool (*null_test)(const cv_expr *expr, cv_columns columns);

static size_t count_args(const cv_expr *expr, null_test test, cv_columns columns) {
    size_t count = 0;
    for (size_t i = 0; i < expr->arg_count; i++)
        count += test(expr->args[i], columns);
    return count;
}

static bool becomes_null(const cv_expr *expr, cv_columns columns) {
    switch (expr->kind) {
    case CV_EXPR_CONSTANT:
        return expr->value.is_null;
    case CV_EXPR_COLUMN:
        return cv_columns_have(columns, expr->column);
    case CV_EXPR_IS_NULL:
    case CV_EXPR_CASE:
        return false;
    case CV_EXPR_AND:
    case CV_EXPR_OR:
    case CV_EXPR_COALESCE:
        return count_args(expr, becomes_null, columns) == expr->arg_count;
    case CV_EXPR_COMPARE:
        return expr->comparison != CV_SAME && count_args(expr, becomes_null, columns) > 0;
    case CV_EXPR_IN:
    case CV_EXPR_NOT:
    case CV_EXPR_CAST:
    case CV_EXPR_ADD:
    case CV_EXPR_SUBTRACT:
    case CV_EXPR_MULTIPLY:
    case CV_EXPR_CALL:
        return count_args(expr, becomes_null, columns) > 0;
    }
    return false;
}

bool cv_expr_rejects_nulls(const cv_expr *condition, cv_columns columns) {
    cv_column_test test;
    if (condition->kind == CV_EXPR_AND)
        return count_args(condition, cv_expr_rejects_nulls, columns) > 0;
    if (condition->kind == CV_EXPR_OR)
        return count_args(condition, cv_expr_rejects_nulls, columns) == condition->arg_count;
    if (condition->kind == CV_EXPR_NOT && condition->args[0]->kind == CV_EXPR_IS_NULL)
        return becomes_null(condition->args[0]->args[0], columns);
    if (cv_column_test_of(condition, &test))
        return cv_columns_have(columns, test.column);
    return becomes_null(condition, columns);
}

const char *cv_expr_text(cv_arena *arena, const cv_expr *expr) {
    cv_buffer text = {.arena = arena};
    cv_expr_print(&text, expr);
    return cv_buffer_string(&text);
}
