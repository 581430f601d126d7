#include "compiler/plan/walk.h"

#include "expr/reuse.h"
#include "expr/walk.h"

typedef struct address_key {
    char text[CV_ADDRESS_KEY_BYTES + 1];
} address_key;

static address_key key_of(const cv_plan *plan) {
    address_key key = {{0}};
    cv_address_key(key.text, plan);
    return key;
}

void *cv_plan_map_get(const cv_map *map, const cv_plan *plan) {
    return cv_map_get(map, key_of(plan).text);
}

void cv_plan_map_put(cv_arena *arena, cv_map *map, const cv_plan *plan, const void *value) {
    cv_map_put(arena, map, cv_strdup(arena, key_of(plan).text), value);
}

typedef struct listing {
    cv_arena *arena;
    cv_map seen;
    cv_plans operators, shared;
} listing;

static void list_below(listing *list, const cv_plan *plan) {
    if (plan->kind != CV_PLAN_SHARED) {
        CV_EACH (input, plan->inputs)
            __builtin_prefetch(*input);
        CV_EACH (input, plan->inputs)
            list_below(list, *input);
    } else if (!cv_plan_map_get(&list->seen, plan->inputs.items[0])) {
        cv_plan *shared = plan->inputs.items[0];
        cv_plan_map_put(list->arena, &list->seen, shared, shared);
        list_below(list, shared);
        CV_PUSH(list->arena, list->shared, shared);
    }
    CV_PUSH(list->arena, list->operators, (cv_plan *)plan);
}

cv_plans cv_plan_operators(cv_arena *arena, const cv_plan *root) {
    listing list = {.arena = arena};
    list_below(&list, root);
    return list.operators;
}

cv_plans cv_plan_trees(cv_arena *arena, const cv_plan *root) {
    listing list = {.arena = arena};
    list_below(&list, root);
    cv_plans trees = {0};
    CV_PUSH(arena, trees, (cv_plan *)root);
    for (size_t i = list.shared.count; i-- > 0;)
        CV_PUSH(arena, trees, list.shared.items[i]);
    return trees;
}

static void visit_columns(cv_columns columns, const cv_read_visitor *visitor) {
    CV_EACH (column, columns)
        visitor->column(visitor->context, column);
}

static void visit_exprs(cv_exprs exprs, const cv_read_visitor *visitor) {
    CV_EACH (expr, exprs)
        __builtin_prefetch(*expr);
    CV_EACH (expr, exprs)
        visitor->expr(visitor->context, expr);
}

static void visit_sort_keys(cv_sort_keys keys, const cv_read_visitor *visitor) {
    CV_EACH (key, keys)
        visitor->column(visitor->context, &key->column);
}

static void visit_call(const cv_aggregate_call *call, const cv_read_visitor *visitor) {
    visit_columns(call->args, visitor);
    visit_sort_keys(call->order, visitor);
}

void cv_plan_visit_reads(const cv_plan *plan, const cv_read_visitor *visitor) {
    switch (plan->kind) {
    case CV_PLAN_SCAN:
        visit_exprs(plan->scan.conditions, visitor);
        break;
    case CV_PLAN_FILTER:
        visit_exprs(plan->conditions, visitor);
        break;
    case CV_PLAN_PROJECT:
        CV_EACH (assignment, plan->assignments)
            visitor->expr(visitor->context, &assignment->expr);
        break;
    case CV_PLAN_JOIN:
        visit_exprs(plan->join.conditions, visitor);
        break;
    case CV_PLAN_AGGREGATE:
        visit_columns(plan->aggregate.keys, visitor);
        CV_EACH (call, plan->aggregate.calls)
            visit_call(call, visitor);
        break;
    case CV_PLAN_UNION:
    case CV_PLAN_SHARED:
        for (size_t i = 0; i < plan->inputs.count; i++)
            visit_columns(plan->sources[i], visitor);
        break;
    case CV_PLAN_WINDOW:
        visit_columns(plan->window.partition, visitor);
        visit_sort_keys(plan->window.order, visitor);
        visit_sort_keys(plan->window.ties, visitor);
        CV_EACH (call, plan->window.calls)
            visit_call(&call->call, visitor);
        break;
    case CV_PLAN_SORT:
        visit_sort_keys(plan->sort.keys, visitor);
        break;
    case CV_PLAN_FAN_OUT:
        if (plan->fan_out.value)
            visitor->column(visitor->context, (const cv_column **)&plan->fan_out.value);
        break;
    case CV_PLAN_TRACE:
        if (plan->trace.partition)
            visitor->column(visitor->context, (const cv_column **)&plan->trace.partition);
        break;
    case CV_PLAN_EXCHANGE:
        visit_columns(plan->exchange.keys, visitor);
        break;
    case CV_PLAN_VALUES:
    case CV_PLAN_LIMIT:
    case CV_PLAN_FAN_IN:
        break;
    }
}

