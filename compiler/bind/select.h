/* Binds queries. Each group of functions names the file that holds it. */
#pragma once

#include "compiler/bind/scope.h"

/* A key of GROUP BY, or a call of an aggregate function. */
typedef struct cv_grouped {
    const cv_ast *tree;
    const cv_expr *value; /* In the grouped rows. */
    cv_exprs operands;    /* A call's arguments, then its ORDER BY keys: columns or constants. */
    /* It reads what a view has only after its own aggregation, such as a calculated measure. */
    bool is_late;
    const cv_ast *row_counter; /* For COUNT(*): the view's column that is summed in its place. */
} cv_grouped;

typedef CV_LIST(cv_grouped) cv_groupeds;

/* What the names of a subquery say. */
typedef struct cv_subquery_outline {
    cv_names titles;
    cv_asts borrowed; /* Its mentions of the query's columns, and its aggregates over just those. */
} cv_subquery_outline;

typedef struct cv_select {
    cv_compilation *compilation;
    cv_arena *arena;
    cv_scope scope;
    const cv_ast_query *query;
    cv_rows rows; /* So far. Binding an expression may stack operators on them. */

    cv_asts items; /* With stars expanded. */
    cv_names titles;
    cv_map first_titles; /* By name, into `titles`. Only for an ORDER BY. */
    cv_columns results;  /* The items' values, once bound. */

    cv_asts conditions; /* The conjuncts of WHERE. */
    bool *is_applied;   /* For each: a view has seen to it. */
    cv_asts mentions;   /* The columns named outside WHERE and outside aggregates. */
    cv_groupeds keys, aggregates;
    cv_map aggregate_places;     /* From a call's hash to its place among them. */
    size_t set_count;            /* Of grouping sets; 0 for a plain GROUP BY. */
    const cv_column *set_number; /* In the grouped rows, if there are sets. */
    cv_sort_keys default_order;  /* A view's own. */

    cv_map outlines;              /* Of its subqueries, by address. */
    cv_subquery_outline *outline; /* The one that is being made. */

    bool is_grouped; /* It has GROUP BY, HAVING or an aggregate. */
    /* Where the expression being bound stands. */
    bool sees_groups, sees_windows, sees_titles;
} cv_select;

/* query.c */

cv_status cv_query_bind(const cv_scope *outer, const cv_ast_query *query, cv_outcome *outcome);

/* Keeps the rows that meet a condition over their titles, as a WHERE would. */
cv_status cv_query_filter(cv_compilation *compilation, const cv_ast *condition,
                          cv_outcome *outcome);

/* named.c */

/* For cv_compilation.read_sql_view. */
cv_status cv_sql_view_read(cv_compilation *compilation, const cv_object *object,
                           const cv_object_name *name, cv_outcome *outcome);

/* The same for one that hands placeholders on to the views that it names. */
cv_status cv_sql_view_read_with(cv_compilation *compilation, const cv_object *object,
                                const cv_object_name *name, cv_ast_placeholders placeholders,
                                cv_outcome *outcome);

/* Brings one of WITH into the scope. It is bound when it is first read. */
void cv_cte_declare(cv_scope *scope, const cv_ast_cte *stated);

/* Lets the queries in the scope read rows by a name, as if WITH had given it. */
void cv_cte_supply(cv_scope *scope, const char *name, cv_outcome outcome);

/* Binds a query that the compiler has written, on one line. Its errors point at `span`. */
cv_status cv_recipe_bind(const cv_scope *scope, const char *sql, cv_span span, cv_outcome *outcome);

/* The titles alone, for an outline. */
cv_status cv_sql_view_outline(cv_compilation *compilation, const cv_object *object,
                              const cv_object_name *name, cv_outcome *outcome);

/* Leaves *outcome without titles if no common table expression has the name. */
cv_status cv_cte_read(const cv_scope *scope, const char *name, cv_outcome *outcome);

/* select.c */

/* Binds a SELECT, or else the ORDER BY and LIMIT of another query, whose rows *outcome holds. */
cv_status cv_select_bind(const cv_scope *outer, const cv_ast_query *query, cv_outcome *outcome);

/* variables.c */

bool cv_scope_means_variable(const cv_scope *scope, const cv_ast *node);

/* Turns each such name in the query's clauses into a mention of the variable. */
void cv_select_settle_variables(cv_select *select);

/* propagate.c */

/* Drops the items that compilation->narrowing does not want. */
void cv_select_narrow(cv_select *select);

/* from.c */

/* Puts the ranges in the scope, and notes the columns that the joins read. */
cv_status cv_from_describe(cv_select *select);

