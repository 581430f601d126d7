/* Finds the conditions of a join by which a band can narrow its rows. */
#pragma once

#include "runtime/keys/band.h"

/* Sets the band's bounds: none, one, or two in opposite directions, as BETWEEN has. */
void cv_join_find_bounds(cv_run *run, cv_exprs conditions, const cv_stream *left,
                         cv_columns gathered, const cv_relation *right, const cv_join_table *table,
                         cv_band *band);
