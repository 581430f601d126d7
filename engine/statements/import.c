/* IMPORT FROM and EXPORT INTO, which share their options. */
#include "storage/import/import.h"
#include "base/file.h"
#include "engine/publish.h"
#include "engine/resolve.h"
#include "engine/result.h"
#include "engine/statements/statements.h"
#include "engine/transfer/file_rule.h"
#include "engine/transfer/path_filter.h"
#include "storage/export/export.h"
#include "syntax/parse.h"

#include <inttypes.h>

/* What is written beside a control file adds to it, and wins. */
static void add_options(cv_ast_import *to, const cv_ast_import *from) {
#define TAKE(member) (to->member = from->member ? from->member : to->member)
#define TAKE_LIST(member) (to->member = from->member.count ? from->member : to->member)
    to->table = from->table.name ? from->table : to->table;
    TAKE(threads), TAKE(skip_rows), TAKE(columns_in_first_row), TAKE(fail_on_invalid_data);
    TAKE(record_delimiter), TAKE(field_delimiter), TAKE(enclosure), TAKE(escape);
    TAKE(date_format), TAKE(time_format), TAKE(timestamp_format), TAKE(decimal_separator);
    TAKE(error_log), TAKE(files_where), TAKE(surplus_column);
    TAKE(keeps_empty_text), TAKE(encodes_invalid_text), TAKE(cuts_long_text);
    TAKE_LIST(columns), TAKE_LIST(file_columns), TAKE_LIST(computed_columns);
#undef TAKE
#undef TAKE_LIST
}

static cv_status read_control_file(const cv_execution *execution, const cv_ast_import **import) {
    const cv_ast_import *outer = *import;
    cv_source source = {.start = {.file = outer->path}};
    CV_TRY(cv_path_filter_check(execution, outer->path));
    CV_TRY(cv_file_read_text(execution->arena, outer->path, CV_MAX_DESIGN_FILE_BYTES, &source.text,
                             execution->err));
    const cv_ast_import *inner;
    cv_status status = cv_parse_control_file(execution->arena, source, &inner, execution->err);
    if (status == CV_E_SYNTAX)
        cv_error_hint(execution->err, "The file was read as a control file. For rows, write "
                                      "IMPORT FROM CSV FILE 'path' INTO table.");
    CV_TRY(status);
    cv_ast_import *merged = cv_copy_bytes(execution->arena, inner, sizeof *inner);
    add_options(merged, outer);
    *import = merged;
    return CV_OK;
}

static const char *error_log_path(cv_arena *arena, const cv_ast_import *import) {
    if (!import->error_log || import->fail_on_invalid_data)
        return NULL;
    return *import->error_log ? import->error_log : cv_sprintf(arena, "%s.err", import->path);
}

static cv_import_options options_of(cv_arena *arena, const cv_ast_import *import) {
    cv_import_options options = {
        .field_delimiter = import->field_delimiter,
        .record_delimiter = import->record_delimiter,
        .quote = import->enclosure,
        .escape = import->escape ? import->escape : "\\",
        .skip_rows = (uint64_t)import->skip_rows,
        .has_header = import->columns_in_first_row,
        .columns = import->columns,
        .date_format = import->date_format,
        .time_format = import->time_format,
        .timestamp_format = import->timestamp_format,
        .decimal_separator = import->decimal_separator,
        .surplus_column = import->surplus_column,
        .repairs = {import->keeps_empty_text, import->encodes_invalid_text, import->cuts_long_text},
        .error_log = error_log_path(arena, import),
        .threads = (unsigned)CV_MIN(import->threads, CV_MAX_THREADS)};
    CV_EACH (position, import->file_columns)
        CV_PUSH(arena, options.fields, (size_t)*position);
    return options;
}

static cv_status check_output(const cv_execution *execution, const char *path) {
    CV_TRY(cv_path_filter_check(execution, path));
    return cv_store_check_output(path, execution->scratch, execution->err);
}

cv_status cv_execute_import(cv_execution *execution) {
    const cv_ast_import *import = execution->statement->import;
    if (import->is_control_file)
        CV_TRY(read_control_file(execution, &import));
    const cv_table_schema *schema;
    cv_change *change;
    CV_TRY(cv_resolve_for_writing(execution, import->table, &schema, &change));
    cv_import_options options = options_of(execution->arena, import);
    CV_TRY(cv_file_rule_new(execution, import, schema, &options.files));
    if (options.error_log)
        CV_TRY(check_output(execution, options.error_log));
    cv_nodes *nodes = execution->database->nodes;
    if (nodes && execution->written->schema)
        options.helpers = nodes->import_helpers(nodes, execution, execution->scratch);
    cv_import_result loaded;
    CV_TRY(cv_import_csv(change, import->path, &options, &loaded, execution->err));
    execution->result.rows_affected = (int64_t)loaded.rows_loaded;
    if (loaded.rows_set_aside)
        execution->result.warning = cv_sprintf(
            execution->arena, "%" PRIu64 " bad row%s set aside in %s", loaded.rows_set_aside,
            loaded.rows_set_aside == 1 ? "" : "s", options.error_log);
    return cv_publish_change(execution, change);
}

static cv_status next_piece(void *result, cv_relation *piece, cv_error *err) {
    return cv_result_next(result, piece, err);
}

cv_status cv_execute_export_into(cv_execution *execution) {
    const cv_ast_import *written = execution->statement->import;
    CV_TRY(check_output(execution, written->path));
    execution->streams = true;
    CV_TRY(cv_execute_query(execution));
    cv_result *result = &execution->result;
    cv_export_rows rows = {result->titles, result->types, result->rows, next_piece, result};
    cv_import_options options = options_of(execution->arena, written);
    CV_TRY(cv_export_csv(execution->scratch, &execution->connection->work, rows, written->path,
                         execution->statement->or_replace, &options, execution->err));
    cv_result_end_as_count(execution);
    return CV_OK;
}
