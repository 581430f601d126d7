/* Turns a dependent join into plain ones, after Neumann and Kemper, "Unnesting Arbitrary Queries".
 *
 * The right plan is "lifted": rewritten to give its rows for every combination of the outer
 * columns at once, each row tagged with its combination in "stand-in" columns. The join then
 * compares outer columns with stand-ins. The combinations come from the "domain", which is the
 * distinct values of the left rows, or from columns that a filter equates with the outer ones. */
#include "compiler/build/correlate.h"

#include "compiler/build/combine.h"
#include "compiler/build/rows.h"
#include "compiler/build/window.h"
#include "compiler/plan/copy.h"
#include "expr/walk.h"

typedef struct lifted {
    cv_rows rows;
    cv_columns stand_ins; /* One for each outer column. */
    bool has_no_nulls;    /* In the stand-ins. */
} lifted;

typedef struct facts {
    bool is_dependent; /* The operator, or one below it, reads an outer column. */
    unsigned depth;
    lifted *shared; /* A shared plan is lifted once, for all its readers. */
} facts;

typedef struct lifter {
    cv_compilation *compilation;
    cv_arena *arena;
    cv_rows *left;
    cv_columns outer;
    cv_map facts;
    bool may_fail; /* Then the right plan must not run for values that no left row has. */
    cv_outcome domain;
    const cv_column **replacements;
} lifter;

/* Finding what depends on the left rows */

static facts *facts_of(const lifter *self, const cv_plan *plan) {
    return cv_plan_map_get(&self->facts, plan);
}

static bool is_dependent(const lifter *self, const cv_plan *plan) {
    return facts_of(self, plan)->is_dependent;
}

static void skip_column(void *context, const cv_column **column) {
    (void)context;
    (void)column;
}

static lifter survey(cv_compilation *compilation, cv_rows *left, const cv_plan *right) {
    cv_arena *arena = compilation->arena;
    lifter self = {.compilation = compilation, .arena = arena, .left = left};
    cv_plans operators = cv_plan_operators(arena, right);
    CV_EACH (plan, operators) {
        facts *found = CV_NEW(arena, facts);
        CV_EACH (input, (*plan)->inputs) {
            found->is_dependent |= is_dependent(&self, *input);
            found->depth = CV_MAX(found->depth, facts_of(&self, *input)->depth);
        }
        found->depth++;
        cv_columns reads = cv_plan_reads(arena, *plan);
        CV_EACH (column, reads) {
            if (cv_columns_have(left->plan->columns, *column)) {
                cv_columns_add(arena, &self.outer, *column);
                found->is_dependent = true;
            }
        }
        cv_plan_map_put(arena, &self.facts, *plan, found);
    }
    return self;
}

static bool dependent_part_may_fail(const lifter *self, const cv_plan *root) {
    cv_plans operators = cv_plan_operators(self->arena, root);
    CV_EACH (plan, operators)
        if (is_dependent(self, *plan) && cv_operator_may_fail(*plan, cv_expr_may_fail))
            return true;
    return false;
}

static bool reads_outer(const lifter *self, const cv_expr *expr) {
    cv_columns reads = {0};
    cv_expr_columns(self->arena, expr, &reads);
    CV_EACH (column, reads)
        if (cv_columns_have(self->outer, *column))
            return true;
    return false;
}

static cv_rows as_it_stands(const lifter *self, cv_plan *plan) {
    return (cv_rows){.plan = plan, .origin = plan->origin, .depth = facts_of(self, plan)->depth};
}

/* The domain */

static void note_volatile(void *is_volatile, const cv_expr **expr) {
    *(bool *)is_volatile |= (*expr)->is_volatile;
}

/* The scan or shared plan of which the plan only picks and computes, or NULL. Such a plan is better
 * read twice than held in memory. */
static cv_plan *repeatable_source(cv_plan *plan) {
    bool is_volatile = false;
    for (; plan->kind == CV_PLAN_FILTER || plan->kind == CV_PLAN_PROJECT;
         plan = plan->inputs.items[0])
        cv_plan_visit_reads(plan, &(cv_read_visitor){skip_column, note_volatile, &is_volatile});
    bool is_source = plan->kind == CV_PLAN_SCAN || plan->kind == CV_PLAN_SHARED;
    return is_source && !is_volatile ? plan : NULL;
}

