#include "expr/walk.h"

#include "expr/functions/row.h"
#include "expr/reuse.h"
#include "syntax/quote.h"

/* The operands after these are constants. */
static size_t open_arg_count(const cv_expr *expr) {
    return expr->kind == CV_EXPR_IN ? 1 : expr->arg_count;
}

void cv_expr_columns(cv_arena *arena, const cv_expr *expr, cv_columns *columns) {
    for (size_t i = 0; i < open_arg_count(expr); i++)
        cv_expr_columns(arena, expr->args[i], columns);
    if (expr->kind != CV_EXPR_COLUMN)
        return;
    CV_EACH (column, *columns)
        if (*column == expr->column)
            return;
    CV_PUSH(arena, *columns, expr->column);
}

void cv_expr_conjuncts(cv_arena *arena, const cv_expr *expr, cv_exprs *conjuncts) {
    if (expr->kind == CV_EXPR_AND)
        for (size_t i = 0; i < expr->arg_count; i++)
            cv_expr_conjuncts(arena, expr->args[i], conjuncts);
    else if (!cv_expr_is_known(expr) || !expr->value.integer)
        CV_PUSH(arena, *conjuncts, expr);
}

bool cv_expr_equal(const cv_expr *a, const cv_expr *b) {
    if (a == b)
        return true;
    if (a->kind != b->kind || !cv_type_equal(a->type, b->type) || a->arg_count != b->arg_count ||
        a->column != b->column || a->comparison != b->comparison || a->function != b->function ||
        a->kernel != b->kernel || a->is_volatile)
        return false;
    for (size_t i = 0; i < a->arg_count; i++)
        if (!cv_expr_equal(a->args[i], b->args[i]))
            return false;
    if (cv_expr_is_marker(a))
        return a->value.integer == b->value.integer;
    return a->kind != CV_EXPR_CONSTANT ||
           cv_value_compare(cv_type_rep(a->type), &a->value, &b->value) == 0;
}

bool cv_expr_tests_null_of(const cv_expr *test, const cv_expr *operand) {
    if (test->kind != CV_EXPR_IS_NULL)
        return false;
    bool is_widened = operand->kind == CV_EXPR_CAST && !operand->may_give_null;
    return cv_expr_equal(test->args[0], operand) ||
           (is_widened && cv_expr_equal(test->args[0], operand->args[0]));
}

bool cv_expr_may_fail(const cv_expr *expr) {
    for (size_t i = 0; i < open_arg_count(expr); i++)
        if (cv_expr_may_fail(expr->args[i]))
            return true;
    return expr->kernel_may_fail;
}

const cv_expr *cv_expr_substitute(cv_arena *arena, const cv_expr *expr,
                                  const cv_expr *(*replace)(void *context, const cv_column *column),
                                  void *context) {
    if (expr->kind == CV_EXPR_COLUMN) {
        const cv_expr *replacement = replace(context, expr->column);
        return replacement ? replacement : expr;
    }
    const cv_expr **args = NULL;
    for (size_t i = 0; i < open_arg_count(expr); i++) {
        const cv_expr *arg = cv_expr_substitute(arena, expr->args[i], replace, context);
        if (!args && arg != expr->args[i])
            args = cv_copy_bytes(arena, expr->args, expr->arg_count * sizeof *args);
        if (args)
            args[i] = arg;
    }
    return args ? cv_expr_with_args(arena, expr, args) : expr;
}

static void print_constant(cv_buffer *out, const cv_expr *expr) {
    cv_type type = expr->type;
    if (expr->value.is_null) {
        cv_buffer_add_string(out, "NULL");
    } else if (cv_type_is_string(type)) {
        cv_add_quoted_text(out, '\'', expr->value.text);
    } else if (cv_type_is_datetime(type) || cv_type_is_binary(type)) {
        cv_buffer_printf(out, "%s'", cv_type_is_binary(type) ? "X" : cv_type_name(type).text);
        cv_value_format(out, type, &expr->value);
        cv_buffer_add_char(out, '\'');
    } else {
        cv_value_format(out, type, &expr->value);
    }
}

/* How a node is written between or after its operands. A higher level binds tighter. */
typedef struct infix {
    const char *symbol;
    int level;
} infix;

enum {
    OR_LEVEL = 1,
    AND_LEVEL,
    NOT_LEVEL,
    TEST_LEVEL,
    CONCAT_LEVEL,
    SUM_LEVEL,
    PRODUCT_LEVEL,
    PRIMARY_LEVEL
};

