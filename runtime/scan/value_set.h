/* Makes the sets of values that a scan lets through. */
#pragma once

#include "runtime/flow/stream.h"
#include "runtime/scan/sieve.h"

/* Evaluates a condition on one column once for each value in the shape's domain. set->bits is NULL
 * if some value makes it fail, as no row need hold that value. */
cv_status cv_value_set_of_condition(cv_run *run, const cv_expr *condition, const cv_column *column,
                                    cv_shape shape, cv_value_set *set);

/* An optional set of the values that a join can use. */
cv_value_set cv_value_set_of_wanted(cv_run *run, const cv_wanted_values *wanted, cv_shape shape);

/* Its members, as a share of a domain of this size. */
double cv_value_set_share(const cv_value_set *set, size_t domain_size);

/* Overwrites the words that hold the bits from `first` on. A truth is 0 or 1. */
void cv_set_put_truths(uint32_t *restrict bits, size_t first, const int64_t *truths, size_t count);