static lifted read_domain(lifter *self) {
    cv_outcome *domain = &self->domain;
    if (!domain->rows.plan) {
        cv_outcome left = {.rows = *self->left, .columns = self->outer};
        *domain = repeatable_source(left.rows.plan)
                      ? cv_rows_copy(self->compilation, &left)
                      : cv_rows_fork(self->compilation, self->left, self->outer);
        cv_rows_distinct(self->compilation, &domain->rows, domain->columns);
    }
    cv_outcome reader = cv_rows_share(self->compilation, domain);
    return (lifted){reader.rows, reader.columns, false};
}

/* Lifting */

static cv_status lift(lifter *self, cv_plan *plan, lifted *out);

/* A copy of the operator that reads the stand-ins in place of the outer columns. */
static cv_plan *over_stand_ins(const lifter *self, const cv_plan *plan, cv_columns stand_ins) {
    for (size_t i = 0; i < stand_ins.count; i++)
        self->replacements[self->outer.items[i]->id] = stand_ins.items[i];
    cv_plan *copy = cv_operator_copy(self->arena, plan);
    cv_replace_reads(self->arena, copy, self->replacements);
    return copy;
}

static void restack(const lifter *self, cv_plan *plan, cv_rows *rows) {
    plan->inputs.items[0] = rows->plan;
    plan->columns = cv_plan_offers(self->arena, plan);
    rows->plan = plan;
    rows->depth++;
}

/* Puts the comparisons of the combinations ahead of the join's own conditions. */
static cv_status join_lifted(const lifter *self, lifted *left, const lifted *right, cv_join join) {
    cv_comparison comparison = left->has_no_nulls || right->has_no_nulls ? CV_EQUAL : CV_SAME;
    cv_exprs own = join.conditions;
    join.conditions = (cv_exprs){0};
    for (size_t i = 0; i < left->stand_ins.count && i < right->stand_ins.count; i++)
        CV_TRY(cv_join_compare(self->compilation, &join, comparison, left->stand_ins.items[i],
                               right->stand_ins.items[i], left->rows.origin.span));
    CV_EACH (condition, own)
        CV_PUSH(self->arena, join.conditions, *condition);
    return cv_rows_join(self->compilation, &left->rows, right->rows, join);
}

/* The expression that the condition equates with an outer column, if it can stand in for that. */
static const cv_expr *equated(const lifter *self, const cv_expr *condition,
                              const cv_column *outer) {
    if (condition->kind != CV_EXPR_COMPARE || condition->comparison != CV_EQUAL)
        return NULL;
    for (size_t side = 0; side < 2; side++) {
        const cv_expr *mine = condition->args[side], *other = condition->args[1 - side];
        if (mine->kind == CV_EXPR_COLUMN && mine->column == outer && !other->is_volatile &&
            other->type.kind == outer->type.kind && other->type.length <= outer->type.length &&
            !reads_outer(self, other))
            return other;
    }
    return NULL;
}

/* A filter that equates every outer column with a value of its own rows needs no domain. */
static bool lift_by_equalities(const lifter *self, const cv_plan *filter, lifted *out) {
    cv_arena *arena = self->arena;
    if (self->may_fail || is_dependent(self, filter->inputs.items[0]))
        return false;
    cv_plan *rest = cv_operator_copy(arena, filter);
    cv_exprs values = {0};
    CV_EACH (outer, self->outer) {
        const cv_expr *value = NULL;
        for (size_t i = 0; !value && i < rest->conditions.count; i++)
            if ((value = equated(self, rest->conditions.items[i], *outer)))
                rest->conditions.items[i] = cv_expr_not(arena, cv_expr_is_null(arena, value));
        if (!value)
            return false;
        CV_PUSH(arena, values, value);
    }
    *out = (lifted){as_it_stands(self, filter->inputs.items[0]), .has_no_nulls = true};
    CV_EACH (value, values)
        CV_PUSH(arena, out->stand_ins,
                cv_rows_compute(self->compilation, &out->rows, *value, "$outer"));
    restack(self, over_stand_ins(self, rest, out->stand_ins), &out->rows);
    return true;
}

