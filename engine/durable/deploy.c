#include "engine/durable/deploy.h"

#include "engine/catalog/definition.h"
#include "engine/catalog/snapshot_table.h"
#include "engine/durable/deployment.h"
#include "engine/durable/journal.h"
#include "engine/durable/migrate.h"
#include "engine/durable/reconcile.h"
#include "engine/security/rights.h"

#include <inttypes.h>

/* One table of the project. */
typedef struct table_job {
    cv_deploy *deploy;
    const cv_entry *file; /* Loaded, with the rows of its CSV files. */
    const cv_entry *old;  /* May be NULL. */
    cv_entry *fresh;
    const char *name; /* With its schema, in quotes. */
} table_job;

static cv_registry *registry_of(const cv_execution *execution) {
    return execution->connection->transaction->registry;
}

/* Notes a fact about the table for the next deployment, and returns what the last one noted. */
static const char *exchange_note(const table_job *job, const char *topic, const char *fact) {
    const cv_deploy *deploy = job->deploy;
    cv_arena *arena = deploy->execution->arena;
    const char *key = cv_sprintf(arena, "%s %s", topic, job->name);
    cv_bundle_put(deploy->project.bundle, CV_BUNDLE_NOTE, key, cv_text_of(fact));
    const cv_text *noted =
        deploy->previous ? cv_bundle_get(deploy->previous, CV_BUNDLE_NOTE, key, arena) : NULL;
    return noted ? noted->bytes : "";
}

/* Empty for no rows. */
static cv_status digest_of(cv_execution *execution, const cv_snapshot *rows, const char **text) {
    uint64_t digest;
    CV_TRY(cv_snapshot_digest(rows, execution->arena, &digest, execution->err));
    *text = rows->rows ? cv_sprintf(execution->arena, "%016" PRIx64, digest) : "";
    return CV_OK;
}

static cv_status publish_with_file_rows(const table_job *job) {
    cv_execution *execution = job->deploy->execution;
    job->fresh->table = job->file->table;
    cv_shared_hold(job->fresh->table, job->fresh->home->arena);
    if (job->old)
        cv_migrate_identity(job->old, job->fresh);
    cv_commit commit = {.arena = execution->arena};
    cv_commit_replace(&commit, job->old, job->fresh);
    return cv_registry_publish(registry_of(execution), &commit, execution->err);
}

/* Of a table that SQL made, the file replaces everything but the unique keys. */
static cv_status last_deployed(const table_job *job, const char *definition,
                               const cv_table_schema **schema) {
    cv_execution *execution = job->deploy->execution;
    if (!*definition) {
        cv_table_schema *copy =
            cv_schema_copy(execution->arena, cv_table_get_schema(job->old->table));
        copy->unique_keys.count = 0;
        *schema = copy;
        return CV_OK;
    }
    cv_entry *entry =
        cv_entry_new(execution->arena, NULL, CV_ENTRY_TABLE, job->old->schema, job->old->name);
    entry->definition = definition;
    CV_TRY(cv_entry_remake(&execution->binder, NULL, entry));
    *schema = cv_table_get_schema(entry->table);
    return CV_OK;
}

/* Makes job->fresh again, with what ALTER TABLE has changed since the last deployment. */
static cv_status keep_alterations(table_job *job, const char *last_definition) {
    cv_execution *execution = job->deploy->execution;
    cv_arena *arena = execution->arena;
    cv_table_history history = {.stored = cv_table_get_schema(job->old->table),
                                .file = cv_table_get_schema(job->file->table)};
    CV_TRY(last_deployed(job, last_definition, &history.deployed));
    cv_names overruled = {0};
    const cv_table_schema *schema = cv_reconcile_table(arena, history, &overruled);
    CV_EACH (part, overruled)
        CV_PUSH(
            arena, job->deploy->warnings,
            cv_sprintf(arena, "the file of table %s undoes what SQL made of %s", job->name, *part));
    job->fresh = cv_entry_new(arena, NULL, CV_ENTRY_TABLE, job->old->schema, job->old->name);
    return cv_entry_make_table(job->fresh, schema, &execution->database->budget, execution->err);
}

