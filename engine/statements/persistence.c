/* LOAD, UNLOAD, BACKUP and ALTER SYSTEM SAVEPOINT. */
#include "engine/indexes.h"
#include "engine/resolve.h"
#include "engine/statements/statements.h"
#include "storage/cold.h"
#include "storage/inverted.h"

#include <inttypes.h>

static cv_status target_rows(cv_execution *execution, const cv_snapshot **rows) {
    cv_use *use;
    CV_TRY(cv_resolve(execution, execution->statement->target, NULL, &use));
    if (use->entry->kind != CV_ENTRY_TABLE)
        return cv_fail(execution->err, CV_E_NO_TABLE, execution->statement->target.span,
                       "\"%s\" is a %s, not a table", use->entry->name,
                       cv_entry_kind_name(use->entry->kind));
    return cv_use_snapshot(execution, use, rows);
}

cv_status cv_execute_load(cv_execution *execution) {
    const cv_statement *statement = execution->statement;
    const cv_snapshot *rows;
    CV_TRY(target_rows(execution, &rows));
    cv_column_indexes columns = {0};
    CV_EACH (name, statement->columns) {
        size_t column;
        CV_TRY(cv_schema_find_column(rows->schema, *name, &column, execution->err));
        CV_PUSH(execution->scratch, columns, column);
    }
    bool wants_all = !statement->columns.count && !statement->with_no_data;
    for (size_t i = 0; wants_all && i < rows->schema->columns.count; i++)
        CV_PUSH(execution->scratch, columns, i);
    cv_work *work = &execution->connection->work;
    CV_TRY(cv_snapshot_load(rows, columns, execution->scratch, work, execution->err));
    const cv_entry *table;
    CV_TRY(cv_resolve_table(execution, execution->statement->target, &table));
    CV_EACH (column, columns)
        if (cv_index_for(execution->state, table, rows->schema->columns.items[*column].name, NULL))
            CV_TRY(cv_inverted_build(rows, *column, NULL, 0, execution->scratch, work,
                                     execution->err));
    return CV_OK;
}

cv_status cv_execute_unload(cv_execution *execution) {
    const cv_statement *statement = execution->statement;
    const cv_snapshot *rows;
    CV_TRY(target_rows(execution, &rows));
    bool *chosen = CV_RAW_ARRAY(execution->scratch, bool, rows->partition_count);
    memset(chosen, !statement->part_ids.count, rows->partition_count);
    CV_EACH (id, statement->part_ids) {
        if (*id > rows->partition_count)
            return cv_fail(execution->err, CV_E_PARTITION, CV_NOWHERE,
                           "table \"%s\" has no partition %" PRId64, rows->schema->name, *id);
        chosen[*id - 1] = true;
    }
    cv_warmer_call_off(execution->database->warmer); /* Or it would bring columns back. */
    cv_snapshot_unload(rows, chosen);
    if (!execution->database->store)
        execution->result.warning = "the table stays loaded, as the database is only in memory";
    return CV_OK;
}

cv_status cv_execute_system_savepoint(cv_execution *execution) {
    cv_store *store = execution->database->store;
    if (store)
        return cv_store_savepoint(store, execution->err);
    execution->result.warning = "nothing is saved, as the database is only in memory";
    return CV_OK;
}

static cv_status back_up_configuration(void *context) {
    const cv_execution *execution = context;
    const char *folder = execution->statement->value;
    cv_ini_values values =
        cv_configuration_stored(execution->database->configuration, execution->scratch);
    CV_EACH (value, values)
        if (value->file.layer != CV_LAYER_DEFAULT)
            CV_TRY(cv_ini_write(execution->scratch, folder, value->file, values, execution->err));
    return CV_OK;
}

cv_status cv_execute_backup(cv_execution *execution) {
    if (!execution->database->store) {
        cv_error_set(execution->err, CV_E_UNSUPPORTED, CV_NOWHERE,
                     "a database that is only in memory cannot be backed up");
        cv_error_hint(execution->err, "Open it with --db, or save tables with EXPORT INTO.");
        return CV_E_UNSUPPORTED;
    }
    return cv_store_backup(execution->database->store, execution->statement->value,
                           back_up_configuration, execution, execution->scratch,
                           &execution->connection->work, execution->err);
}
