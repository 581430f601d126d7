/* Views are probed from the bottom of each stack up, so that each is looked at once. */
#include "inspect/check.h"

#include "compiler/instantiate/instance.h"
#include "inspect/entity_set.h"
#include "inspect/probe.h"
#include "inspect/trial.h"

#include <stdio.h>

typedef enum progress {
    UNSEEN,
    WAITING, /* For the views that it reads. */
    CHECKED,
} progress;

typedef struct subject subject;

typedef struct reading {
    subject *lower;
    cv_span span;
} reading;

struct subject {
    cv_findings findings;
    progress progress;
    CV_LIST(reading) readings;
    size_t next_reading;
    bool is_read, has_block;
};

typedef struct checking {
    cv_arena *arena;
    cv_trial *trial;
    cv_mount *mount;
    CV_LIST(subject *) subjects;
    cv_map subject_by_view, view_files;
} checking;

static subject *subject_of(const checking *self, const cv_view *view) {
    char key[32];
    snprintf(key, sizeof key, "%p", (const void *)view);
    return cv_map_get(&self->subject_by_view, key);
}

static const cv_findings *findings_of(void *context, const cv_view *view) {
    static const cv_findings none;
    const subject *found = subject_of(context, view);
    return found ? &found->findings : &none;
}

static cv_probe probe_of(checking *self, subject *checked) {
    cv_trial_restart(self->trial);
    return (cv_probe){cv_trial_compilation(self->trial), &checked->findings, findings_of, self};
}

static void report(const checking *self, subject *checked, cv_span place) {
    cv_findings_add(&checked->findings, cv_verdict_of(&self->trial->err), place, &self->trial->err);
}

/* What a view names, and what its reader has refused */

static void report_refusal(checking *self, subject *checked, const cv_refusal *refusal) {
    if (cv_refusal_check(refusal, &self->trial->err) != CV_OK)
        report(self, checked, refusal->span);
}

static void follow(checking *self, subject *checked, const cv_probe *probe,
                   cv_view_reference reference) {
    cv_object object;
    if (!reference.name || !*reference.name)
        return;
    if (cv_resolve_source(probe->compilation, checked->findings.view, reference, true, &object) !=
        CV_OK) {
        report(self, checked, reference.span);
        return;
    }
    subject *lower = object.view ? subject_of(self, object.view) : NULL;
    if (lower) {
        lower->is_read = true;
        CV_PUSH(self->arena, checked->readings, {lower, reference.span});
    }
}

static void survey(checking *self, subject *checked) {
    const cv_view *view = checked->findings.view;
    cv_probe probe = probe_of(self, checked);
    report_refusal(self, checked, view->refusal);
    CV_EACH (source, view->sources) {
        report_refusal(self, checked, source->refusal);
        follow(self, checked, &probe, source->object);
        checked->has_block |= source->starts_block;
    }
    CV_EACH (dimension, view->dimensions) {
        report_refusal(self, checked, dimension->refusal);
        follow(self, checked, &probe, dimension->object);
    }
    CV_EACH (parameter, view->parameters) {
        report_refusal(self, checked, parameter->refusal);
        if (parameter->derivation)
            follow(self, checked, &probe, parameter->derivation->object);
    }
    CV_EACH (node, view->nodes) {
        if (node != view->output && !node->reader_count)
            continue;
        report_refusal(self, checked, node->refusal);
        CV_EACH (column, node->columns)
            report_refusal(self, checked, column->refusal);
        checked->has_block |= node->starts_block || node->ends_block;
    }
}

/* Stacks */

/* A lower view's problem counts only if this view needs the part that has it. */
static void inherit_problems(checking *self, subject *checked) {
    static const char *const states[] = {[CV_VERDICT_INCOMPLETE] = "is incomplete",
                                         [CV_VERDICT_UNSUPPORTED] = "uses what is not supported",
                                         [CV_VERDICT_ERROR] = "has an error"};
    bool is_in_doubt = false;
    CV_EACH (each, checked->readings) {
        is_in_doubt |= each->lower->findings.verdict > CV_VERDICT_INCOMPLETE ||
                       each->lower->findings.view->blocked;
        checked->has_block |= each->lower->has_block;
    }
    cv_probe probe = probe_of(self, checked);
    bool fails = is_in_doubt && cv_probe_stack(&probe) != CV_OK;
    CV_EACH (each, checked->readings) {
        const cv_findings *lower = &each->lower->findings;
        if (fails && lower->view->blocked)
            report(self, checked, each->span);
        if (lower->verdict == CV_VERDICT_OK || (is_in_doubt && !fails))
            continue;
        cv_error err;
        cv_error_set(&err, CV_E_GENERAL, each->span, "view \"%s\", which this one reads, %s",
                     lower->name, states[lower->verdict]);
        cv_findings_add(&checked->findings, lower->verdict, each->span, &err);
    }
}

