/* Checking a folder of design-time files. */
#include "inspect/check.h"
#include "client/guard.h"
#include "inspect/advice/advice.h"
#include "inspect/draft.h"

#include <assert.h>

static_assert((int)CALCVIEW_CHECK_INCOMPLETE == (int)CV_VERDICT_INCOMPLETE &&
                  (int)CALCVIEW_CHECK_UNSUPPORTED == (int)CV_VERDICT_UNSUPPORTED &&
                  (int)CALCVIEW_CHECK_ERROR == (int)CV_VERDICT_ERROR,
              "the public statuses are the verdicts");

typedef struct owned_report {
    calcview_report report; /* First, so that it leads back to its arena. */
    cv_arena *arena;
} owned_report;

typedef struct call {
    const calcview_options *options;
    const calcview_data_check *data;
    cv_arena *arena;
    owned_report *owned;
} call;

static const calcview_checked *publish(cv_arena *arena, cv_findings_list list) {
    calcview_checked *checked = CV_NEW_ARRAY(arena, calcview_checked, list.count);
    for (size_t i = 0; i < list.count; i++) {
        const cv_findings *findings = list.items[i];
        CV_LIST(calcview_problem) problems = {0};
        CV_EACH (each, findings->problems)
            CV_PUSH(arena, problems,
                    {(calcview_check_status)each->verdict, each->line, each->cause.file,
                     each->cause.line, each->message, each->detail, each->hint, each->is_note});
        checked[i] = (calcview_checked){findings->name, findings->span.file,
                                        (calcview_check_status)findings->verdict, problems.items,
                                        problems.count};
    }
    return checked;
}

static const cv_advice_options *advice_options(cv_arena *arena, const calcview_data_check *data) {
    cv_advice_options *options = CV_NEW(arena, cv_advice_options);
    options->with_data = data;
    for (size_t i = 0; data && i < data->parameter_count; i++)
        CV_PUSH(arena, options->values, {data->parameters[i].name, data->parameters[i].value});
    return options;
}

static cv_status check(void *context, cv_error *err) {
    call *c = context;
    const calcview_options *given = c->options;
    if (!given->project)
        return cv_fail(err, CV_E_GENERAL, CV_NOWHERE, "there is no folder to check");
    cv_arena *arena = c->arena = cv_arena_new(NULL);
    cv_database_options options = {
        .folder = given->db,
        .project = {given->project, given->bind, given->package, .without_rows = !c->data},
        .threads = c->data ? given->threads : 1,
        .memory_limit_bytes = given->memory_limit_bytes};
    cv_database *database;
    CV_TRY(cv_database_open(arena, &options, &database, err));
    cv_connection *connection = cv_connection_open(arena, database);
    cv_check_report found = cv_check_project(arena, connection);
    if (!found.object_count && !found.others.count)
        return cv_fail(err, CV_E_GENERAL, CV_NOWHERE, "folder '%s' defines nothing to check",
                       given->project);
    cv_declaration_counts counts =
        cv_advise(arena, connection, found.views, advice_options(arena, c->data));
    c->owned = CV_NEW(arena, owned_report);
    *c->owned = (owned_report){{.views = publish(arena, found.views),
                                .others = publish(arena, found.others),
                                .view_count = found.views.count,
                                .other_count = found.others.count,
                                .draft_binding = cv_draft_binding(arena, found.views),
                                .tested_count = counts.tested,
                                .broken_count = counts.broken,
                                .untested_count = counts.untested},
                               arena};
    return CV_OK;
}

int calcview_check(const calcview_options *options, const calcview_data_check *data,
                   calcview_report **report, calcview_error *error) {
    call c = {.options = options, .data = data};
    int code = cv_client_guard(check, &c, error);
    *report = code == CALCVIEW_OK ? &c.owned->report : NULL;
    if (code != CALCVIEW_OK)
        cv_arena_free(c.arena);
    return code;
}

void calcview_report_free(calcview_report *report) {
    if (report)
        cv_arena_free(((owned_report *)report)->arena);
}
