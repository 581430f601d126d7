#include "inspect/advice/kinds.h"

#include "base/suggest.h"
#include "inspect/mentions.h"
#include "syntax/walk.h"

#include <strings.h>

static bool is_built_in(const char *parameter) {
    return strcasecmp(parameter, "client") == 0 || strcasecmp(parameter, "language") == 0;
}

static void hint_at_parameter(const cv_adviser *self, const cv_view *view, const char *name) {
    cv_suggestion suggestion = {.wanted = name};
    CV_EACH (parameter, view->parameters)
        if (parameter->kind != CV_VIEW_PARAMETER_VARIABLE)
            cv_suggestion_offer(&suggestion, parameter->name);
    cv_suggestion_hint(&suggestion, self->err);
}

static void check_mentions(const cv_adviser *self, const char *text, cv_span span) {
    cv_names names = {0};
    cv_parameter_mentions(self->arena, text, &names);
    CV_EACH (name, names) {
        const cv_view_parameter *declared = cv_view_parameter_find(self->view, *name);
        if (is_built_in(*name) || (declared && declared->kind != CV_VIEW_PARAMETER_VARIABLE))
            continue;
        cv_error_set(self->err, CV_E_GENERAL, span,
                     "$$%s$$ is always empty, as the view has no such input parameter", *name);
        hint_at_parameter(self, self->view, *name);
        cv_adviser_warn(self, span);
    }
}

static void check_value_filters(const cv_adviser *self, cv_value_filters filters) {
    CV_EACH (filter, filters)
        CV_EACH (value, filter->values)
            check_mentions(self, *value, filter->span);
}

static void warn_of_unmapped(const cv_adviser *self, const cv_view *lower,
                             const cv_view_parameter *parameter, cv_span span) {
    const char *effect = parameter->defaults.count ? "it always has its default"
                         : parameter->mandatory    ? "queries that need it fail"
                                                   : "it is always empty";
    cv_error_set(self->err, CV_E_GENERAL, span,
                 "parameter \"%s\" of view \"%s\" is not mapped, so %s", parameter->name,
                 lower->name, effect);
    if (cv_view_parameter_find(self->view, parameter->name))
        cv_error_hint(self->err,
                      "This view's parameter of that name reaches it only by a mapping.");
    cv_adviser_warn(self, span);
}

static void check_mappings(const cv_adviser *self, cv_compilation *compilation,
                           cv_view_reference reference, cv_parameter_mappings mappings) {
    cv_object object;
    if (!reference.name ||
        cv_resolve_source(compilation, self->view, reference, true, &object) != CV_OK ||
        !object.view || object.view->refusal)
        return;
    const cv_view *lower = object.view;
    bool *is_mapped = CV_NEW_ARRAY(self->arena, bool, lower->parameters.count);
    CV_EACH (mapping, mappings) {
        const cv_view_parameter *target = cv_view_parameter_find(lower, mapping->target);
        if (target) {
            is_mapped[target->index] = true;
        } else if (!is_built_in(mapping->target)) {
            cv_error_set(self->err, CV_E_GENERAL, mapping->span,
                         "view \"%s\" has no parameter \"%s\", so the mapping does nothing",
                         lower->name, mapping->target);
            hint_at_parameter(self, lower, mapping->target);
            cv_adviser_warn(self, mapping->span);
        }
    }
    CV_EACH (parameter, lower->parameters)
        if (parameter->kind == CV_VIEW_PARAMETER_INPUT && !parameter->derivation &&
            !is_mapped[parameter->index])
            warn_of_unmapped(self, lower, parameter, reference.span);
}

static void check_mask(const cv_adviser *self, const cv_instance *instance,
                       const cv_view_node *node, const cv_view_column *calculated) {
    const cv_ast *formula;
    if (!calculated->formula.text || calculated->mask.text || calculated->hidden ||
        cv_arguments_parse(instance->arguments, calculated->formula, &formula) != CV_OK)
        return;
    cv_asts mentions = {0};
    cv_ast_columns(self->arena, formula, &mentions);
    CV_EACH (mention, mentions) {
        const cv_view_column *read = cv_view_node_column(node, (*mention)->name);
        if (!read || !read->mask.text)
            continue;
        cv_error_set(self->err, CV_E_GENERAL, calculated->span,
                     "column \"%s\" has no mask, and is calculated from the stored values of the "
                     "masked \"%s\"",
                     calculated->name, read->name);
        cv_adviser_warn(self, calculated->span);
        return;
    }
}

static void check_masks(const cv_adviser *self, const cv_view_node *node) {
    cv_instance *instance;
    if (node->has_masks && cv_adviser_instance(self, CV_SAMPLE_VALUES, &instance) == CV_OK)
        CV_EACH (column, node->columns)
            check_mask(self, instance, node, column);
}

static void check_node(const cv_adviser *self, cv_compilation *compilation,
                       const cv_view_node *node) {
    check_mentions(self, node->filter.text, node->filter.span);
    check_mentions(self, node->join.condition.text, node->join.condition.span);
    check_value_filters(self, node->value_filters);
    CV_EACH (column, node->columns) {
        check_mentions(self, column->formula.text, column->formula.span);
        check_mentions(self, column->restriction.text, column->restriction.span);
        check_value_filters(self, column->restrictions);
    }
    check_masks(self, node);
    CV_EACH (input, node->inputs)
        if (input->source)
            check_mappings(self, compilation, input->source->object, input->source->parameters);
}

void cv_advise_on_loose_ends(const cv_adviser *self) {
    const cv_view *view = self->view;
    cv_compilation *compilation = cv_trial_compilation(self->trial);
    CV_EACH (dimension, view->dimensions)
        check_mappings(self, compilation, dimension->object, dimension->parameters);
    /* A node that cannot be read has lost its inputs, which would look unused. */
    bool is_graph_known = true;
    CV_EACH (node, view->nodes)
        is_graph_known &= !node->refusal || (node != view->output && !node->reader_count);
    CV_EACH (node, view->nodes) {
        if (node == view->output || node->reader_count) {
            check_node(self, compilation, node);
        } else if (is_graph_known) {
            cv_error_set(self->err, CV_E_GENERAL, node->span,
                         "node \"%s\" is unused: no path leads from it to the output", node->id);
            cv_adviser_warn(self, node->span);
        }
    }
}
