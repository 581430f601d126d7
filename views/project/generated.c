#include "views/project/generated.h"

#include "base/markup.h"
#include "syntax/parse.h"
#include "syntax/quote.h"
#include "syntax/walk.h"
#include "views/scenario/scenario.h"

#include <string.h>

typedef struct generator {
    cv_project *project;
    const cv_project_entry *view;
    cv_arena *scratch;
    cv_text content; /* Of the view's file. */
} generator;

static cv_project_entry *add(const generator *self, cv_declared_kind kind, const char *name,
                             cv_span span) {
    cv_project_entry *entry = cv_project_add(self->project, self->view->file, kind, name);
    /* A copy, since a definition is known by the address of its file's name. */
    entry->object.span = (cv_span){cv_strdup(self->project->arena, span.file), span.line, 0};
    return entry;
}

/* NULL, and the entry fails, unless the text is a query. */
static const cv_statement *parse_query(const generator *self, cv_project_entry *entry,
                                       const char *text) {
    cv_source source = {cv_text_of(text ? text : ""), entry->object.span};
    const cv_statement *statement;
    cv_error err;
    cv_status status = cv_parse_statement(self->project->arena, source, &statement, &err);
    if (status == CV_OK && statement->kind == CV_STATEMENT_QUERY)
        return statement;
    if (status == CV_OK)
        cv_error_set(&err, CV_E_SYNTAX, source.start, "a snapshot's text is not a query");
    cv_project_fail(self->project, entry, &err);
    return NULL;
}

static const char *escaped(cv_arena *arena, const char *text) {
    cv_buffer out = {.arena = arena};
    cv_xml_add_escaped(&out, cv_text_of(text));
    return cv_buffer_string(&out);
}

/* `variables`, which may be NULL, becomes the view's <localVariables>. */
static void declare_view(const generator *self, const char *name, const char *xml,
                         const cv_xml *variables, cv_span span) {
    cv_arena *arena = self->project->arena;
    cv_project_entry *entry = add(self, CV_OBJECT_CALCULATION_VIEW, name, span);
    cv_xml *root;
    cv_error err;
    if (cv_xml_parse(arena, entry->object.span.file, cv_text_of(xml), false, &root, &err) !=
        CV_OK) {
        cv_project_fail(self->project, entry, &err);
        return;
    }
    if (variables)
        cv_xml_append(root, cv_copy_bytes(arena, variables, sizeof *variables));
    cv_view *view = CV_NEW(arena, cv_view);
    *view = (cv_view){.name = entry->object.name, .scope = entry->object.scope};
    cv_scenario_read(arena, root, view);
    entry->definition.view = view;
}

/* Hierarchies */

/* A view of one row, which shows SQL the parameters that give a hierarchy its time. */
static void declare_time(const generator *self, const char *name, const char *const parameters[2],
                         cv_span span) {
    cv_buffer xml = {.arena = self->scratch};
    cv_buffer_add_string(
        &xml, "<scenario outputViewType='Projection'><dataSources><DataSource id='D'>"
              "<columnObject schemaName='SYS' columnObjectName='DUMMY'/></DataSource></dataSources>"
              "<logicalModel id='D'><calculatedAttributes>");
    for (size_t i = 0; i < 2; i++)
        cv_buffer_printf(
            &xml,
            "<calculatedAttribute id='%s'><keyCalculation datatype='NVARCHAR' length='5000'"
            " expressionLanguage='SQL'><formula>NULLIF('$$%s$$', '')</formula></keyCalculation>"
            "</calculatedAttribute>",
            i ? "TO" : "FROM", escaped(self->scratch, parameters[i]));
    cv_buffer_add_string(&xml, "</calculatedAttributes></logicalModel></scenario>");
    cv_xml *lasting = NULL; /* The model borrows its texts. */
    cv_error ignored;
    (void)cv_xml_parse(self->project->arena, self->view->file->path, self->content, false, &lasting,
                       &ignored);
    declare_view(self, name, cv_buffer_string(&xml), cv_xml_child(lasting, "localVariables"), span);
}

