/* Evaluates expressions over batches of rows. */
#pragma once

#include "expr/expr.h"

/* An expression prepared for input of known shapes. Immutable, so threads share it. */
typedef struct cv_program cv_program;

typedef struct cv_program_input {
    cv_columns columns;
    const cv_shape *shapes;
    uint64_t rows; /* About how many will come: decides what to compute once per distinct value. */
    uint64_t max_rows; /* No more than this will come at once; 0 if that is not known. */
} cv_program_input;

const cv_program *cv_program_new(cv_arena *arena, const cv_expr *expr,
                                 const cv_program_input *input);

cv_shape cv_program_shape(const cv_program *program);

/* Whether some part looks its results up in a table, with one for each distinct value. */
bool cv_program_is_tabulated(const cv_program *program);

/* Evaluates the picked rows of `columns`, or without `picks` the first `rows`: at most
 * CV_BATCH_ROWS. The result lives in `scratch`, or borrows from the input or the program. */
cv_status cv_program_run(const cv_program *program, const cv_vector *columns, const uint32_t *picks,
                         size_t rows, cv_arena *scratch, cv_vector *out, cv_error *err);

/* The value of an expression that reads no column, with any text in the arena. */
cv_status cv_expr_evaluate(cv_arena *arena, const cv_expr *expr, cv_value *value, cv_error *err);
