/* What a SELECT has already: its titles, keys and aggregates. */
#include "compiler/bind/select.h"

#include "compiler/build/composed.h"
#include "expr/aggregate.h"

#include <inttypes.h>

size_t cv_select_find_title(const cv_select *select, const cv_ast *mention) {
    if (mention->kind != CV_AST_COLUMN || mention->table)
        return SIZE_MAX;
    const char *const *title = cv_map_get(&select->first_titles, mention->name);
    return title ? (size_t)(title - select->titles.items) : SIZE_MAX;
}

bool cv_is_aggregate(const cv_ast *node) {
    cv_aggregate_kind kind;
    return node->kind == CV_AST_CALL && node->syntax != CV_SYNTAX_COLUMN_ENGINE && !node->window &&
           !node->quoted && !node->schema &&
           (cv_aggregate_find(node->name, &kind) || cv_is_composed(node));
}

const cv_grouped *cv_group_key(const cv_select *select, const cv_ast *tree) {
    CV_EACH (key, select->keys)
        if (cv_scope_same(&select->scope, key->tree, tree))
            return key;
    return NULL;
}

/* Sets *name to the call's entry in aggregate_places, or to the free one that it would take. */
static const cv_grouped *find_call(const cv_select *select, const cv_ast *tree, const char **name) {
    for (uint64_t hash = cv_scope_hash(&select->scope, tree);; hash++) {
        *name = cv_sprintf(select->arena, "%" PRIx64, hash);
        const size_t *place = cv_map_get(&select->aggregate_places, *name);
        if (!place)
            return NULL;
        if (cv_scope_same(&select->scope, select->aggregates.items[*place].tree, tree))
            return &select->aggregates.items[*place];
    }
}

const cv_grouped *cv_group_call(const cv_select *select, const cv_ast *tree) {
    const char *name;
    return find_call(select, tree, &name);
}

void cv_group_note_call(cv_select *select, const cv_ast *tree) {
    const char *name;
    find_call(select, tree, &name);
    cv_map_put(select->arena, &select->aggregate_places, name,
               cv_copy_bytes(select->arena, &select->aggregates.count, sizeof(size_t)));
    CV_PUSH(select->arena, select->aggregates, (cv_grouped){.tree = tree});
}