/* The keys of the sort whose order reaches a limit. */
static cv_sort_keys order_below(const cv_plan *limit) {
    const cv_plan *plan = limit->inputs.items[0];
    while (plan->kind == CV_PLAN_PROJECT || plan->kind == CV_PLAN_FILTER ||
           plan->kind == CV_PLAN_LIMIT || plan->kind == CV_PLAN_TRACE)
        plan = plan->inputs.items[0];
    return plan->kind == CV_PLAN_SORT ? plan->sort.keys : (cv_sort_keys){0};
}

static cv_status filter_by_number(const lifter *self, cv_rows *rows, const cv_column *number,
                                  cv_comparison comparison, uint64_t bound) {
    const cv_expr *test;
    CV_TRY(cv_expr_compare(cv_compilation_site(self->compilation, rows->origin.span), comparison,
                           cv_expr_column(self->arena, number),
                           cv_expr_integer(self->arena, (int64_t)CV_MIN(bound, INT64_MAX)), &test));
    cv_rows_filter(self->compilation, rows, test);
    return CV_OK;
}

/* A limit holds for each combination, so it becomes a test of the row's number. */
static cv_status limit_each(const lifter *self, const cv_plan *plan, lifted *out) {
    cv_limit limit = plan->limit;
    const cv_column *number;
    cv_window window = {.partition = out->stand_ins, .order = order_below(plan)};
    CV_TRY(cv_rows_number(self->compilation, &out->rows, window, &number));
    CV_TRY(
        filter_by_number(self, &out->rows, number, CV_LESS_OR_EQUAL, limit.offset + limit.count));
    return limit.offset ? filter_by_number(self, &out->rows, number, CV_GREATER, limit.offset)
                        : CV_OK;
}

static void add_stand_ins(cv_arena *arena, cv_columns *keys, const lifted *input) {
    CV_EACH (column, input->stand_ins)
        cv_columns_add(arena, keys, *column);
}

/* An aggregation without keys gives a row even for a combination that has no input, with a count
 * of 0. So its groups are left-joined to rows that hold every combination: the left rows
 * themselves if `onto_left`, and otherwise the domain. */
static cv_status lift_totals(lifter *self, const cv_plan *plan, bool onto_left, lifted *out) {
    cv_arena *arena = self->arena;
    lifted groups;
    CV_TRY(lift(self, plan->inputs.items[0], &groups));
    cv_plan *grouping = over_stand_ins(self, plan, groups.stand_ins);
    add_stand_ins(arena, &grouping->aggregate.keys, &groups);
    cv_assignments counts = {0};
    CV_EACH (call, grouping->aggregate.calls) {
        if (call->kind != CV_AGGREGATE_COUNT)
            continue;
        cv_assignment count = {call->result, NULL};
        call->result =
            cv_column_new(self->compilation->planner, count.column->name, count.column->type);
        cv_exprs or_none =
            cv_exprs_of(arena, cv_expr_column(arena, call->result), cv_expr_integer(arena, 0));
        CV_TRY(cv_expr_coalesce(cv_compilation_site(self->compilation, plan->origin.span), or_none,
                                &count.expr));
        CV_PUSH(arena, counts, count);
    }
    restack(self, grouping, &groups.rows);

    *out = onto_left ? (lifted){*self->left, self->outer, false} : read_domain(self);
    CV_TRY(join_lifted(self, out, &groups, (cv_join){.kind = CV_JOIN_LEFT}));
    if (counts.count) {
        cv_plan *projection = cv_rows_stack(self->compilation, &out->rows, CV_PLAN_PROJECT);
        projection->assignments = counts;
        projection->columns = cv_plan_offers(arena, projection);
    }
    return CV_OK;
}

/* After a FULL join, either side may be the one that knows the combination. */
static cv_status merge_stand_ins(const lifter *self, lifted *out, const lifted *right) {
    cv_arena *arena = self->arena;
    cv_columns merged = {0};
    for (size_t i = 0; i < self->outer.count; i++) {
        const cv_expr *either;
        CV_TRY(cv_expr_coalesce(cv_compilation_site(self->compilation, out->rows.origin.span),
                                cv_exprs_of(arena, cv_expr_column(arena, out->stand_ins.items[i]),
                                            cv_expr_column(arena, right->stand_ins.items[i])),
                                &either));
        CV_PUSH(arena, merged, cv_rows_compute(self->compilation, &out->rows, either, "$outer"));
    }
    *out = (lifted){out->rows, merged, false};
    return CV_OK;
}

