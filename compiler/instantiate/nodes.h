/* Instantiates nodes. Each group of functions names the file that holds it. */
#pragma once

#include "compiler/build/combine.h"
#include "compiler/instantiate/visit.h"

/* node.c */

/* The outcome has a column for each of the request's needs. */
cv_status cv_node_read(cv_instance *instance, const cv_view_node *node, const cv_request *request,
                       cv_outcome *outcome);

/* The two halves of that, for a visit whose columns are marked. The first gives the rows that
 * enter an aggregating node, and the second the node's output. `calls` are further aggregates
 * over the entering rows. */
cv_status cv_node_enter(cv_visit *visit);
cv_status cv_node_exit(cv_visit *visit, cv_aggregate calls);

/* feed.c: a node's dealings with one input. */

typedef struct cv_feed {
    const cv_view_input *input;
    cv_request request;
    cv_map place_by_name; /* Of the request's needs. */
    cv_outcome outcome;
} cv_feed;

cv_feed cv_feed_new(const cv_visit *visit, const cv_view_input *input);

/* Where a mapped column comes from, in any node but a join. */
cv_status cv_feed_mapping(const cv_visit *visit, const cv_view_input *input,
                          const cv_view_column *column, cv_view_mapping *mapping);

/* Both return the place of the answer in feed->outcome.columns. */
size_t cv_feed_ask(const cv_visit *visit, cv_feed *feed, cv_need need);
size_t cv_feed_ask_mapped(const cv_visit *visit, cv_feed *feed, const cv_view_column *column,
                          const cv_view_mapping *mapping);

/* The answer, or the mapping's constant, computed in the feed's rows. */
cv_status cv_feed_value(const cv_visit *visit, cv_feed *feed, const cv_view_column *column,
                        const cv_view_mapping *mapping, size_t place, const cv_column **value);

/* A cv_can_pass for any node but a join: every input supplies the filter's columns. */
cv_status cv_feeds_can_pass(cv_visit *visit, const cv_filter *filter, bool *can);

/* Hands on those of visit->passed that read only what the input supplies. */
cv_status cv_feed_pass_filters(const cv_visit *visit, cv_feed *feed);

cv_status cv_feed_read(const cv_visit *visit, cv_feed *feed);

/* Reads a node's only input into visit->rows and the slots of the mapped columns. */
cv_status cv_feed_read_only_input(cv_visit *visit);

/* source.c */

/* `start` is the input that reads the source, if a block starts there. */
cv_status cv_data_source_read(const cv_instance *instance, const cv_view_source *source,
                              const cv_view_input *start, cv_origin origin,
                              const cv_request *request, cv_outcome *outcome);

/* The distinct rows of some columns of an object, read while compiling, as text or NULL. */
typedef CV_LIST(cv_names) cv_text_rows;
cv_status cv_source_look_up(const cv_instance *instance, const cv_view_source *source,
                            cv_names columns, cv_value_filters filters, cv_text_rows *rows);

/* A cv_derive. */
cv_status cv_source_derive(cv_compilation *compilation, const cv_view *view,
                           cv_arguments *arguments, const cv_derivation *derivation,
                           cv_names *values);

/* join.c, union.c and window.c: each reads a node's inputs into visit->rows. */

cv_status cv_join_read(cv_visit *visit);
cv_status cv_union_read(cv_visit *visit);
cv_status cv_rank_read(cv_visit *visit);
cv_status cv_window_read(cv_visit *visit);

/* function.c */

cv_status cv_function_node_read(cv_visit *visit);

/* pruning_table.c */

/* The rows of the view's pruning table that describe the input's source of the union's column. */
cv_status cv_pruning_table_rows(cv_visit *visit, const cv_view_input *input, const char *column,
                                cv_text_rows *rows);

/* What one of those rows says of a column of this type. The input holds the values of any row. */
cv_status cv_pruning_table_range(const cv_visit *visit, cv_names row, cv_type type,
                                 cv_value_range *range);

/* Empties a union's input if the view's pruning table says that no row of it passes the filters.
 * The input has a value for each of `columns`. */
cv_status cv_pruning_table_apply(cv_visit *visit, const cv_view_input *input,
                                 cv_view_columns columns, cv_union_input *read);