static cv_status reload(const table_job *job, const char *file_definition) {
    cv_execution *execution = job->deploy->execution;
    if (strcmp(job->fresh->definition, file_definition) == 0)
        return publish_with_file_rows(job);
    CV_EACH (column, job->file->loaded_rows->schema->columns) {
        if (!job->file->loaded_rows->rows ||
            cv_column_named(cv_table_get_schema(job->fresh->table), column->name))
            continue;
        cv_error_set(execution->err, CV_E_NO_COLUMN, CV_NOWHERE,
                     "the files fill column \"%s\" of table %s, which SQL has dropped or renamed",
                     column->name, job->name);
        cv_error_hint(execution->err, "Make the same change to the table's file.");
        return CV_E_NO_COLUMN;
    }
    return cv_migrate_table(execution, job->old, job->fresh, job->file->table);
}

/* The files' rows replace only those that an earlier deployment loaded and nobody has changed. */
static cv_status deploy_rows(table_job *job) {
    cv_execution *execution = job->deploy->execution;
    const char *definition = job->fresh->definition, *file_rows, *stored_rows = "";
    CV_TRY(digest_of(execution, job->file->loaded_rows, &file_rows));
    const char *last_definition = exchange_note(job, "definition", definition);
    const char *last_rows = exchange_note(job, "rows", file_rows);
    if (!job->old)
        return publish_with_file_rows(job);

    CV_TRY(keep_alterations(job, last_definition));
    const cv_snapshot *stored = cv_state_rows(job->deploy->start, job->old);
    bool is_redefined = strcmp(job->fresh->definition, job->old->definition) != 0;
    bool has_new_rows = *file_rows && strcmp(file_rows, last_rows) != 0;
    if (*file_rows && *last_rows)
        CV_TRY(digest_of(execution, stored, &stored_rows));
    bool is_untouched = !stored->rows || (*stored_rows && strcmp(stored_rows, last_rows) == 0);
    if (is_untouched && (has_new_rows || is_redefined || (*file_rows && !stored->rows)))
        return reload(job, definition);
    if (has_new_rows)
        CV_PUSH(execution->arena, job->deploy->warnings,
                cv_sprintf(execution->arena,
                           "table %s keeps its own rows; to load its files, truncate it and "
                           "deploy again",
                           job->name));
    return is_redefined ? cv_migrate_table(execution, job->old, job->fresh, job->old->table)
                        : CV_OK;
}

static cv_status deploy_table(cv_deploy *deploy, const cv_entry *file, const cv_entry *old,
                              const char *schema) {
    cv_execution *execution = deploy->execution;
    cv_database *database = execution->database;
    table_job job = {deploy, file, old, .name = cv_full_name(execution->arena, schema, file->name)};
    const cv_entry *other = cv_map_get(&deploy->table_by_name, job.name);
    if (other) {
        cv_error_set(execution->err, CV_E_DUPLICATE_TABLE, file->span,
                     "table %s is also defined in %s", job.name, other->span.file);
        cv_error_hint(execution->err, "Deploy separate projects to separate databases.");
        return CV_E_DUPLICATE_TABLE;
    }
    cv_map_put(execution->arena, &deploy->table_by_name, job.name, file);
    execution->state = cv_registry_state(registry_of(execution), execution->arena);
    CV_TRY(file->filled_by ? cv_snapshot_table_load(execution, &job.file)
                           : cv_mount_load(execution->state->mount, &execution->binder,
                                           &execution->connection->work, &job.file));
    CV_TRY(cv_refusal_check(&job.file->unwritable, execution->err));
    job.fresh = cv_entry_new(execution->arena, NULL, CV_ENTRY_TABLE, schema, file->name);
    CV_TRY(cv_entry_make_table(job.fresh, cv_table_get_schema(job.file->table), &database->budget,
                               execution->err));
    CV_TRY(deploy_rows(&job));
    const cv_state *now = cv_registry_state(registry_of(execution), execution->arena);
    bool is_replaced = old && cv_state_find(now, CV_ENTRY_TABLE, schema, file->name) != old;
    return is_replaced ? cv_migrate_indexes(execution, deploy->start, job.fresh) : CV_OK;
}