typedef struct collector {
    cv_arena *arena;
    cv_columns columns;
} collector;

static void collect_all(collector *found, cv_columns columns) {
    CV_EACH (column, columns)
        CV_PUSH(found->arena, found->columns, *column);
}

static void collect_column(void *context, const cv_column **column) {
    collector *found = context;
    if (*column)
        CV_PUSH(found->arena, found->columns, *column);
}

static void collect_expr(void *context, const cv_expr **expr) {
    collector *found = context;
    cv_columns columns = {0};
    cv_expr_columns(found->arena, *expr, &columns);
    collect_all(found, columns);
}

typedef struct column_visitor {
    void (*visit)(void *context, const cv_column *column);
    void *context;
} column_visitor;

static void show_column(void *context, const cv_column **column) {
    const column_visitor *visitor = context;
    if (*column)
        visitor->visit(visitor->context, *column);
}

static void show_expr(void *context, const cv_expr **place) {
    const column_visitor *visitor = context;
    const cv_expr *expr = *place;
    if (expr->kind == CV_EXPR_COLUMN)
        visitor->visit(visitor->context, expr->column);
    for (size_t i = 0; i < (expr->kind == CV_EXPR_IN ? 1 : expr->arg_count); i++)
        show_expr(context, &expr->args[i]);
}

void cv_plan_visit_columns(const cv_plan *plan,
                           void (*visit)(void *context, const cv_column *column), void *context) {
    cv_plan_visit_reads(
        plan, &(cv_read_visitor){show_column, show_expr, &(column_visitor){visit, context}});
}

cv_columns cv_plan_reads(cv_arena *arena, const cv_plan *plan) {
    collector found = {.arena = arena};
    cv_plan_visit_reads(plan, &(cv_read_visitor){collect_column, collect_expr, &found});
    return found.columns;
}

void cv_plan_visit_makes(cv_plan *plan, void (*visit)(void *context, const cv_column **column),
                         void *context) {
    switch (plan->kind) {
    case CV_PLAN_SCAN:
        CV_EACH (read, plan->scan.reads)
            visit(context, &read->column);
        break;
    case CV_PLAN_VALUES:
    case CV_PLAN_UNION:
    case CV_PLAN_SHARED:
        CV_EACH (column, plan->columns)
            visit(context, column);
        break;
    case CV_PLAN_PROJECT:
        CV_EACH (assignment, plan->assignments)
            visit(context, &assignment->column);
        break;
    case CV_PLAN_JOIN:
        if (plan->join.mark)
            visit(context, &plan->join.mark);
        break;
    case CV_PLAN_AGGREGATE:
        CV_EACH (call, plan->aggregate.calls)
            visit(context, &call->result);
        break;
    case CV_PLAN_WINDOW:
        CV_EACH (call, plan->window.calls)
            visit(context, &call->call.result);
        break;
    case CV_PLAN_FAN_OUT:
        if (plan->fan_out.number)
            visit(context, &plan->fan_out.number);
        break;
    case CV_PLAN_FILTER:
    case CV_PLAN_SORT:
    case CV_PLAN_LIMIT:
    case CV_PLAN_FAN_IN:
    case CV_PLAN_TRACE:
    case CV_PLAN_EXCHANGE:
        break;
    }
}

cv_columns cv_plan_makes(cv_arena *arena, const cv_plan *plan) {
    collector found = {.arena = arena};
    cv_plan_visit_makes((cv_plan *)plan, collect_column, &found);
    return found.columns;
}

cv_columns cv_plan_offers(cv_arena *arena, const cv_plan *plan) {
    collector found = {.arena = arena};
    if (plan->kind == CV_PLAN_AGGREGATE) {
        collect_all(&found, plan->aggregate.keys);
    } else if (!cv_plan_has_fixed_columns(plan)) {
        for (size_t i = 0; i < plan->inputs.count; i++)
            if (plan->kind != CV_PLAN_JOIN || cv_join_passes_side(plan->join.kind, i))
                collect_all(&found, plan->inputs.items[i]->columns);
    }
    cv_plan_visit_makes((cv_plan *)plan, collect_column, &found);
    return found.columns;
}

typedef struct expr_search {
    bool (*test)(const cv_expr *expr);
    bool found;
} expr_search;

static void skip_column(void *context, const cv_column **column) {
    (void)context;
    (void)column;
}

static void test_expr(void *context, const cv_expr **expr) {
    expr_search *search = context;
    search->found |= search->test(*expr);
}

