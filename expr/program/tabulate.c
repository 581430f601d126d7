#include "expr/program/tabulate.h"

#include "base/domain.h"
#include "base/interner.h"

static cv_status run_lookup(const cv_program *node, const cv_picked_rows *rows, cv_vector *out) {
    const cv_program *column = node->args[0];
    cv_vector values;
    CV_TRY(cv_node_run(column, rows, &values));
    const uint32_t *indexes = cv_domain_indexes(rows->scratch, column->shape, values, rows->count);
    *out = cv_vector_pick(rows->scratch, node->table, indexes, rows->count);
    return CV_OK;
}

static bool fill_table(cv_arena *scratch, const cv_program *direct, cv_shape domain,
                       cv_vector table, cv_interner *interner) {
    size_t size = cv_domain_size(domain);
    for (size_t first = !domain.nullable; first < size; first += CV_BATCH_ROWS) {
        size_t count = CV_MIN(size - first, (size_t)CV_BATCH_ROWS);
        cv_vector values = cv_domain_values(scratch, domain, first, count), results;
        cv_error ignored;
        cv_picked_rows rows = {&values, NULL, count, scratch, &ignored};
        if (cv_node_run(direct, &rows, &results) != CV_OK)
            return false;
        if (table.rep == CV_REP_CODE)
            cv_interner_add_rows(interner, results, count, table.codes + first);
        else
            cv_vector_copy(cv_vector_from(table, first), results, count);
        cv_arena_reset(scratch);
    }
    return true;
}

bool cv_program_is_tabulated(const cv_program *program) {
    bool any = program->run == run_lookup;
    for (size_t i = 0; i < program->arg_count && !any; i++)
        any = cv_program_is_tabulated(program->args[i]);
    return any;
}

const cv_program *cv_node_tabulate(cv_arena *arena, const cv_program *direct,
                                   const cv_program *column) {
    cv_shape shape = direct->shape;
    if (shape.rep == CV_REP_TEXT)
        shape.rep = CV_REP_CODE;
    size_t size = cv_domain_size(column->shape), first = !column->shape.nullable;
    cv_vector table = cv_vector_new(arena, shape, size);
    cv_interner interner = {.arena = arena, .copies = true};
    cv_arena *scratch = cv_arena_new_child(arena);
    bool filled = fill_table(scratch, direct, column->shape, table, &interner);
    cv_arena_free(scratch);
    if (!filled)
        return NULL;

    if (shape.rep == CV_REP_CODE)
        shape.dictionary = table.dictionary = cv_interner_dictionary(&interner);
    shape = cv_shape_measure(shape, cv_vector_from(table, first), size - first);
    if (!shape.nullable)
        table.nulls = NULL;
    cv_program *node = CV_NEW(arena, cv_program);
    *node = (cv_program){run_lookup,     direct->expr,           shape,
                         .arg_count = 1, .eager = column->eager, .table = table};
    node->args = cv_copy_bytes(arena, &column, sizeof column);
    return node;
}