static void declare_hierarchy(const generator *self, cv_xml *element) {
    const char *view = self->view->object.name, *id = cv_xml_string(element, "id");
    if (!id)
        return;
    const char *name = cv_sprintf(self->scratch, "%s/sqlh/%s", view, id);
    cv_project_entry *entry = add(self, CV_OBJECT_SQL_VIEW, name, element->span);
    cv_hierarchy_view made = {.sql = {.arena = self->scratch},
                              .time_view = cv_sprintf(self->scratch, "%s/TIME", name)};
    cv_error err;
    if (cv_hierarchy_view_write(&made, view, element, &err) != CV_OK) {
        cv_project_fail(self->project, entry, &err);
        return;
    }
    const cv_statement *parsed = parse_query(self, entry, cv_buffer_string(&made.sql));
    if (!parsed)
        return;
    cv_statement statement = *parsed;
    cv_ast_query query = *parsed->query;
    query.hands_on_placeholders = true;
    statement.query = cv_copy_bytes(self->project->arena, &query, sizeof query);
    entry->definition.statement = cv_copy_bytes(self->project->arena, &statement, sizeof statement);
    if (made.time_parameters[0])
        declare_time(self, made.time_view, made.time_parameters, element->span);
}

/* Hierarchies lie at different depths in the dialects. The XML reader limits the depth. */
static void declare_hierarchies(const generator *self, cv_xml *parent) {
    for (cv_xml *child = parent->first_child; child; child = child->next)
        if (strcmp(child->name, "inlineHierarchy") == 0 || strcmp(child->name, "hierarchy") == 0)
            declare_hierarchy(self, child);
        else
            declare_hierarchies(self, child);
}

/* Snapshots */

/* An aggregate of the query becomes a measure, with the function that merges its results. */
static void write_columns(cv_buffer *xml, const cv_ast_query *query, bool measures) {
    size_t order = 0;
    CV_EACH (item, query->items) {
        const cv_ast *value = item->value;
        const char *function = cv_ast_is_call(value, "SUM") || cv_ast_is_call(value, "COUNT")
                                   ? "sum"
                               : cv_ast_is_call(value, "MIN") ? "min"
                               : cv_ast_is_call(value, "MAX") ? "max"
                                                              : NULL;
        const char *name = escaped(xml->arena, item->title ? item->title : "*");
        order++;
        if (measures && function)
            cv_buffer_printf(xml, "<measure id=\"%s\" order=\"%zu\" aggregationType=\"%s\"/>", name,
                             order, function);
        else if (!measures && !function)
            cv_buffer_printf(xml, "<attribute id=\"%s\" order=\"%zu\"/>", name, order);
    }
}

static void write_node_columns(cv_buffer *xml, const cv_ast_query *query) {
    cv_buffer_add_string(xml, "<viewAttributes>");
    CV_EACH (item, query->items)
        cv_buffer_printf(xml, "<viewAttribute id=\"%s\"/>",
                         escaped(xml->arena, item->title ? item->title : "*"));
    cv_buffer_add_string(xml, "</viewAttributes>");
}

