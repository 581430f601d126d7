#include "compiler/rules/optimise.h"

#include "base/suggest.h"
#include "compiler/plan/verify.h"
#include "compiler/rules/rewrite.h"

#include <assert.h>

static const cv_rule *const passes[] = {
    /* Shed what the compiler left, so that later rules see operators that matter side by side. */
    &cv_rule_inline_shared,
    &cv_rule_prune_columns,
    &cv_rule_remove_renames,

    /* Move conditions down, and drop what they rule out. */
    &cv_rule_factor_or,
    &cv_rule_push_filters,
    &cv_rule_semi_joins,
    &cv_rule_prune_union_by_bounds,
    &cv_rule_fold_empty,
    &cv_rule_inline_shared,
    &cv_rule_remove_renames,
    &cv_rule_prune_columns,
    &cv_rule_group_by_partition_value,
    &cv_rule_remove_idle,

    &cv_rule_merge_aggregates,
    &cv_rule_drop_aggregates,
    &cv_rule_remove_renames,
    &cv_rule_prune_columns,
    &cv_rule_merge_projections,
    &cv_rule_remove_idle,

    /* Choose by estimates. */
    &cv_rule_order_joins,
    &cv_rule_push_semi_joins,
    &cv_rule_compute_join_keys,
    &cv_rule_reduce_joins,
    &cv_rule_inline_shared,
    &cv_rule_remove_renames,
    &cv_rule_remove_idle,
    &cv_rule_reduce_by_keys,
    &cv_rule_swap_outer_joins,
    &cv_rule_window_to_join,
    &cv_rule_aggregate_below_shared,
    &cv_rule_aggregate_below_join,
    &cv_rule_aggregate_below_union,
    &cv_rule_bound_joins,

    &cv_rule_prune_columns,
    &cv_rule_merge_projections,
    &cv_rule_share_subexpressions,
    &cv_rule_remove_idle,
    &cv_rule_window_top,
    &cv_rule_sort_top,
};

enum {
    PASS_COUNT = CV_COUNT_OF(passes)
};

static cv_status disable(const char *name, bool *is_disabled, cv_error *err) {
    cv_suggestion suggestion = {.wanted = name};
    bool found = false;
    for (size_t i = 0; i < PASS_COUNT; i++) {
        if (strcasecmp(name, "all") == 0 || strcasecmp(name, passes[i]->name) == 0)
            found = is_disabled[i] = true;
        cv_suggestion_offer(&suggestion, passes[i]->name);
    }
    if (found)
        return CV_OK;
    cv_error_set(err, CV_E_GENERAL, CV_NOWHERE, "the optimiser has no rule \"%s\"", name);
    cv_suggestion_hint(&suggestion, err);
    return CV_E_GENERAL;
}

static cv_status read_names(const char *names, bool *is_disabled, cv_error *err) {
    while (names && *(names += strspn(names, ", "))) {
        char name[64] = "";
        size_t size = strcspn(names, ", ");
        memcpy(name, names, CV_MIN(size, sizeof name - 1));
        CV_TRY(disable(name, is_disabled, err));
        names += size;
    }
    return CV_OK;
}

cv_status cv_rule_names_check(const char *disabled, cv_error *err) {
    bool is_disabled[PASS_COUNT] = {0};
    return read_names(disabled, is_disabled, err);
}

static bool apply(cv_optimiser *optimiser, const cv_rule *rule) {
    if (rule->on_plan)
        return rule->on_plan(optimiser);
    bool changed = false;
    CV_EACH (plan, optimiser->operators)
        changed |= rule->at_operator(optimiser, *plan);
    return changed;
}

static bool has_same_operators(const cv_optimiser *optimiser) {
    cv_plans now = cv_plan_operators(optimiser->scratch, optimiser->root);
    return now.count == optimiser->operators.count &&
           memcmp(now.items, optimiser->operators.items, now.count * sizeof *now.items) == 0;
}

static bool have_same_columns(const cv_plan *a, const cv_plan *b) {
    for (size_t c = 0; c < a->columns.count && c < b->columns.count; c++)
        if (a->columns.items[c] != b->columns.items[c])
            return false;
    return a->columns.count == b->columns.count;
}

/* The plan without the PROJECT that held the statement's columns, if it can do without. */
static cv_plan *unwrap(cv_plan *root) {
    cv_plan *input = cv_input(root);
    if (root->assignments.count)
        return root;
    if (!have_same_columns(root, input) &&
        (cv_plan_has_fixed_columns(input) || root->columns.count != input->columns.count))
        return root;
    input->columns = root->columns;
    return input;
}

cv_status cv_plan_optimise(cv_planner *planner, cv_plan **plan, const cv_optimise_options *options,
                           cv_error *err) {
    bool is_disabled[PASS_COUNT] = {0};
    CV_TRY(read_names(options->disabled, is_disabled, err));
    if (options->verify)
        CV_TRY(cv_plan_verify(planner, *plan, "as compiled", err));

    cv_optimiser optimiser = {
        .planner = planner,
        .arena = planner->arena,
        .scratch = cv_arena_new_child(planner->arena),
        .estimator = {.arena = planner->arena},
        .reasons = options->reasons,
        .hides_rows = options->hides_rows,
    };
    optimiser.root = cv_projection_new(&optimiser, *plan);
    bool is_settled = false, has_estimates = false;
    for (size_t i = 0; i < PASS_COUNT; i++) {
        if (is_disabled[i])
            continue;
        if (!is_settled)
            cv_settle_columns(&optimiser);
        is_settled = true;
        if (passes[i]->needs_estimates && !has_estimates) {
            cv_estimate_plan(&optimiser.estimator, optimiser.root);
            has_estimates = true;
        }
        if (!apply(&optimiser, passes[i])) {
            assert(!options->verify || has_same_operators(&optimiser));
            continue;
        }
        cv_settle_columns(&optimiser);
        has_estimates = false;
        if (options->verify) {
            const char *stage = cv_sprintf(planner->arena, "after rule %s", passes[i]->name);
            CV_TRY(cv_plan_verify(planner, optimiser.root, stage, err));
        }
    }
    if (!has_estimates)
        cv_estimate_plan(&optimiser.estimator, optimiser.root);
    cv_arena_free(optimiser.scratch);
    *plan = unwrap(optimiser.root);
    return CV_OK;
}