bool cv_operator_has_expr(const cv_plan *plan, bool (*test)(const cv_expr *expr)) {
    expr_search search = {test, false};
    cv_plan_visit_reads(plan, &(cv_read_visitor){skip_column, test_expr, &search});
    return search.found;
}

bool cv_operator_may_fail(const cv_plan *plan, bool (*test)(const cv_expr *expr)) {
    return (plan->kind == CV_PLAN_JOIN && plan->join.kind == CV_JOIN_SINGLE) ||
           cv_operator_has_expr(plan, test);
}

bool cv_plan_only_scans(const cv_plan *plan) {
    while (plan->kind == CV_PLAN_FILTER || plan->kind == CV_PLAN_PROJECT)
        plan = plan->inputs.items[0];
    return plan->kind == CV_PLAN_SCAN;
}

bool cv_plan_has_fixed_columns(const cv_plan *plan) {
    return plan->kind == CV_PLAN_VALUES || plan->kind == CV_PLAN_UNION ||
           plan->kind == CV_PLAN_SHARED;
}

bool cv_join_passes_side(cv_join_kind kind, size_t side) {
    return side == 0 || (kind != CV_JOIN_SEMI && kind != CV_JOIN_ANTI && kind != CV_JOIN_MARK);
}

bool cv_join_pads_side(cv_join_kind kind, size_t side) {
    if (kind == CV_JOIN_FULL)
        return true;
    return side == 0 ? kind == CV_JOIN_RIGHT : kind == CV_JOIN_LEFT || kind == CV_JOIN_SINGLE;
}

bool cv_join_key(const cv_plan *join, const cv_expr *condition, const cv_column *key[2]) {
    if (!cv_expr_is_equality(condition) || condition->args[0]->kind != CV_EXPR_COLUMN ||
        condition->args[1]->kind != CV_EXPR_COLUMN)
        return false;
    for (size_t left = 0; left < 2; left++) {
        key[0] = condition->args[left]->column;
        key[1] = condition->args[1 - left]->column;
        if (cv_columns_have(join->inputs.items[0]->columns, key[0]) &&
            cv_columns_have(join->inputs.items[1]->columns, key[1]))
            return true;
    }
    return false;
}

bool cv_expr_reads_only(const cv_expr *expr, cv_columns columns) {
    if (expr->kind == CV_EXPR_COLUMN)
        return cv_columns_have(columns, expr->column);
    for (size_t i = 0; i < expr->arg_count; i++)
        if (!cv_expr_reads_only(expr->args[i], columns))
            return false;
    return true;
}

static bool is_over(const cv_expr *expr, cv_columns columns) {
    return cv_expr_reads_only(expr, columns) && !cv_expr_reads_only(expr, (cv_columns){0});
}

bool cv_expr_compares_sides(const cv_expr *expr, cv_columns left, cv_columns right,
                            size_t *left_operand) {
    if (expr->kind != CV_EXPR_COMPARE)
        return false;
    *left_operand = !is_over(expr->args[0], left);
    return is_over(expr->args[*left_operand], left) && is_over(expr->args[!*left_operand], right);
}

bool cv_join_has_key(const cv_plan *join) {
    const cv_column *key[2];
    CV_EACH (condition, join->join.conditions)
        if (cv_join_key(join, *condition, key))
            return true;
    return false;
}

bool cv_column_test_of(const cv_expr *expr, cv_column_test *test) {
    static const cv_comparison turned[] = {
        [CV_EQUAL] = CV_EQUAL,  [CV_NOT_EQUAL] = CV_NOT_EQUAL,
        [CV_LESS] = CV_GREATER, [CV_LESS_OR_EQUAL] = CV_GREATER_OR_EQUAL,
        [CV_GREATER] = CV_LESS, [CV_GREATER_OR_EQUAL] = CV_LESS_OR_EQUAL,
        [CV_SAME] = CV_SAME,
    };
    if (expr->kind != CV_EXPR_COMPARE)
        return false;
    bool turn = expr->args[0]->kind == CV_EXPR_CONSTANT;
    const cv_expr *column = expr->args[turn], *constant = expr->args[!turn];
    if (column->kind != CV_EXPR_COLUMN || constant->kind != CV_EXPR_CONSTANT ||
        constant->value.is_null)
        return false;
    *test = (cv_column_test){column->column, turn ? turned[expr->comparison] : expr->comparison,
                             &constant->value};
    return true;
}

const cv_column *cv_tested_column(const cv_expr *expr) {
    cv_column_test test;
    for (size_t side = 0; expr->kind == CV_EXPR_COMPARE && side < 2; side++)
        if (cv_expr_is_marker(expr->args[side]) && expr->args[1 - side]->kind == CV_EXPR_COLUMN)
            return expr->args[1 - side]->column;
    return cv_column_test_of(expr, &test) ? test.column : NULL;
}
