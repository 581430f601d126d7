/* HIERARCHY and HIERARCHY_LEVELED: from edges, or from paths, to nodes in pre-order. */
#include "base/domain.h"
#include "compiler/hierarchy/walk.h"

/* The source rows that have one NODE_ID. */
typedef struct vertex {
    const char *key;                    /* NULL in a graph's `numbered`. */
    uint32_t first_child, child_count;  /* Its part of a graph's `children`. */
    bool has_row, is_open, was_reached; /* Open: on the path from the root to the present node. */
} vertex;

typedef struct edge {
    vertex *node, *parent; /* The parent is NULL for a root. */
    bool was_walked;
} edge;

typedef struct child {
    vertex *node;
    size_t row;
} child;

typedef struct step {
    vertex *node;
    size_t place;            /* In the tree. */
    const child *next, *end; /* Its children that are still to come. */
} step;

typedef struct graph {
    cv_hierarchy_walk *walk;
    cv_map vertices;
    vertex *numbered; /* Used instead where the ids are integers that lie close together. */
    int64_t first_number;
    CV_LIST(edge) edges; /* One for each row. */
    child *children;     /* Siblings lie together, so that the walk can fetch them ahead. */
    int64_t depth;
    cv_tree tree;
    CV_LIST(step) path;
} graph;

static vertex *vertex_for(graph *self, const char *key) {
    vertex *found = key ? cv_map_get(&self->vertices, key) : NULL;
    if (found)
        return found;
    found = CV_NEW(self->walk->arena, vertex);
    *found = (vertex){.key = key ? key : "NULL", .first_child = CV_NO_ROW};
    if (key)
        cv_map_put(self->walk->arena, &self->vertices, key, found);
    return found;
}

static void number_vertices(graph *self, size_t node_id, size_t parent_id) {
    const cv_fetched *source = &self->walk->source;
    if (!cv_type_is_integer(source->columns.items[node_id]->type) ||
        !cv_type_is_integer(source->columns.items[parent_id]->type))
        return;
    cv_shape ids =
        cv_shape_merge(source->relation.shapes[node_id], source->relation.shapes[parent_id]);
    size_t count = cv_domain_size(ids);
    if (!count || count / 4 > source->relation.rows)
        return;
    self->first_number = ids.min;
    self->numbered = CV_RAW_ARRAY(self->walk->arena, vertex, count);
    for (size_t i = 0; i < count; i++)
        self->numbered[i] = (vertex){.first_child = CV_NO_ROW};
}

/* NULL for an id that is NULL. */
static vertex *vertex_at(graph *self, size_t column, size_t row) {
    const cv_fetched *source = &self->walk->source;
    const cv_vector *ids = &source->relation.vectors[column];
    if (cv_vector_is_null(ids, row))
        return NULL;
    if (self->numbered)
        return &self->numbered[ids->integers[row] - self->first_number];
    return vertex_for(self, cv_fetched_key(self->walk->arena, source, column, row));
}

static void add_edge(graph *self, vertex *node, vertex *parent) {
    CV_PUSH(self->walk->arena, self->edges, {node, parent, false});
    node->has_row = true;
    if (parent)
        parent->child_count++;
}

static void list_children(graph *self) {
    self->children = CV_RAW_ARRAY(self->walk->arena, child, self->edges.count);
    uint32_t taken = 0;
    for (size_t row = 0; row < self->edges.count; row++) {
        vertex *parent = self->edges.items[row].parent;
        if (!parent)
            continue;
        if (parent->first_child == CV_NO_ROW) {
            parent->first_child = taken;
            taken += parent->child_count;
            parent->child_count = 0;
        }
        self->children[parent->first_child + parent->child_count++] =
            (child){self->edges.items[row].node, row};
    }
}

static cv_status fail_at(const graph *self, const vertex *node, const char *fault) {
    const char *key = node->key
                          ? node->key
                          : cv_sprintf(self->walk->arena, "%lld",
                                       (long long)self->first_number + (node - self->numbered));
    return cv_fail(self->walk->compilation->err, CV_E_COLUMN_STORE, self->walk->span,
                   "node '%s' of the hierarchy %s", key, fault);
}

static void open_vertex(graph *self, vertex *at) {
    at->is_open = at->was_reached = true;
    step opened = {.node = at, .place = self->tree.count};
    if (at->child_count && (int64_t)self->path.count < self->depth) {
        opened.next = self->children + at->first_child;
        opened.end = opened.next + at->child_count;
    }
    for (const child *each = opened.next; each != opened.end; each++) {
        __builtin_prefetch(each->node, 1);
        __builtin_prefetch(&self->edges.items[each->row], 1);
    }
    CV_PUSH(self->walk->arena, self->path, opened);
}