static void examine(checking *self, subject *checked) {
    cv_findings *findings = &checked->findings;
    cv_probe probe = probe_of(self, checked);
    if (findings->view->blocked) {
        cv_probe_stack(&probe);
        cv_findings_add(findings, CV_VERDICT_OK, findings->span, &self->trial->err);
        return;
    }
    cv_probe_nodes(&probe);
    inherit_problems(self, checked);
}

/* Depth first, with a stack of its own, as views may be stacked thousands deep. */
static void check_stack(checking *self, subject *top) {
    CV_LIST(subject *) waiting = {0};
    top->progress = WAITING;
    CV_PUSH(self->arena, waiting, top);
    while (waiting.count) {
        subject *checked = waiting.items[waiting.count - 1];
        if (checked->next_reading == checked->readings.count) {
            examine(self, checked);
            checked->progress = CHECKED;
            waiting.count--;
            continue;
        }
        reading next = checked->readings.items[checked->next_reading++];
        if (next.lower->progress == UNSEEN) {
            next.lower->progress = WAITING;
            CV_PUSH(self->arena, waiting, next.lower);
        } else if (next.lower->progress == WAITING) {
            cv_error_set(&self->trial->err, CV_E_COLUMN_STORE, next.span,
                         "view \"%s\" is on a cycle of views: it reads \"%s\", which depends on it",
                         checked->findings.name, next.lower->findings.name);
            report(self, checked, next.span);
        }
    }
}

/* A block may start in one view and end in another, so it is judged from the top of its stack. */
static void check_block(checking *self, subject *checked) {
    if (!checked->has_block || checked->is_read || checked->findings.verdict != CV_VERDICT_OK)
        return;
    cv_probe probe = probe_of(self, checked);
    if (cv_probe_stack(&probe) != CV_OK)
        report(self, checked, checked->findings.span);
}

/* The project */

static subject *new_subject(checking *self, const char *name, cv_span span) {
    subject *new = CV_NEW(self->arena, subject);
    new->findings = (cv_findings){.arena = self->arena, .name = name, .span = span};
    return new;
}

/* A fault in an object that it reads is that object's own. */
static void check_sql_view(checking *self, subject *checked, const cv_entry *entry) {
    const cv_error *err = &self->trial->err;
    cv_outcome unused;
    if (cv_trial_read_sql_view(self->trial, entry, &unused) != CV_OK &&
        !cv_error_depends_on_values(err->code) &&
        (!err->file[0] || strcmp(err->file, entry->span.file) == 0 || err->code == CV_E_NO_TABLE))
        report(self, checked, entry->span);
}

static void load_object(checking *self, const cv_entry *entry, cv_check_report *out) {
    cv_mount *mount = self->mount;
    subject *new = new_subject(self, entry->name, entry->span);
    cv_trial_restart(self->trial);
    const cv_entry *found;
    if (entry->stated_schema
            ? cv_mount_find_in(mount, cv_mount_map_schema(mount, entry->stated_schema), entry->name,
                               entry->scope, &found, &self->trial->err)
            : cv_mount_find(mount, entry->name, entry->scope, &found, &self->trial->err))
        report(self, new, entry->span);
    cv_status status = cv_mount_load(mount, &self->trial->execution->binder,
                                     &self->trial->connection->work, &entry);
    if (status != CV_OK)
        report(self, new, entry->span);
    else if (entry->missing_rows)
        cv_findings_add(&new->findings, CV_VERDICT_OK, entry->span, entry->missing_rows);
    /* A view's file may also yield views for its snapshots, which come after its own. */
    bool is_generated = cv_map_get(&self->view_files, entry->span.file);
    if (entry->kind == CV_ENTRY_CALCULATION_VIEW)
        cv_map_put(self->arena, &self->view_files, entry->span.file, entry);
    if (entry->kind == CV_ENTRY_SQL_VIEW && !is_generated && !new->findings.problems.count)
        check_sql_view(self, new, entry);
    if (entry->kind == CV_ENTRY_CALCULATION_VIEW && !is_generated)
        CV_PUSH(self->arena, out->views, &new->findings);
    else if (new->findings.problems.count)
        CV_PUSH(self->arena, out->others, &new->findings);
    new->findings.view = entry->view;
    if (entry->view) {
        CV_PUSH(self->arena, self->subjects, new);
        cv_map_put(self->arena, &self->subject_by_view,
                   cv_sprintf(self->arena, "%p", (const void *)entry->view), new);
    }
}

