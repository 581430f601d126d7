/* What a rule is, and what it works with.
 *
 * A rule changes operators in place. It need not keep `columns` exact: after each rule that changed
 * something, every operator is made to give just the columns that are read above it. */
#pragma once

#include "compiler/plan/estimate.h"
#include "compiler/plan/reasons.h"
#include "compiler/plan/walk.h"

typedef struct cv_optimiser {
    cv_planner *planner;
    cv_arena *arena;
    /* A PROJECT with the statement's columns, which stays on top while the rules run. */
    cv_plan *root;
    cv_plans operators; /* As cv_plan_operators listed them before the rule began. */
    cv_arena *scratch;  /* Holds that list, and lasts at least as long as the rule. */
    cv_estimator estimator;
    cv_reasons *reasons; /* May be NULL. */
    bool hides_rows;     /* As in cv_optimise_options. */
} cv_optimiser;

/* A rule has one of the two functions. Each returns whether it changed anything. */
typedef struct cv_rule {
    const char *name;
    bool (*at_operator)(cv_optimiser *optimiser, cv_plan *plan); /* Called inputs first. */
    bool (*on_plan)(cv_optimiser *optimiser);
    bool needs_estimates;
} cv_rule;

extern const cv_rule cv_rule_aggregate_below_join, cv_rule_aggregate_below_shared,
    cv_rule_aggregate_below_union, cv_rule_bound_joins, cv_rule_compute_join_keys,
    cv_rule_drop_aggregates, cv_rule_factor_or, cv_rule_fold_empty,
    cv_rule_group_by_partition_value, cv_rule_inline_shared, cv_rule_merge_aggregates,
    cv_rule_merge_projections, cv_rule_order_joins, cv_rule_prune_columns,
    cv_rule_prune_union_by_bounds, cv_rule_push_filters, cv_rule_push_semi_joins,
    cv_rule_reduce_by_keys, cv_rule_reduce_joins, cv_rule_remove_idle, cv_rule_remove_renames,
    cv_rule_semi_joins, cv_rule_share_subexpressions, cv_rule_sort_top, cv_rule_swap_outer_joins,
    cv_rule_window_to_join, cv_rule_window_top;