static cv_status enter(graph *self, child entered, int64_t parent_rank, bool is_orphan) {
    const cv_ast_hierarchy *stated = self->walk->stated;
    vertex *at = entered.node;
    cv_tree_node node = {.row = entered.row,
                         .tree_size = 1,
                         .parent_rank = parent_rank,
                         .root_rank = (int64_t)self->tree.count + 1,
                         .level = 1,
                         .is_cycle = at->is_open,
                         .is_orphan = is_orphan};
    if (parent_rank) {
        node.root_rank = self->tree.items[parent_rank - 1].root_rank;
        node.level = self->tree.items[parent_rank - 1].level + 1;
    }
    if (node.is_cycle && stated->cycles == CV_CYCLES_ERROR)
        return fail_at(self, at, "is on a cycle");
    if (!node.is_cycle && at->was_reached && stated->single_parent)
        return fail_at(self, at, "has more than one parent");
    self->edges.items[entered.row].was_walked = true;
    if (node.is_cycle && stated->cycles == CV_CYCLES_CUT)
        return CV_OK;
    if (!node.is_cycle)
        open_vertex(self, at);
    CV_PUSH(self->walk->arena, self->tree, node);
    return cv_hierarchy_check_size(self->walk, self->tree.count);
}

static cv_status walk_from(graph *self, size_t row, int64_t parent_rank, bool is_orphan) {
    CV_TRY(enter(self, (child){self->edges.items[row].node, row}, parent_rank, is_orphan));
    while (self->path.count) {
        step *top = &self->path.items[self->path.count - 1];
        if (top->next != top->end) {
            child next = *top->next++;
            CV_TRY(enter(self, next, (int64_t)top->place + 1, is_orphan));
            continue;
        }
        self->tree.items[top->place].tree_size = (int64_t)(self->tree.count - top->place);
        top->node->is_open = false;
        self->path.count--;
    }
    return CV_OK;
}

/* First the tops of what is left, and then what has no top because it lies on a cycle. */
static cv_status walk_orphans(graph *self) {
    cv_orphans orphans = self->walk->stated->orphans;
    int64_t foster = orphans == CV_ORPHANS_ADOPT && self->tree.count
                         ? self->tree.items[self->tree.count - 1].root_rank
                         : 0;
    for (int tops_only = 1; tops_only >= 0; tops_only--) {
        CV_EACH (each, self->edges) {
            if (each->was_walked || (tops_only && each->parent && each->parent->has_row))
                continue;
            if (orphans == CV_ORPHANS_ERROR)
                return fail_at(self, each->node, "is an orphan");
            CV_TRY(walk_from(self, (size_t)(each - self->edges.items), foster, true));
        }
    }
    if (foster)
        self->tree.items[foster - 1].tree_size = (int64_t)self->tree.count - foster + 1;
    return CV_OK;
}

static cv_status walk_graph(graph *self) {
    const cv_ast_hierarchy *stated = self->walk->stated;
    self->depth = INT64_MAX;
    CV_TRY(cv_hierarchy_number(self->walk, stated->depth, &self->depth));
    if (stated->depth && stated->orphans != CV_ORPHANS_IGNORE)
        return cv_fail(self->walk->compilation->err, CV_E_UNSUPPORTED, self->walk->span,
                       "DEPTH is supported only with ORPHAN IGNORE");
    list_children(self);
    for (size_t row = 0; row < self->edges.count && self->depth >= 0; row++)
        if (stated->has_start_column ? cv_hierarchy_starts_at(self->walk, row)
                                     : !self->edges.items[row].parent)
            CV_TRY(walk_from(self, row, 0, false));
    return stated->orphans == CV_ORPHANS_IGNORE ? CV_OK : walk_orphans(self);
}

static void add_tree_columns(const graph *self) {
    cv_hierarchy_walk *walk = self->walk;
    walk->rows = self->tree.count;
    int64_t *ranks = cv_hierarchy_add_integers(walk, "HIERARCHY_RANK", CV_TYPE(BIGINT));
    int64_t *sizes = cv_hierarchy_add_integers(walk, "HIERARCHY_TREE_SIZE", CV_TYPE(BIGINT));
    int64_t *parents = cv_hierarchy_add_integers(walk, "HIERARCHY_PARENT_RANK", CV_TYPE(BIGINT));
    int64_t *roots = cv_hierarchy_add_integers(walk, "HIERARCHY_ROOT_RANK", CV_TYPE(BIGINT));
    int64_t *levels = cv_hierarchy_add_integers(walk, "HIERARCHY_LEVEL", CV_TYPE(INTEGER));
    int64_t *cycles = cv_hierarchy_add_integers(walk, "HIERARCHY_IS_CYCLE", CV_TYPE(TINYINT));
    int64_t *orphans = cv_hierarchy_add_integers(walk, "HIERARCHY_IS_ORPHAN", CV_TYPE(TINYINT));
    for (size_t i = 0; i < walk->rows; i++) {
        cv_tree_node node = self->tree.items[i];
        ranks[i] = (int64_t)i + 1;
        sizes[i] = node.tree_size;
        parents[i] = node.parent_rank;
        roots[i] = node.root_rank;
        levels[i] = node.level;
        cycles[i] = node.is_cycle;
        orphans[i] = node.is_orphan;
    }
}