static void check_entity(checking *self, subject *checked, const cv_ast_service *service,
                         const cv_service_entity *entity) {
    cv_entity_set *set;
    if (cv_entity_set_read(self->trial->execution, entity, &set) != CV_OK) {
        report(self, checked, entity->object.span);
        return;
    }
    CV_EACH (association, service->associations)
        for (const cv_service_end *end = association->ends; end < association->ends + 2; end++)
            if (end->linked == entity &&
                cv_entity_set_check_end(set, end, &self->trial->err) != CV_OK)
                report(self, checked, end->set.span);
}

static void check_service(checking *self, const cv_service_file *service, cv_check_report *out) {
    subject *checked = new_subject(self, service->path, service->span);
    cv_trial_restart(self->trial);
    if (service->failure)
        cv_findings_add(&checked->findings, cv_verdict_of(service->failure), service->span,
                        service->failure);
    else
        CV_EACH (entity, service->definition.entities)
            check_entity(self, checked, &service->definition, entity);
    if (checked->findings.problems.count)
        CV_PUSH(self->arena, out->others, &checked->findings);
}

static void check_services(checking *self, cv_check_report *out) {
    cv_service_files services;
    if (cv_mount_services(self->mount, &services, &self->trial->err) != CV_OK) {
        subject *all = new_subject(self, "", (cv_span){"*.xsodata", 1, 0});
        report(self, all, all->findings.span);
        CV_PUSH(self->arena, out->others, &all->findings);
    }
    CV_EACH (service, services)
        check_service(self, service, out);
}

static void add_unreadable_files(checking *self, cv_check_report *out) {
    cv_errors faults = {0};
    cv_map reported = {0};
    cv_mount_list_faults(self->mount, self->arena, &faults);
    const cv_findings_list lists[] = {out->views, out->others};
    for (size_t i = 0; i < CV_COUNT_OF(lists); i++)
        CV_EACH (known, lists[i])
            cv_map_put(self->arena, &reported, (*known)->span.file, *known);
    CV_EACH (fault, faults) {
        if (cv_map_get(&reported, (*fault)->file))
            continue;
        cv_findings *findings = &new_subject(self, "", (cv_span){(*fault)->file, 1, 0})->findings;
        cv_findings_add(findings, cv_verdict_of(*fault), findings->span, *fault);
        CV_PUSH(self->arena, out->others, findings);
    }
}

cv_check_report cv_check_project(cv_arena *arena, cv_connection *connection) {
    cv_arena *scratch = cv_arena_new_child(arena);
    checking self = {.arena = arena,
                     .trial = cv_trial_new(scratch, connection),
                     .mount = cv_session_state(connection->transaction, arena)->mount};
    cv_check_report out = {0};
    cv_entries entries = {0};
    cv_mount_list(self.mount, arena, &entries);
    out.object_count = entries.count;
    CV_EACH (entry, entries)
        if (!(*entry)->filled_by) /* A snapshot's table is whatever its query gives. */
            load_object(&self, *entry, &out);
    CV_EACH (each, self.subjects)
        survey(&self, *each);
    CV_EACH (each, self.subjects)
        if ((*each)->progress == UNSEEN)
            check_stack(&self, *each);
    CV_EACH (each, self.subjects) {
        check_block(&self, *each);
        cv_findings_sort(&(*each)->findings);
    }
    check_services(&self, &out);
    add_unreadable_files(&self, &out);
    cv_arena_free(scratch);
    return out;
}