/* An independent input stays as it is, unless its rows are kept without a partner. */
static cv_status lift_join(lifter *self, const cv_plan *plan, lifted *out) {
    cv_join_kind kind = plan->join.kind;
    cv_plan *const *inputs = plan->inputs.items;
    bool lifts_right = is_dependent(self, inputs[1]) || cv_join_pads_side(kind, 0);
    bool lifts_left = is_dependent(self, inputs[0]) || !lifts_right ||
                      (kind != CV_JOIN_INNER && kind != CV_JOIN_RIGHT);
    lifted right = {.rows = as_it_stands(self, inputs[1])};
    *out = (lifted){.rows = as_it_stands(self, inputs[0])};
    if (lifts_left)
        CV_TRY(lift(self, inputs[0], out));
    if (lifts_right)
        CV_TRY(lift(self, inputs[1], &right));

    cv_join join = over_stand_ins(self, plan, lifts_left ? out->stand_ins : right.stand_ins)->join;
    out->rows.origin = plan->origin;
    CV_TRY(lifts_left && lifts_right
               ? join_lifted(self, out, &right, join)
               : cv_rows_join(self->compilation, &out->rows, right.rows, join));
    if (kind == CV_JOIN_FULL)
        return merge_stand_ins(self, out, &right);
    if (!lifts_left || kind == CV_JOIN_RIGHT)
        *out = (lifted){out->rows, right.stand_ins, right.has_no_nulls};
    return CV_OK;
}

static cv_status lift_shared_input(lifter *self, cv_plan *plan, lifted *out) {
    facts *known = facts_of(self, plan);
    if (!known->shared) {
        known->shared = CV_NEW(self->arena, lifted);
        CV_TRY(lift(self, plan, known->shared));
    }
    *out = *known->shared;
    return CV_OK;
}

/* A UNION or a SHARED, which makes all its columns. */
static cv_status lift_sources(lifter *self, const cv_plan *plan, lifted *out) {
    cv_arena *arena = self->arena;
    cv_plan *copy = cv_operator_copy(arena, plan);
    *out = (lifted){{.plan = copy, .origin = plan->origin}, .has_no_nulls = true};
    for (size_t i = 0; i < plan->inputs.count; i++) {
        lifted input;
        CV_TRY((plan->kind == CV_PLAN_SHARED ? lift_shared_input
                                             : lift)(self, plan->inputs.items[i], &input));
        copy->inputs.items[i] = input.rows.plan;
        CV_EACH (column, input.stand_ins)
            CV_PUSH(arena, copy->sources[i], *column);
        out->rows.depth = CV_MAX(out->rows.depth, input.rows.depth + 1);
        out->has_no_nulls &= input.has_no_nulls;
    }
    CV_EACH (outer, self->outer) {
        const cv_column *column =
            cv_column_new(self->compilation->planner, (*outer)->name, (*outer)->type);
        CV_PUSH(arena, copy->columns, column);
        CV_PUSH(arena, out->stand_ins, column);
    }
    return CV_OK;
}

static cv_status lift_one_input(lifter *self, const cv_plan *plan, lifted *out) {
    CV_TRY(lift(self, plan->inputs.items[0], out));
    if (plan->kind == CV_PLAN_LIMIT)
        return limit_each(self, plan, out);
    if (plan->kind == CV_PLAN_SORT)
        return CV_OK;
    cv_plan *copy = over_stand_ins(self, plan, out->stand_ins);
    if (plan->kind == CV_PLAN_AGGREGATE)
        add_stand_ins(self->arena, &copy->aggregate.keys, out);
    if (plan->kind == CV_PLAN_WINDOW)
        add_stand_ins(self->arena, &copy->window.partition, out);
    restack(self, copy, &out->rows);
    return CV_OK;
}