static infix infix_of(const cv_expr *expr) {
    static const char *const comparisons[] = {
        [CV_EQUAL] = " = ",
        [CV_NOT_EQUAL] = " <> ",
        [CV_LESS] = " < ",
        [CV_LESS_OR_EQUAL] = " <= ",
        [CV_GREATER] = " > ",
        [CV_GREATER_OR_EQUAL] = " >= ",
        [CV_SAME] = " IS NOT DISTINCT FROM ",
    };
    static const infix kinds[CV_EXPR_CALL + 1] = {
        [CV_EXPR_OR] = {" OR ", OR_LEVEL},       [CV_EXPR_AND] = {" AND ", AND_LEVEL},
        [CV_EXPR_NOT] = {"NOT ", NOT_LEVEL},     [CV_EXPR_IS_NULL] = {" IS NULL", TEST_LEVEL},
        [CV_EXPR_IN] = {" IN ", TEST_LEVEL},     [CV_EXPR_ADD] = {" + ", SUM_LEVEL},
        [CV_EXPR_SUBTRACT] = {" - ", SUM_LEVEL}, [CV_EXPR_MULTIPLY] = {" * ", PRODUCT_LEVEL},
    };
    static const infix calls[] = {
        {" / ", PRODUCT_LEVEL}, {" || ", CONCAT_LEVEL}, {" LIKE ", TEST_LEVEL}};
    if (expr->kind == CV_EXPR_COMPARE)
        return (infix){comparisons[expr->comparison], TEST_LEVEL};
    for (size_t i = 0; expr->function && expr->arg_count == 2 && i < CV_COUNT_OF(calls); i++)
        if (cv_text_equal(cv_function_name(expr->function),
                          cv_text_trim(cv_text_of(calls[i].symbol))))
            return calls[i];
    return kinds[expr->kind].symbol ? kinds[expr->kind] : (infix){NULL, PRIMARY_LEVEL};
}

static void print_operand(cv_buffer *out, const cv_expr *operand, int least_level) {
    bool bracketed = infix_of(operand).level < least_level;
    cv_buffer_add_string(out, bracketed ? "(" : "");
    cv_expr_print(out, operand);
    cv_buffer_add_string(out, bracketed ? ")" : "");
}

static void print_list(cv_buffer *out, const cv_expr *expr, size_t first) {
    cv_buffer_add_char(out, '(');
    for (size_t i = first; i < expr->arg_count; i++) {
        cv_buffer_add_string(out, i > first ? ", " : "");
        cv_expr_print(out, expr->args[i]);
    }
    cv_buffer_add_char(out, ')');
}

static void print_case(cv_buffer *out, const cv_expr *expr) {
    cv_buffer_add_string(out, "CASE");
    for (size_t i = 0; i < expr->arg_count; i++) {
        cv_buffer_add_string(out, i % 2 ? " THEN " : i + 1 < expr->arg_count ? " WHEN " : " ELSE ");
        cv_expr_print(out, expr->args[i]);
    }
    cv_buffer_add_string(out, " END");
}

static void print_infix(cv_buffer *out, const cv_expr *expr, infix form) {
    if (expr->kind == CV_EXPR_NOT) {
        cv_buffer_add_string(out, form.symbol);
        print_operand(out, expr->args[0], form.level);
        return;
    }
    print_operand(out, expr->args[0], form.level + (form.level == TEST_LEVEL));
    if (open_arg_count(expr) == 1)
        cv_buffer_add_string(out, form.symbol);
    if (expr->kind == CV_EXPR_IN)
        print_list(out, expr, 1);
    for (size_t i = 1; i < open_arg_count(expr); i++) {
        cv_buffer_add_string(out, form.symbol);
        print_operand(out, expr->args[i], form.level + 1);
    }
}

void cv_expr_print(cv_buffer *out, const cv_expr *expr) {
    infix form = infix_of(expr);
    if (form.symbol) {
        print_infix(out, expr, form);
    } else if (expr->kind == CV_EXPR_CONSTANT) {
        print_constant(out, expr);
    } else if (expr->kind == CV_EXPR_COLUMN) {
        cv_add_quoted_text(out, '"', cv_text_of(expr->column->name));
    } else if (expr->kind == CV_EXPR_CASE) {
        print_case(out, expr);
    } else if (expr->kind == CV_EXPR_CAST) {
        cv_buffer_add_string(out, "CAST(");
        cv_expr_print(out, expr->args[0]);
        cv_buffer_printf(out, " AS %s)", cv_type_name(expr->type).text);
    } else {
        cv_text name = expr->function ? cv_function_name(expr->function) : cv_text_of("COALESCE");
        cv_buffer_add(out, name.bytes, name.size);
        print_list(out, expr, 0);
    }
}