static const char *switch_xml(cv_arena *arena, const char *prefix, const cv_ast_query *query) {
    cv_buffer xml = {.arena = arena};
    cv_buffer_printf(
        &xml,
        "<scenario xmlns:xsi='http://www.w3.org/2001/XMLSchema-instance'><localVariables>"
        "<variable id='I_SOURCE' parameter='true'><variableProperties datatype='NVARCHAR'"
        " length='8' defaultValue='SNAPSHOT'/></variable></localVariables><dataSources>"
        "<DataSource id='SNAPSHOT'><resourceUri>%1$s/SNAPSHOT</resourceUri></DataSource>"
        "<DataSource id='BASE'><resourceUri>%1$s/BASE</resourceUri></DataSource></dataSources>"
        "<calculationViews>",
        escaped(arena, prefix));
    for (int i = 0; i < 2; i++) {
        const char *source = i ? "BASE" : "SNAPSHOT";
        cv_buffer_printf(&xml,
                         "<calculationView xsi:type='ProjectionView' id='From_%s'"
                         " filterExpressionLanguage='SQL'>",
                         source);
        write_node_columns(&xml, query);
        cv_buffer_printf(&xml,
                         "<input node='%1$s'/><filter>'$$I_SOURCE$$' = '%1$s'</filter>"
                         "</calculationView>",
                         source);
    }
    cv_buffer_add_string(&xml, "<calculationView xsi:type='UnionView' id='Union'>");
    write_node_columns(&xml, query);
    cv_buffer_add_string(&xml,
                         "<input node='From_SNAPSHOT'/><input node='From_BASE'/></calculationView>"
                         "</calculationViews><logicalModel id='Union'><attributes>");
    write_columns(&xml, query, false);
    cv_buffer_add_string(&xml, "</attributes><baseMeasures>");
    write_columns(&xml, query, true);
    cv_buffer_add_string(&xml, "</baseMeasures></logicalModel></scenario>");
    return cv_buffer_string(&xml);
}

static void declare_snapshot(const generator *self, cv_xml *element) {
    cv_arena *scratch = self->scratch;
    const char *view = self->view->object.name, *id = cv_xml_string(element, "id");
    const char *text = cv_xml_text(scratch, cv_xml_child(element, "queryString"));
    text = text ? text : cv_xml_string(element, "queryString");
    const char *prefix = cv_sprintf(scratch, "%s/%s/SNAP", view, id ? id : "");
    cv_project_entry *base =
        add(self, CV_OBJECT_SQL_VIEW, cv_sprintf(scratch, "%s/BASE", prefix), element->span);
    cv_project_entry *table =
        add(self, CV_OBJECT_TABLE, cv_sprintf(scratch, "%s/SNAPSHOT", prefix), element->span);
    base->definition.statement = parse_query(self, base, text);
    const cv_statement *statement = parse_query(self, table, text);
    if (!statement)
        return;
    table->object.filled_by = statement->query;
    table->object.starts_empty = !cv_xml_flag(element, "createSnapshotAfterDeployment", false);

    const char *name = cv_xml_string(element, "generatedSnapshotView"),
               *colons = strstr(view, "::");
    if (name && colons && !strstr(name, "::"))
        name = cv_sprintf(scratch, "%.*s::%s", (int)(colons - view), view, name);
    if (name && !cv_map_get(&self->project->entry_by_name, name)) /* It may have been saved. */
        declare_view(self, name, switch_xml(scratch, prefix, statement->query), NULL,
                     element->span);
}

/* Few views generate anything, and a look at the bytes spares the others a full parse. */
static bool may_generate(cv_text content) {
    bool is_utf16 = strlen(content.bytes) < content.size;
    return is_utf16 || strstr(content.bytes, "Hierarchy\"") ||
           strstr(content.bytes, "Hierarchy'") || strstr(content.bytes, "queryString");
}

static void declare_for(cv_project *project, const cv_project_entry *view, cv_arena *scratch) {
    cv_text content;
    cv_xml *root;
    cv_error ignored; /* Loading the view reports it. */
    if (cv_project_read_bytes(project, scratch, view->file->path, &content, &ignored) != CV_OK ||
        !may_generate(content) ||
        cv_xml_parse(scratch, view->file->path, content, false, &root, &ignored) != CV_OK)
        return;
    generator self = {project, view, scratch, content};
    declare_hierarchies(&self, root);
    CV_XML_EACH (query, cv_xml_child(root, "snapshotProcedures"), "query")
        declare_snapshot(&self, query);
}

void cv_declare_generated(cv_project *project, cv_arena *scratch) {
    for (size_t i = 0, count = project->entries.count; i < count; i++) {
        if (project->entries.items[i]->object.kind == CV_OBJECT_CALCULATION_VIEW)
            declare_for(project, project->entries.items[i], scratch);
        cv_arena_reset(scratch);
    }
}
