/* One SELECT, clause by clause. It first finds out which columns it names, because that decides
 * what the views in FROM mean. */
#include "compiler/bind/select.h"

#include "base/limits.h"
#include "compiler/build/rows.h"
#include "expr/infer.h"
#include "syntax/walk.h"

#include <stdlib.h>

/* Finding what the query names */

static cv_status check_width(const cv_select *select, size_t count, const char *what,
                             cv_span span) {
    if (count <= CV_MAX_SELECT_COLUMNS)
        return CV_OK;
    return cv_fail(select->compilation->err, CV_E_UNSUPPORTED, span, "a SELECT has more than %d %s",
                   CV_MAX_SELECT_COLUMNS, what);
}

static cv_status list_items(cv_select *select) {
    CV_EACH (item, select->query->items) {
        if (item->value->kind == CV_AST_STAR) {
            CV_TRY(cv_scope_expand(&select->scope, item->value, &select->items));
            cv_scope_note_star(&select->scope, item->value);
            while (select->titles.count < select->items.count)
                CV_PUSH(select->arena, select->titles,
                        select->items.items[select->titles.count]->name);
        } else {
            CV_PUSH(select->arena, select->items, item->value);
            CV_PUSH(select->arena, select->titles, item->title);
        }
        CV_TRY(check_width(select, select->items.count, "columns", item->value->span));
    }
    return CV_OK;
}

static cv_status survey_aggregate(cv_select *select, const cv_ast *call) {
    if (cv_aggregate_owner(select, call) != select)
        return cv_select_use(select, call, NULL);
    if (cv_group_call(select, call))
        return CV_OK;
    cv_group_note_call(select, call);
    CV_TRY(check_width(select, select->aggregates.count, "aggregates", call->span));
    return cv_select_use(select, call, NULL);
}

/* Collects the aggregates of an expression, and the columns that it names outside them. */
static cv_status survey(cv_select *select, const cv_ast *tree, bool sees_titles, unsigned depth) {
    if (cv_is_aggregate(tree))
        return survey_aggregate(select, tree);
    if (tree->kind == CV_AST_COLUMN) {
        bool is_title = sees_titles && !cv_scope_find(&select->scope, tree) &&
                        cv_select_find_title(select, tree) != SIZE_MAX;
        return is_title ? CV_OK : cv_select_use(select, tree, &select->mentions);
    }
    for (size_t i = 0; i < cv_ast_child_count(tree); i++)
        CV_TRY(survey(select, cv_ast_child(tree, i), sees_titles, depth + 1));
    if (!tree->query)
        return CV_OK;
    const cv_subquery_outline *outline;
    CV_TRY(cv_select_outline(select, tree->query, depth, &outline));
    CV_EACH (part, outline->borrowed)
        CV_TRY(survey(select, *part, false, depth + 1));
    return CV_OK;
}

/* The item that a key of ORDER BY stands for, by position, title or likeness; else SIZE_MAX. */
static cv_status find_item(const cv_select *select, const cv_ast *key, size_t *place) {
    cv_error *err = select->compilation->err;
    if (key->kind == CV_AST_NUMBER) {
        char *digits = cv_strndup(select->arena, key->text.bytes, key->text.size), *end;
        *place = strtoull(digits, &end, 10) - 1;
        if (*end || *place >= select->items.count)
            return cv_fail(err, CV_E_SYNTAX, key->span,
                           "ORDER BY %s names no column: the query has %zu", digits,
                           select->items.count);
        return CV_OK;
    }
    *place = cv_select_find_title(select, key);
    if (*place != SIZE_MAX && select->first_titles.count == select->titles.count)
        return CV_OK;
    for (size_t i = 0; i < select->items.count; i++) {
        const cv_ast *item = select->items.items[i];
        if (*place == SIZE_MAX && cv_scope_same(&select->scope, item, key))
            *place = i;
        else if (*place != SIZE_MAX && key->kind == CV_AST_COLUMN && !key->table &&
                 strcmp(select->titles.items[i], key->name) == 0 &&
                 !cv_scope_same(&select->scope, item, select->items.items[*place]))
            return cv_fail(err, CV_E_AMBIGUOUS_COLUMN, key->span,
                           "several columns of the result are called \"%s\"", key->name);
    }
    return CV_OK;
}

static cv_status survey_clauses(cv_select *select) {
    const cv_ast_query *query = select->query;
    CV_EACH (item, select->items)
        CV_TRY(survey(select, *item, false, 1));
    if (query->where) {
        CV_TRY(cv_select_use(select, query->where, NULL));
        cv_ast_conjuncts(select->arena, query->where, &select->conditions);
    }
    select->is_applied = CV_NEW_ARRAY(select->arena, bool, select->conditions.count);
    CV_EACH (key, query->group_by) {
        CV_TRY(cv_select_use(select, *key, &select->mentions));
        CV_PUSH(select->arena, select->keys, (cv_grouped){.tree = *key});
    }
    if (query->having)
        CV_TRY(survey(select, query->having, false, 1));
    CV_EACH (order, query->order_by) {
        size_t place;
        CV_TRY(find_item(select, order->key, &place));
        if (place == SIZE_MAX)
            CV_TRY(survey(select, order->key, true, 1));
    }
    select->set_count = query->grouping_sets.count;
    select->is_grouped =
        select->keys.count || select->set_count || select->aggregates.count || query->having;
    return CV_OK;
}

