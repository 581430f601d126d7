#include "compiler/instantiate/nodes.h"

#include "compiler/build/rows.h"
#include "compiler/instantiate/block.h"
#include "compiler/instantiate/columns.h"
#include "compiler/instantiate/input.h"

#include <assert.h>

cv_feed cv_feed_new(const cv_visit *visit, const cv_view_input *input) {
    return (cv_feed){.input = input,
                     .request = {.has_measures = visit->has_measures,
                                 .in_block = visit->in_block || visit->node->ends_block}};
}

cv_status cv_feed_mapping(const cv_visit *visit, const cv_view_input *input,
                          const cv_view_column *column, cv_view_mapping *mapping) {
    const cv_view_mapping *stated = cv_view_input_mapping(input, column->name);
    if (stated) {
        *mapping = *stated;
        return CV_OK;
    }
    cv_view_node_kind kind = visit->node->kind;
    bool has = true;
    if (kind == CV_NODE_UNION || kind == CV_NODE_MINUS || kind == CV_NODE_INTERSECT)
        CV_TRY(cv_input_has_column(visit->instance, input, column->name, &has));
    *mapping = (cv_view_mapping){column->name, has ? column->name : NULL, NULL, column->span};
    return CV_OK;
}

size_t cv_feed_ask(const cv_visit *visit, cv_feed *feed, cv_need need) {
    /* Each column once, so that equal requests look alike however they came about. */
    cv_arena *arena = visit->compilation->arena;
    size_t *place = cv_map_get(&feed->place_by_name, need.name);
    if (place) {
        assert(feed->request.needs.items);
        cv_need *earlier = &feed->request.needs.items[*place];
        earlier->is_measure &= need.is_measure && earlier->aggregate == need.aggregate;
        return *place;
    }
    place = cv_copy_bytes(arena, &feed->request.needs.count, sizeof *place);
    cv_map_put(arena, &feed->place_by_name, need.name, place);
    CV_PUSH(arena, feed->request.needs, need);
    return *place;
}

size_t cv_feed_ask_mapped(const cv_visit *visit, cv_feed *feed, const cv_view_column *column,
                          const cv_view_mapping *mapping) {
    if (!mapping->source)
        return SIZE_MAX;
    cv_need need = cv_visit_slot(visit, column, CV_ON_ENTRY)->need;
    need.name = mapping->source;
    need.span = mapping->span;
    return cv_feed_ask(visit, feed, need);
}

cv_status cv_feed_value(const cv_visit *visit, cv_feed *feed, const cv_view_column *column,
                        const cv_view_mapping *mapping, size_t place, const cv_column **value) {
    if (mapping->source) {
        assert(place < feed->outcome.columns.count && feed->outcome.columns.items);
        *value = feed->outcome.columns.items[place];
        return CV_OK;
    }
    const cv_expr *constant;
    CV_TRY(cv_visit_constant(visit, mapping, column->typed ? &column->type : NULL, &constant));
    *value = cv_rows_compute(visit->compilation, &feed->outcome.rows, constant, column->name);
    return CV_OK;
}

/* Gives the filter the input's names. *supplied is false if some column is a constant there. */
static cv_status rename_for(const cv_visit *visit, const cv_view_input *input,
                            const cv_filter *filter, cv_filter *renamed, bool *supplied) {
    *renamed = cv_filter_copy(visit->compilation->arena, filter, filter->duty);
    *supplied = true;
    CV_EACH (name, renamed->names) {
        cv_view_mapping mapping;
        CV_TRY(cv_feed_mapping(visit, input, cv_view_node_column(visit->node, *name), &mapping));
        *name = mapping.source;
        *supplied &= mapping.source != NULL;
    }
    return CV_OK;
}

cv_status cv_feeds_can_pass(cv_visit *visit, const cv_filter *filter, bool *can) {
    *can = true;
    for (size_t i = 0; i < visit->node->inputs.count && *can; i++) {
        cv_filter renamed;
        CV_TRY(rename_for(visit, &visit->node->inputs.items[i], filter, &renamed, can));
    }
    return CV_OK;
}

cv_status cv_feed_pass_filters(const cv_visit *visit, cv_feed *feed) {
    CV_EACH (filter, visit->passed) {
        cv_filter renamed;
        bool supplied;
        CV_TRY(rename_for(visit, feed->input, filter, &renamed, &supplied));
        if (supplied)
            CV_PUSH(visit->compilation->arena, feed->request.filters, renamed);
    }
    return CV_OK;
}

cv_status cv_feed_read(const cv_visit *visit, cv_feed *feed) {
    if (visit->instance->read_input)
        return visit->instance->read_input(visit->instance->read_input_context, visit, feed);
    const cv_view_input *input = feed->input;
    bool starts_block = !visit->instance->ignores_blocks && cv_block_starts_at(visit->node, input);
    if (starts_block)
        CV_TRY(cv_block_check_start(visit->instance, visit->node, input, feed->request.in_block));
    if (input->node)
        CV_TRY(visit->compilation->read_node(visit->instance, input->node, &feed->request,
                                             &feed->outcome));
    else
        CV_TRY(cv_data_source_read(visit->instance, input->source, starts_block ? input : NULL,
                                   visit->origin, &feed->request, &feed->outcome));
    feed->outcome.rows.origin = visit->origin;
    return CV_OK;
}

cv_status cv_feed_read_only_input(cv_visit *visit) {
    cv_arena *arena = visit->compilation->arena;
    cv_view_columns wanted = visit->wanted[CV_ON_ENTRY];
    cv_feed feed = cv_feed_new(visit, visit->node->inputs.items);
    cv_view_mapping *mappings = CV_NEW_ARRAY(arena, cv_view_mapping, wanted.count);
    size_t *places = CV_NEW_ARRAY(arena, size_t, wanted.count);
    for (size_t i = 0; i < wanted.count; i++) {
        if (wanted.items[i]->kind != CV_VIEW_COLUMN_MAPPED)
            continue;
        CV_TRY(cv_feed_mapping(visit, feed.input, wanted.items[i], &mappings[i]));
        places[i] = cv_feed_ask_mapped(visit, &feed, wanted.items[i], &mappings[i]);
    }
    CV_TRY(cv_feed_pass_filters(visit, &feed));
    CV_TRY(cv_feed_read(visit, &feed));

    for (size_t i = 0; i < wanted.count; i++)
        if (wanted.items[i]->kind == CV_VIEW_COLUMN_MAPPED)
            CV_TRY(cv_feed_value(visit, &feed, wanted.items[i], &mappings[i], places[i],
                                 &cv_visit_slot(visit, wanted.items[i], CV_ON_ENTRY)->value));
    visit->rows = feed.outcome.rows;
    return CV_OK;
}
