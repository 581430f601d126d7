/* What rules ask about an expression before they move it. */
#pragma once

#include "expr/expr.h"

/* Whether it may be evaluated for more rows than before, or more often, with nobody the wiser. */
bool cv_expr_is_harmless(const cv_expr *expr);

bool cv_exprs_are_harmless(cv_exprs exprs);

enum {
    CV_MOST_COMPARED_EXPRS = 64
};

/* Looks only at the first so many, so that thousands of conditions take linear time. */
bool cv_exprs_have(cv_exprs exprs, const cv_expr *expr);

/* Whether it is the constant FALSE or NULL. */
bool cv_expr_is_never_true(const cv_expr *expr);

/* Whether one of them is. */
bool cv_exprs_never_hold(cv_exprs conditions);

/* Whether the condition cannot be true when all the columns are NULL. */
bool cv_expr_rejects_nulls(const cv_expr *condition, cv_columns columns);

const char *cv_expr_text(cv_arena *arena, const cv_expr *expr);