static cv_status lift(lifter *self, cv_plan *plan, lifted *out) {
    if (!is_dependent(self, plan)) {
        *out = read_domain(self);
        return cv_rows_join(self->compilation, &out->rows, as_it_stands(self, plan),
                            (cv_join){.kind = CV_JOIN_INNER});
    }
    if (plan->kind == CV_PLAN_FILTER && lift_by_equalities(self, plan, out))
        return CV_OK;
    if (plan->kind == CV_PLAN_AGGREGATE && !plan->aggregate.keys.count)
        return lift_totals(self, plan, false, out);
    if (plan->kind == CV_PLAN_JOIN)
        return lift_join(self, plan, out);
    return cv_plan_has_fixed_columns(plan) ? lift_sources(self, plan, out)
                                           : lift_one_input(self, plan, out);
}

/* The top of the right plan, where the left rows themselves can serve */

static cv_plan *below_projections(cv_plan *plan, cv_plans *projections, cv_arena *arena) {
    for (; plan->kind == CV_PLAN_PROJECT; plan = plan->inputs.items[0])
        CV_PUSH(arena, *projections, plan);
    return plan;
}

/* If only the last filter is dependent, its conditions become the join's. */
static bool move_filter_to_join(const lifter *self, cv_plan *filter, cv_plans projections,
                                cv_join *join) {
    if (filter->kind != CV_PLAN_FILTER || is_dependent(self, filter->inputs.items[0]))
        return false;
    CV_EACH (projection, projections)
        CV_EACH (assignment, (*projection)->assignments)
            if (reads_outer(self, assignment->expr) || cv_expr_may_fail(assignment->expr))
                return false;
    cv_exprs staying = {0}, moving = {0};
    CV_EACH (condition, filter->conditions) {
        if (moving.count || reads_outer(self, *condition))
            CV_PUSH(self->arena, moving, *condition);
        else
            CV_PUSH(self->arena, staying, *condition);
    }
    CV_EACH (condition, join->conditions)
        CV_PUSH(self->arena, moving, *condition);
    join->conditions = moving;
    filter->conditions = staying;
    if (!staying.count)
        *filter = *filter->inputs.items[0];
    return true;
}

/* Each left row has exactly one partner, so the projections can work on the joined rows. */
static cv_status join_totals(lifter *self, const cv_plan *totals, cv_plans projections,
                             cv_exprs conditions) {
    lifted joined;
    CV_TRY(lift_totals(self, totals, true, &joined));
    for (size_t i = projections.count; i-- > 0;)
        restack(self, projections.items[i], &joined.rows);
    CV_EACH (condition, conditions)
        cv_rows_filter(self->compilation, &joined.rows, *condition);
    *self->left = joined.rows;
    return CV_OK;
}

bool cv_rows_depend_on(cv_compilation *compilation, const cv_rows *right, const cv_rows *left) {
    return survey(compilation, (cv_rows *)left, right->plan).outer.count > 0;
}

/* A copy would share a dependent source with the original, and each join would lift it anew. */
bool cv_rows_can_join_twice(cv_compilation *compilation, const cv_rows *right,
                            const cv_rows *left) {
    cv_rows source = {.plan = repeatable_source(right->plan)};
    return source.plan && !cv_rows_depend_on(compilation, &source, left);
}

cv_status cv_rows_join_dependent(cv_compilation *compilation, cv_rows *left, cv_rows right,
                                 cv_join join) {
    lifter self = survey(compilation, left, right.plan);
    cv_plans projections = {0};
    cv_plan *top = below_projections(right.plan, &projections, self.arena);
    if (!self.outer.count || move_filter_to_join(&self, top, projections, &join))
        return cv_rows_join(compilation, left, right, join);

    bool gives_one_row =
        top->kind == CV_PLAN_AGGREGATE && !top->aggregate.keys.count && is_dependent(&self, top);
    bool keeps_matches = join.kind == CV_JOIN_INNER || join.kind == CV_JOIN_SEMI ||
                         (join.kind == CV_JOIN_SINGLE && !join.conditions.count);
    self.replacements =
        CV_NEW_ARRAY(self.arena, const cv_column *, compilation->planner->column_count);
    self.may_fail =
        dependent_part_may_fail(&self, gives_one_row && keeps_matches ? top : right.plan);
    if (gives_one_row && keeps_matches)
        return join_totals(&self, top, projections, join.conditions);

    lifted partners;
    CV_TRY(lift(&self, right.plan, &partners));
    lifted joined = {*left, self.outer, false};
    CV_TRY(join_lifted(&self, &joined, &partners, join));
    *left = joined.rows;
    return CV_OK;
}
