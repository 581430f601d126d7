/* Subqueries in expressions. Each is a plan that is joined to the rows, and may read them. */
#include "compiler/bind/select.h"

#include "compiler/build/combine.h"
#include "compiler/build/correlate.h"
#include "compiler/build/rows.h"

/* With a `width` of 0, any number of columns will do. */
static cv_status bind_query(cv_select *select, const cv_ast *node, size_t width,
                            cv_outcome *outcome) {
    CV_TRY(cv_nested_query_bind(&select->scope, node->query, outcome));
    if (width && outcome->columns.count != width)
        return cv_fail(select->compilation->err, CV_E_SYNTAX, node->span,
                       "the subquery gives %zu columns where %zu are needed",
                       outcome->columns.count, width);
    return CV_OK;
}

static cv_status join_mark(cv_select *select, cv_rows right, cv_exprs conditions,
                           const cv_expr **mark) {
    cv_join join = {CV_JOIN_MARK, conditions,
                    cv_column_new(select->compilation->planner, "$found", CV_TYPE(BOOLEAN))};
    *mark = cv_expr_column(select->arena, join.mark);
    return cv_rows_join_dependent(select->compilation, &select->rows, right, join);
}

/* For EXISTS, neither the values nor the order count, and one row is enough. */
static cv_rows any_row(cv_select *select, cv_rows rows) {
    while (rows.plan->kind == CV_PLAN_PROJECT || rows.plan->kind == CV_PLAN_SORT)
        rows.plan = rows.plan->inputs.items[0];
    if (!cv_rows_depend_on(select->compilation, &rows, &select->rows))
        cv_rows_stack(select->compilation, &rows, CV_PLAN_LIMIT)->limit.count = 1;
    return rows;
}

/* ANY, ALL and IN */

typedef struct quantified {
    cv_comparison comparison; /* ALL is NOT ANY with the opposite one. */
    cv_exprs operands;        /* Several for a row. */
    cv_outcome values;
    bool is_correlated;
} quantified;

static cv_status bind_quantified(cv_select *select, const cv_ast *node, cv_exprs operands,
                                 quantified *test) {
    static const cv_comparison opposites[] = {
        [CV_EQUAL] = CV_NOT_EQUAL,       [CV_NOT_EQUAL] = CV_EQUAL,
        [CV_LESS] = CV_GREATER_OR_EQUAL, [CV_GREATER_OR_EQUAL] = CV_LESS,
        [CV_GREATER] = CV_LESS_OR_EQUAL, [CV_LESS_OR_EQUAL] = CV_GREATER,
    };
    cv_comparison stated = cv_bind_comparison(node);
    *test = (quantified){.comparison = node->kind == CV_AST_ALL ? opposites[stated] : stated,
                         .operands = operands};
    if (operands.count > 1 && test->comparison != CV_EQUAL)
        return cv_fail(select->compilation->err, CV_E_UNSUPPORTED, node->span,
                       "a row can be compared with a subquery only by IN or NOT IN");
    CV_TRY(bind_query(select, node, operands.count, &test->values));
    test->is_correlated = cv_rows_depend_on(select->compilation, &test->values.rows, &select->rows);
    return CV_OK;
}

/* That an outer row and a row of `values` compare as true; with `or_unknown`, as not false. */
static cv_status comparisons(cv_select *select, const quantified *test, const cv_outcome *values,
                             bool or_unknown, cv_span span, cv_exprs *conditions) {
    cv_arena *arena = select->arena;
    *conditions = (cv_exprs){0};
    for (size_t i = 0; i < test->operands.count; i++) {
        const cv_expr *condition;
        CV_TRY(cv_expr_compare(cv_compilation_site(select->compilation, span), test->comparison,
                               test->operands.items[i],
                               cv_expr_column(arena, values->columns.items[i]), &condition));
        if (or_unknown)
            condition =
                cv_expr_or(arena, cv_exprs_of(arena, condition, cv_expr_is_null(arena, condition)));
        CV_PUSH(arena, *conditions, condition);
    }
    return CV_OK;
}

