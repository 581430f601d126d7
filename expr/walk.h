/* Questions about expression trees, and rewrites of them. */
#pragma once

#include "base/buffer.h"
#include "expr/expr.h"

/* Adds the columns that the expression reads, unless they are in the list. */
void cv_expr_columns(cv_arena *arena, const cv_expr *expr, cv_columns *columns);

/* Adds the operands of an AND, or else the expression itself. A constant TRUE adds nothing. */
void cv_expr_conjuncts(cv_arena *arena, const cv_expr *expr, cv_exprs *conjuncts);

bool cv_expr_equal(const cv_expr *a, const cv_expr *b);

/* Whether `test` is true just when the operand is NULL. */
bool cv_expr_tests_null_of(const cv_expr *test, const cv_expr *operand);

/* False only if no input can make the evaluation fail. */
bool cv_expr_may_fail(const cv_expr *expr);

/* `replace` gives an alike expression for a column, or NULL to keep it. Constants are folded. */
const cv_expr *cv_expr_substitute(cv_arena *arena, const cv_expr *expr,
                                  const cv_expr *(*replace)(void *context, const cv_column *column),
                                  void *context);

/* As SQL, for plans and messages. */
void cv_expr_print(cv_buffer *out, const cv_expr *expr);