cv_status cv_hierarchy_of_parents(cv_hierarchy_walk *walk) {
    const cv_fetched *source = &walk->source;
    graph self = {.walk = walk};
    size_t node_id, parent_id;
    CV_TRY(cv_hierarchy_find(walk, source, "NODE_ID", &node_id));
    CV_TRY(cv_hierarchy_find(walk, source, "PARENT_ID", &parent_id));
    number_vertices(&self, node_id, parent_id);
    CV_RESERVE(walk->arena, self.edges, source->relation.rows);
    CV_RESERVE(walk->arena, self.tree, source->relation.rows);
    for (size_t row = 0; row < source->relation.rows; row++) {
        vertex *node = vertex_at(&self, node_id, row);
        add_edge(&self, node ? node : vertex_for(&self, NULL), vertex_at(&self, parent_id, row));
    }
    CV_TRY(walk_graph(&self));
    add_tree_columns(&self);
    uint32_t *rows = CV_RAW_ARRAY(walk->arena, uint32_t, walk->rows);
    for (size_t i = 0; i < walk->rows; i++)
        rows[i] = self.tree.items[i].row;
    for (size_t column = 0; column < source->titles.count; column++)
        cv_hierarchy_add_picked(walk, source, column, rows);
    return CV_OK;
}

/* Levels. Each distinct beginning of a row's path becomes an edge. */

typedef struct level_node {
    size_t row, level; /* The first source row on whose path it lies, and the place in `levels`. */
    const char *id, *parent_id;
} level_node;

typedef struct leveled {
    graph graph;
    CV_LIST(size_t) levels;    /* Columns of the source. */
    CV_LIST(level_node) nodes; /* One for each edge. */
} leveled;

static void add_path(leveled *self, size_t row) {
    cv_hierarchy_walk *walk = self->graph.walk;
    vertex *parent = NULL;
    const char *parent_id = NULL;
    for (size_t level = 0; level < self->levels.count; level++) {
        const char *id = cv_fetched_key(walk->arena, &walk->source, self->levels.items[level], row);
        if (!id)
            continue;
        vertex *node = vertex_for(&self->graph,
                                  cv_sprintf(walk->arena, "%p %zu %s", (void *)parent, level, id));
        if (!node->has_row) {
            add_edge(&self->graph, node, parent);
            CV_PUSH(walk->arena, self->nodes, {row, level, id, parent_id});
        }
        parent = node;
        parent_id = id;
    }
}

static const level_node *node_at(const leveled *self, size_t place) {
    return &self->nodes.items[self->graph.tree.items[place].row];
}

static void set_text(cv_vector *texts, size_t place, const char *text) {
    cv_vector_set(texts, place, text ? &(cv_value){.text = cv_text_of(text)} : &CV_NULL_VALUE);
}

static void add_level_columns(const leveled *self) {
    cv_hierarchy_walk *walk = self->graph.walk;
    const cv_fetched *source = &walk->source;
    const cv_type text = {CV_TYPE_NVARCHAR, 5000, 0};
    cv_vector names = cv_hierarchy_add_column(walk, "HIERARCHY_LEVEL_NAME", text);
    cv_vector ids = cv_hierarchy_add_column(walk, "NODE_ID", text);
    cv_vector parent_ids = cv_hierarchy_add_column(walk, "PARENT_ID", text);
    for (size_t i = 0; i < walk->rows; i++) {
        const level_node *node = node_at(self, i);
        set_text(&names, i, source->titles.items[self->levels.items[node->level]]);
        set_text(&ids, i, node->id);
        set_text(&parent_ids, i, node->parent_id);
    }
    for (size_t level = 0; level < self->levels.count; level++) {
        size_t column = self->levels.items[level];
        cv_vector values = cv_hierarchy_add_column(walk, source->titles.items[column],
                                                   source->columns.items[column]->type);
        for (size_t i = 0; i < walk->rows; i++) {
            const level_node *node = node_at(self, i);
            cv_value value =
                level > node->level ? CV_NULL_VALUE : cv_fetched_value(source, column, node->row);
            cv_vector_set(&values, i, &value);
        }
    }
}

cv_status cv_hierarchy_of_levels(cv_hierarchy_walk *walk) {
    const cv_fetched *source = &walk->source;
    leveled self = {.graph = {.walk = walk}};
    cv_names names = walk->stated->levels.count ? walk->stated->levels : source->titles;
    CV_EACH (name, names) {
        size_t column;
        CV_TRY(cv_hierarchy_find(walk, source, *name, &column));
        CV_PUSH(walk->arena, self.levels, column);
    }
    for (size_t row = 0; row < source->relation.rows; row++)
        add_path(&self, row);
    CV_TRY(walk_graph(&self.graph));
    add_tree_columns(&self.graph);
    add_level_columns(&self);
    return CV_OK;
}