/* For one operand: the subquery has a row, and either it holds a NULL or the operand is one. */
static cv_status bind_single_unknown(cv_select *select, const quantified *test, cv_span span,
                                     const cv_expr **unknown) {
    cv_compilation *compilation = select->compilation;
    cv_arena *arena = select->arena;
    cv_outcome values = cv_rows_share(compilation, &test->values);
    cv_exprs value = cv_exprs_of(arena, cv_expr_column(arena, values.columns.items[0]), NULL);
    cv_aggregate counts = {0};
    cv_aggregate_call all, known;
    CV_TRY(cv_rows_call(compilation, &values.rows, CV_AGGREGATE_COUNT, false, (cv_exprs){0},
                        "$rows", span, &all));
    CV_TRY(cv_rows_call(compilation, &values.rows, CV_AGGREGATE_COUNT, false, value, "$values",
                        span, &known));
    CV_PUSH(arena, counts.calls, all);
    CV_PUSH(arena, counts.calls, known);
    cv_rows_aggregate(compilation, &values.rows, counts);
    CV_TRY(
        cv_rows_join(compilation, &select->rows, values.rows, (cv_join){.kind = CV_JOIN_SINGLE}));

    cv_expr_site site = cv_compilation_site(compilation, span);
    const cv_expr *rows = cv_expr_column(arena, all.result), *has_row, *has_null;
    CV_TRY(cv_expr_compare(site, CV_GREATER, rows, cv_expr_integer(arena, 0), &has_row));
    CV_TRY(cv_expr_compare(site, CV_GREATER, rows, cv_expr_column(arena, known.result), &has_null));
    cv_exprs either = cv_exprs_of(arena, has_null, cv_expr_is_null(arena, test->operands.items[0]));
    *unknown = cv_expr_and(arena, cv_exprs_of(arena, has_row, cv_expr_or(arena, either)));
    return CV_OK;
}

static cv_status bind_found(cv_select *select, const quantified *test, cv_span span,
                            const cv_expr **found) {
    cv_outcome values = cv_rows_share(select->compilation, &test->values);
    cv_exprs conditions;
    CV_TRY(comparisons(select, test, &values, false, span, &conditions));
    return join_mark(select, values.rows, conditions, found);
}

static const cv_expr *any_is_null(cv_arena *arena, cv_exprs row) {
    cv_exprs tests = {0};
    CV_EACH (each, row)
        CV_PUSH(arena, tests, cv_expr_is_null(arena, *each));
    return cv_expr_or(arena, tests);
}

/* For a row: a pair that is not false, and holds a NULL on one side or on both. Each of these two
 * joins has a key, so that the many pairs without a NULL are never tried. */
static cv_status bind_row_unknown(cv_select *select, const quantified *test, cv_span span,
                                  const cv_expr **unknown) {
    cv_arena *arena = select->arena;
    const cv_column *own = cv_rows_compute(select->compilation, &select->rows,
                                           any_is_null(arena, test->operands), "$has_null");
    const cv_expr *found[2];
    for (size_t on_both = 0; on_both < 2; on_both++) {
        cv_outcome values = cv_rows_share(select->compilation, &test->values);
        cv_exprs row = {0}, conditions;
        CV_EACH (column, values.columns)
            CV_PUSH(arena, row, cv_expr_column(arena, *column));
        const cv_expr *has_null = any_is_null(arena, row), *key;
        if (on_both)
            cv_rows_filter(select->compilation, &values.rows, has_null);
        const cv_column *wanted =
            cv_rows_compute(select->compilation, &values.rows,
                            on_both ? has_null : cv_expr_not(arena, has_null), "$wanted");
        CV_TRY(cv_expr_compare(cv_compilation_site(select->compilation, span), CV_EQUAL,
                               cv_expr_column(arena, own), cv_expr_column(arena, wanted), &key));
        CV_TRY(comparisons(select, test, &values, true, span, &conditions));
        CV_PUSH(arena, conditions, key);
        CV_TRY(join_mark(select, values.rows, conditions, &found[on_both]));
    }
    *unknown = cv_expr_or(arena, cv_exprs_of(arena, found[0], found[1]));
    return CV_OK;
}

/* Where no comparison is true: whether some is unknown. */
static cv_status bind_unknown(cv_select *select, const quantified *test, cv_span span,
                              const cv_expr **unknown) {
    return test->operands.count == 1 ? bind_single_unknown(select, test, span, unknown)
                                     : bind_row_unknown(select, test, span, unknown);
}

/* Where no comparison is true, one that is not false is unknown. */
static cv_status bind_twice(cv_select *select, const quantified *test, cv_span span,
                            const cv_expr *results[2]) {
    cv_outcome readings[] = {cv_rows_copy(select->compilation, &test->values), test->values};
    for (size_t or_unknown = 0; or_unknown < 2; or_unknown++) {
        cv_exprs conditions;
        CV_TRY(comparisons(select, test, &readings[or_unknown], or_unknown, span, &conditions));
        CV_TRY(join_mark(select, readings[or_unknown].rows, conditions, &results[or_unknown]));
    }
    return CV_OK;
}