/* Building */

static cv_status read_and_group(cv_select *select) {
    if (cv_view_gives_way(select))
        return cv_view_read_grouped(select);
    CV_TRY(cv_from_read(select));
    CV_TRY(cv_select_where(select));
    return select->is_grouped ? cv_group_rows(select, CV_ALL_CALLS) : CV_OK;
}

static cv_status bind_items(cv_select *select) {
    cv_asts conjuncts = {0};
    select->sees_groups = select->is_grouped;
    if (select->query->having)
        cv_ast_conjuncts(select->arena, select->query->having, &conjuncts);
    CV_TRY(cv_select_filter(select, conjuncts));

    select->sees_windows = true;
    for (size_t i = 0; i < select->items.count; i++) {
        const cv_column *column;
        CV_TRY(cv_select_column(select, select->items.items[i], select->titles.items[i], &column));
        CV_PUSH(select->arena, select->results, column);
    }
    return CV_OK;
}

static bool is_distinct(const cv_select *select) {
    return select->query->kind == CV_AST_SELECT && select->query->distinct;
}

static cv_status bind_order(cv_select *select, cv_sort_keys *keys) {
    select->sees_titles = true;
    CV_EACH (order, select->query->order_by) {
        cv_sort_key key = {NULL, order->descending, order->nulls_first};
        size_t place;
        CV_TRY(find_item(select, order->key, &place));
        if (place != SIZE_MAX)
            key.column = select->results.items[place];
        else if (is_distinct(select))
            return cv_fail(select->compilation->err, CV_E_GROUPING, order->key->span,
                           "with DISTINCT, ORDER BY takes only what is selected");
        else
            CV_TRY(cv_select_column(select, order->key, "$order", &key.column));
        CV_PUSH(select->arena, *keys, key);
    }
    return CV_OK;
}

static cv_status bind_count(cv_select *select, const cv_ast *tree, const char *what,
                            uint64_t *count) {
    if (!tree)
        return CV_OK;
    cv_binder binder = cv_compilation_binder(select->compilation);
    const cv_expr *constant;
    int64_t value;
    cv_infer_marker(binder.environment, tree, CV_TYPE(BIGINT));
    CV_TRY(cv_bind_constant(&binder, tree, &constant));
    if (constant->value.is_null)
        return CV_OK;
    CV_TRY(cv_compilation_count(select->compilation, constant, tree->span, what, &value));
    *count = (uint64_t)value;
    return CV_OK;
}

static cv_status arrange(cv_select *select) {
    cv_compilation *compilation = select->compilation;
    const cv_ast_query *query = select->query;
    cv_sort_keys keys = {0};
    CV_TRY(bind_order(select, &keys));
    if (is_distinct(select))
        cv_rows_distinct(compilation, &select->rows, select->results);
    CV_EACH (key, select->default_order)
        if (cv_columns_find(select->rows.plan->columns, key->column) != SIZE_MAX)
            CV_PUSH(select->arena, keys, *key);
    if (keys.count)
        cv_rows_stack(compilation, &select->rows, CV_PLAN_SORT)->sort.keys = keys;

    cv_limit limit = {.count = INT64_MAX};
    CV_TRY(bind_count(select, query->limit, "LIMIT", &limit.count));
    CV_TRY(bind_count(select, query->offset, "OFFSET", &limit.offset));
    if (limit.count != INT64_MAX || limit.offset)
        cv_rows_stack(compilation, &select->rows, CV_PLAN_LIMIT)->limit = limit;
    return CV_OK;
}

static cv_status describe(cv_select *select, const cv_outcome *outcome) {
    if (select->query->kind != CV_AST_SELECT) {
        CV_TRY(cv_from_result(select, outcome));
        select->titles = outcome->titles;
        cv_ast star = {.kind = CV_AST_STAR, .span = select->query->span};
        return cv_scope_expand(&select->scope, &star, &select->items);
    }
    CV_TRY(cv_from_describe(select));
    return list_items(select);
}

static void index_titles(cv_select *select) {
    for (size_t i = select->query->order_by.count ? select->titles.count : 0; i-- > 0;)
        cv_map_put(select->arena, &select->first_titles, select->titles.items[i],
                   &select->titles.items[i]);
}

cv_status cv_select_bind(const cv_scope *outer, const cv_ast_query *query, cv_outcome *outcome) {
    cv_compilation *compilation = outer->compilation;
    cv_select *select = CV_NEW(compilation->arena, cv_select);
    *select = (cv_select){.compilation = compilation,
                          .arena = compilation->arena,
                          .scope = cv_scope_within(outer),
                          .query = query};
    CV_TRY(describe(select, outcome));
    index_titles(select);
    cv_select_narrow(select);
    cv_select_settle_variables(select);
    CV_TRY(survey_clauses(select));
    if (outer->is_outline) {
        *outcome = (cv_outcome){.titles = select->titles};
        return CV_OK;
    }
    CV_TRY(read_and_group(select));
    CV_TRY(bind_items(select));
    CV_TRY(arrange(select));
    *outcome = (cv_outcome){select->rows, select->results, select->titles};
    return CV_OK;
}