/* Makes the result of a query the only range. */
cv_status cv_from_result(cv_select *select, const cv_outcome *outcome);

/* Reads the ranges' used columns and joins them, into select->rows. */
cv_status cv_from_read(cv_select *select);

/* outer.c */

/* The SELECT that a scope with ranges belongs to. */
cv_select *cv_select_of(const cv_scope *scope);

/* `depth` is how deep in its expression the subquery lies. */
cv_status cv_select_outline(cv_select *select, const cv_ast_query *query, unsigned depth,
                            const cv_subquery_outline **out);

/* An aggregate belongs to the nearest query whose columns it names. */
cv_select *cv_aggregate_owner(cv_select *select, const cv_ast *call);

/* Marks the query's own columns that a tree names as used, and adds their mentions to the list. */
cv_status cv_select_use(cv_select *select, const cv_ast *tree, cv_asts *mentions);

/* view.c */

cv_status cv_view_describe(cv_select *select, const cv_view *view, cv_range *range);

/* Reads a view as a table: aggregated as modelled, for the columns that the query names. */
cv_status cv_view_read(cv_select *select, cv_range *range, cv_rows *rows);

/* Whether the query's aggregates take the place of those of the one view that it reads. */
bool cv_view_gives_way(const cv_select *select);

/* Then this does FROM, WHERE and GROUP BY together. */
cv_status cv_view_read_grouped(cv_select *select);

/* known.c */

/* The place of the item with this title, or SIZE_MAX. */
size_t cv_select_find_title(const cv_select *select, const cv_ast *mention);

bool cv_is_aggregate(const cv_ast *node);

/* The key, or the aggregate, that is the same as the tree; else NULL. */
const cv_grouped *cv_group_key(const cv_select *select, const cv_ast *tree);
const cv_grouped *cv_group_call(const cv_select *select, const cv_ast *tree);

/* Adds a call that is not among select->aggregates yet. */
void cv_group_note_call(cv_select *select, const cv_ast *tree);

/* group.c */

/* Binds the arguments of one of select->aggregates in the rows, and gives it its value. */
cv_status cv_group_add_call(cv_select *select, cv_grouped *call, cv_aggregate *aggregate);

typedef enum cv_calls {
    CV_ALL_CALLS,
    CV_EARLY_CALLS,
    CV_LATE_CALLS
} cv_calls;

/* Groups the rows by select->keys, with those of the aggregates. */
cv_status cv_group_rows(cv_select *select, cv_calls which);

/* sets.c */

/* Aggregates the rows once for each set, when keys and operands have been bound. */
cv_status cv_sets_aggregate(cv_select *select,
                            cv_status (*aggregate)(cv_select *select, cv_calls which));

/* Reads the view anew for each set, as if that were the query's GROUP BY. */
cv_status cv_sets_read_each(cv_select *select, cv_status (*read_grouped)(cv_select *select));

/* GROUPING and GROUPING_ID */
bool cv_is_grouping(const cv_ast *node);
cv_status cv_grouping_bind(cv_select *select, const cv_ast *call, const cv_expr **out);

/* expression.c */

cv_status cv_select_value(cv_select *select, const cv_ast *tree, const cv_expr **out);
cv_status cv_select_condition(cv_select *select, const cv_ast *tree, const cv_expr **out);

/* The value, computed in the rows. */
cv_status cv_select_column(cv_select *select, const cv_ast *tree, const char *name,
                           const cv_column **out);

/* The values of a call's arguments and of its ORDER BY keys, as columns or constants. */
cv_status cv_select_operands(cv_select *select, const cv_ast *call, cv_exprs *operands);

/* Takes the separator of STRING_AGG off its arguments. It is empty for any other call. */
cv_status cv_select_separator(cv_select *select, const cv_ast *call, cv_exprs *args,
                              cv_text *separator);

/* Keeps the rows that meet all the conjuncts. */
cv_status cv_select_filter(cv_select *select, cv_asts conjuncts);

/* The same for those of WHERE that no view has seen to. */
cv_status cv_select_where(cv_select *select);

/* subquery.c */

/* Joins the subquery of the node to the rows, and gives the node's value. `operands` are
 * what ANY or ALL compares with it. */
cv_status cv_subquery_bind(cv_select *select, const cv_ast *node, cv_exprs operands,
                           const cv_expr **out);

/* Applies a predicate such as IN (SELECT ...) as a semi or anti join. */
cv_status cv_subquery_filter(cv_select *select, const cv_ast *node, bool negated,
                             cv_exprs operands);
