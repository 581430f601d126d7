/* Joins whose right input reads columns of the left one: correlated subqueries and LATERAL. */
#pragma once

#include "compiler/build/compilation.h"

/* Whether some operator of `right` reads a column of `left`. */
bool cv_rows_depend_on(cv_compilation *compilation, const cv_rows *right, const cv_rows *left);

/* Whether a copy of `right` is cheap, and gives the same rows in a dependent join of its own. */
bool cv_rows_can_join_twice(cv_compilation *compilation, const cv_rows *right, const cv_rows *left);

/* Like cv_rows_join, but each left row meets the rows that `right` gives for that row's values.
 * The join is neither RIGHT nor FULL. Columns of queries further out stay as they are. */
cv_status cv_rows_join_dependent(cv_compilation *compilation, cv_rows *left, cv_rows right,
                                 cv_join join);