static cv_status deploy_object(cv_deploy *deploy, const cv_entry *object) {
    const cv_execution *execution = deploy->execution;
    const char *schema = cv_deployed_schema(execution->state->mount, object);
    const cv_entry *old = cv_state_find(deploy->start, object->kind, schema, object->name);
    if (old && (old->kind != CV_ENTRY_TABLE || object->kind != CV_ENTRY_TABLE)) {
        cv_status status = cv_fail_name_taken(execution->err, old->kind, old->name);
        cv_error_hint(execution->err, "Drop or rename it in the database first.");
        return status;
    }
    return object->kind == CV_ENTRY_TABLE ? deploy_table(deploy, object, old, schema) : CV_OK;
}

/* Views' snapshots are filled from the other tables, so they come last. */
static cv_status deploy_objects(cv_deploy *deploy, cv_entries objects, bool snapshots) {
    CV_EACH (object, objects) {
        cv_status status =
            ((*object)->filled_by != NULL) == snapshots ? deploy_object(deploy, *object) : CV_OK;
        if (status != CV_OK) {
            cv_error_locate(deploy->execution->err, (*object)->span);
            return status;
        }
    }
    return CV_OK;
}

cv_status cv_deploy_tables(cv_deploy *deploy) {
    cv_execution *execution = deploy->execution;
    deploy->start = cv_registry_state(registry_of(execution), execution->arena);
    cv_registry_set_journal(registry_of(execution), (cv_journal){0});
    const cv_entry *previous = cv_deployment_find(deploy->start);
    if (previous) {
        cv_mount_options project;
        CV_TRY(cv_deployment_read(previous, execution->arena, &project, execution->err));
        deploy->previous = project.bundle;
    }
    cv_entries objects = {0};
    cv_mount_list(deploy->start->mount, execution->arena, &objects);
    deploy->object_count = objects.count;
    if (!objects.count)
        return cv_fail(execution->err, CV_E_GENERAL, CV_NOWHERE,
                       "folder '%s' defines nothing to deploy", deploy->project.folder);
    CV_TRY(deploy_objects(deploy, objects, false));
    return deploy_objects(deploy, objects, true);
}

cv_status cv_deploy_outcome(cv_deploy *deploy, cv_commit *commit, const cv_entry **deployment) {
    cv_execution *execution = deploy->execution;
    const cv_state *end = cv_registry_state(registry_of(execution), execution->arena);
    CV_EACH (entry, deploy->start->entries)
        if (!cv_state_find(end, (*entry)->kind, (*entry)->schema, (*entry)->name))
            cv_commit_replace(commit, *entry, NULL);
    CV_EACH (entry, end->entries) {
        const cv_entry *old =
            cv_state_find(deploy->start, (*entry)->kind, (*entry)->schema, (*entry)->name);
        if (old != *entry)
            cv_commit_replace(commit, old, *entry);
    }
    const cv_entry *previous = cv_deployment_find(deploy->start);
    if (previous) {
        cv_commit earlier = {.arena = commit->arena};
        CV_TRY(cv_deployment_mount(execution->database, previous, &earlier, execution->err));
        cv_revoke_with_project(end, earlier.mount, commit);
    }
    cv_entry *made;
    CV_TRY(cv_deployment_new(execution->arena, deploy->project, &made, execution->err));
    cv_commit_replace(commit, previous, made);
    *deployment = made;
    return CV_OK;
}

cv_status cv_deploy_finish(cv_deploy *deploy) {
    cv_commit commit = {.arena = deploy->execution->arena};
    const cv_entry *deployment;
    CV_TRY(cv_deploy_outcome(deploy, &commit, &deployment));
    return cv_journal_write(deploy->execution->database, &commit, deploy->execution->err);
}
