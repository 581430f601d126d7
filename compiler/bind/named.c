/* Queries that are read by a name: SQL views and common table expressions. Also the compiler's own.
 */
#include "compiler/bind/select.h"

#include "compiler/build/combine.h"
#include "compiler/build/rows.h"
#include "compiler/plan/walk.h"
#include "syntax/parse.h"

static cv_status rename_columns(cv_compilation *compilation, cv_names names, const char *owner,
                                cv_span span, cv_outcome *outcome) {
    if (!names.count)
        return CV_OK;
    if (names.count != outcome->titles.count)
        return cv_fail(compilation->err, CV_E_SYNTAX, span,
                       "\"%s\" names %zu columns, but its query gives %zu", owner, names.count,
                       outcome->titles.count);
    outcome->titles = names;
    return CV_OK;
}

static cv_status bind_sql_view(const cv_scope *nothing, const cv_object *object,
                               const cv_object_name *name, cv_outcome *outcome) {
    cv_compilation *compilation = nothing->compilation;
    CV_TRY(
        cv_compilation_open(compilation, (cv_open_object){object->query, name->name}, name->span));
    CV_TRY(cv_nested_query_bind(nothing, object->query, outcome));
    cv_compilation_close(compilation);
    return rename_columns(compilation, object->column_names, name->name, name->span, outcome);
}

cv_status cv_sql_view_read(cv_compilation *compilation, const cv_object *object,
                           const cv_object_name *name, cv_outcome *outcome) {
    return bind_sql_view(&(cv_scope){.compilation = compilation}, object, name, outcome);
}

cv_status cv_sql_view_read_with(cv_compilation *compilation, const cv_object *object,
                                const cv_object_name *name, cv_ast_placeholders placeholders,
                                cv_outcome *outcome) {
    cv_scope scope = {.compilation = compilation, .placeholders = placeholders};
    return bind_sql_view(&scope, object, name, outcome);
}

cv_status cv_sql_view_outline(cv_compilation *compilation, const cv_object *object,
                              const cv_object_name *name, cv_outcome *outcome) {
    cv_outcome *known = cv_memo_get(compilation, "outline", object->query);
    if (!known) {
        known = CV_NEW(compilation->arena, cv_outcome);
        cv_scope nothing = {.compilation = compilation, .is_outline = true};
        CV_TRY(bind_sql_view(&nothing, object, name, known));
        cv_memo_put(compilation, "outline", object->query, known);
    }
    *outcome = *known;
    return CV_OK;
}

/* Common table expressions */

/* Those that were declared one after another share an index of their names. */
typedef struct cte_run {
    cv_map latest_by_name;
    cv_cte *before, *last;
} cte_run;

struct cv_cte {
    const cv_ast_cte *stated;
    cv_scope scope; /* What its query sees; `scope.ctes` is the one before it. */
    cte_run *run;
    size_t place;
    cv_cte *namesake;  /* An earlier one of the run. */
    cv_outcome shared; /* The rules undo the sharing if there is only one reader. */
    cv_outcome outline;
};

void cv_cte_declare(cv_scope *scope, const cv_ast_cte *stated) {
    cv_arena *arena = scope->compilation->arena;
    cv_cte *before = scope->ctes, *cte = scope->ctes = CV_NEW(arena, cv_cte);
    bool goes_on = before && before->run->last == before;
    cte_run *run = goes_on ? before->run : CV_NEW(arena, cte_run);
    *cte = (cv_cte){stated, *scope, run, before ? before->place + 1 : 0,
                    .namesake = cv_map_get(&run->latest_by_name, stated->name)};
    cte->scope.ctes = before;
    run->before = goes_on ? run->before : before;
    run->last = cte;
    cv_map_put(arena, &run->latest_by_name, stated->name, cte);
}

static cv_cte *find_cte(const cv_scope *scope, const char *name) {
    for (const cv_cte *seen = scope->ctes; seen; seen = seen->run->before)
        for (cv_cte *cte = cv_map_get(&seen->run->latest_by_name, name); cte; cte = cte->namesake)
            if (cte->place <= seen->place)
                return cte;
    return NULL;
}

void cv_cte_supply(cv_scope *scope, const char *name, cv_outcome outcome) {
    cv_ast_cte *stated = CV_NEW(scope->compilation->arena, cv_ast_cte);
    stated->name = name;
    cv_cte_declare(scope, stated);
    scope->ctes->shared = outcome;
    scope->ctes->outline.titles = outcome.titles;
}

cv_status cv_recipe_bind(const cv_scope *scope, const char *sql, cv_span span,
                         cv_outcome *outcome) {
    const cv_compilation *compilation = scope->compilation;
    const cv_statement *statement;
    CV_TRY(cv_parse_statement(compilation->arena, (cv_source){cv_text_of(sql), span}, &statement,
                              compilation->err));
    return cv_nested_query_bind(scope, statement->query, outcome);
}

static cv_status bind_cte(const cv_cte *cte, bool is_outline, cv_outcome *outcome) {
    cv_scope scope = cte->scope;
    scope.is_outline = is_outline;
    const cv_ast_cte *stated = cte->stated;
    CV_TRY(cv_nested_query_bind(&scope, stated->query, outcome));
    return rename_columns(scope.compilation, stated->columns, stated->name, stated->span, outcome);
}

cv_status cv_cte_read(const cv_scope *scope, const char *name, cv_outcome *outcome) {
    cv_compilation *compilation = scope->compilation;
    cv_cte *cte = find_cte(scope, name);
    *outcome = (cv_outcome){0};
    if (!cte)
        return CV_OK;

    if (scope->is_outline) {
        if (!cte->outline.titles.count)
            CV_TRY(bind_cte(cte, true, &cte->outline));
        *outcome = cte->outline;
        return CV_OK;
    }
    if (!cte->shared.rows.plan) {
        CV_TRY(bind_cte(cte, false, outcome));
        if (cv_plan_only_scans(outcome->rows.plan))
            return CV_OK;
        cte->shared = *outcome;
    }
    *outcome = cv_plan_only_scans(cte->shared.rows.plan) ? cv_rows_copy(compilation, &cte->shared)
                                                         : cv_rows_share(compilation, &cte->shared);
    return CV_OK;
}