/* Reads a correlated subquery once, and counts the comparisons that are true and unknown. */
static cv_status bind_counted(cv_select *select, const quantified *test, cv_span span,
                              const cv_expr *results[2]) {
    cv_compilation *compilation = select->compilation;
    cv_arena *arena = select->arena;
    cv_expr_site site = cv_compilation_site(compilation, span);
    cv_rows rows = test->values.rows;
    cv_exprs conditions;
    CV_TRY(comparisons(select, test, &test->values, false, span, &conditions));
    const cv_expr *matches = cv_expr_and(arena, conditions), *zero = cv_expr_integer(arena, 0);
    const cv_expr *tests[] = {matches, cv_expr_is_null(arena, matches)};
    cv_aggregate counts = {0};
    for (size_t i = 0; i < CV_COUNT_OF(tests); i++) {
        const cv_expr *counted;
        cv_aggregate_call call;
        CV_TRY(cv_expr_case(site, cv_exprs_of(arena, tests[i], zero), &counted));
        CV_TRY(cv_rows_call(compilation, &rows, CV_AGGREGATE_COUNT, false,
                            cv_exprs_of(arena, counted, NULL), "$matches", span, &call));
        CV_PUSH(arena, counts.calls, call);
        CV_TRY(cv_expr_compare(site, CV_GREATER, cv_expr_column(arena, call.result), zero,
                               &results[i]));
    }
    cv_rows_aggregate(compilation, &rows, counts);
    return cv_rows_join_dependent(compilation, &select->rows, rows,
                                  (cv_join){.kind = CV_JOIN_SINGLE});
}

/* True if some comparison is true, else unknown if some comparison is, else false. */
static cv_status bind_any(cv_select *select, const quantified *test, cv_span span,
                          const cv_expr **out) {
    cv_arena *arena = select->arena;
    const cv_expr *results[2]; /* Some comparison is true; some is unknown. */
    if (test->is_correlated &&
        cv_rows_can_join_twice(select->compilation, &test->values.rows, &select->rows)) {
        CV_TRY(bind_twice(select, test, span, results));
    } else if (test->is_correlated) {
        CV_TRY(bind_counted(select, test, span, results));
    } else {
        CV_TRY(bind_found(select, test, span, &results[0]));
        CV_TRY(bind_unknown(select, test, span, &results[1]));
    }
    const cv_expr *unknown =
        cv_expr_and(arena, cv_exprs_of(arena, results[1], cv_expr_null(arena, CV_TYPE(BOOLEAN))));
    *out = cv_expr_or(arena, cv_exprs_of(arena, results[0], unknown));
    return CV_OK;
}

cv_status cv_subquery_bind(cv_select *select, const cv_ast *node, cv_exprs operands,
                           const cv_expr **out) {
    if (node->kind == CV_AST_ANY || node->kind == CV_AST_ALL) {
        quantified test;
        CV_TRY(bind_quantified(select, node, operands, &test));
        CV_TRY(bind_any(select, &test, node->span, out));
        *out = node->kind == CV_AST_ALL ? cv_expr_not(select->arena, *out) : *out;
        return CV_OK;
    }
    cv_outcome outcome;
    CV_TRY(bind_query(select, node, node->kind == CV_AST_EXISTS ? 0 : 1, &outcome));
    if (node->kind == CV_AST_EXISTS)
        return join_mark(select, any_row(select, outcome.rows), (cv_exprs){0}, out);
    *out = cv_expr_column(select->arena, outcome.columns.items[0]);
    return cv_rows_join_dependent(select->compilation, &select->rows, outcome.rows,
                                  (cv_join){.kind = CV_JOIN_SINGLE});
}

/* NOT IN and ALL keep a row unless some comparison is true or unknown. */
static cv_status filter_by_none(cv_select *select, const quantified *test, cv_span span) {
    cv_join join = {.kind = CV_JOIN_ANTI};
    if (test->is_correlated) {
        CV_TRY(comparisons(select, test, &test->values, true, span, &join.conditions));
        return cv_rows_join_dependent(select->compilation, &select->rows, test->values.rows, join);
    }
    /* Here that join would have no key. */
    const cv_expr *found;
    CV_TRY(bind_found(select, test, span, &found));
    cv_rows_filter(select->compilation, &select->rows, cv_expr_not(select->arena, found));
    CV_TRY(bind_unknown(select, test, span, &found));
    cv_rows_filter(select->compilation, &select->rows, cv_expr_not(select->arena, found));
    return CV_OK;
}

cv_status cv_subquery_filter(cv_select *select, const cv_ast *node, bool negated,
                             cv_exprs operands) {
    cv_join join = {.kind = negated != (node->kind == CV_AST_ALL) ? CV_JOIN_ANTI : CV_JOIN_SEMI};
    quantified test;
    if (node->kind == CV_AST_EXISTS) {
        CV_TRY(bind_query(select, node, 0, &test.values));
        test.values.rows = any_row(select, test.values.rows);
    } else {
        CV_TRY(bind_quantified(select, node, operands, &test));
        if (join.kind == CV_JOIN_ANTI)
            return filter_by_none(select, &test, node->span);
        CV_TRY(comparisons(select, &test, &test.values, false, node->span, &join.conditions));
    }
    return cv_rows_join_dependent(select->compilation, &select->rows, test.values.rows, join);
}
