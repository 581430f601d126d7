#include "runtime/trace.h"

struct cv_counter {
    cv_stage stage;
    cv_partition_tags tags;
    size_t place;
    size_t partitions; /* Partition 0 included. */
    uint64_t **rows;   /* By worker, then by partition. */
};

static cv_status count_batch(cv_stage *stage, cv_worker *worker, const cv_batch *batch) {
    const cv_counter *counter = (cv_counter *)stage;
    uint64_t **rows = &counter->rows[worker->index];
    if (!*rows)
        *rows = CV_NEW_ARRAY(worker->arena, uint64_t, counter->partitions);
    if (!counter->tags.column)
        (*rows)[0] += batch->rows;
    for (size_t i = 0; counter->tags.column && i < batch->rows; i++)
        (*rows)[batch->columns[counter->place].integers[i]]++;
    return cv_push(stage, worker, batch);
}

cv_counter *cv_counter_open(cv_run *run, cv_partition_tags tags, cv_stream *stream) {
    cv_counter *counter = CV_NEW(run->arena, cv_counter);
    counter->tags = tags;
    counter->partitions = 1;
    if (tags.column) {
        const cv_start_partitions *last = &tags.starts[tags.start_count - 1];
        counter->partitions += (size_t)(last->before + last->count);
        counter->place = cv_columns_find(stream->columns, tags.column);
    }
    counter->rows = CV_NEW_ARRAY(run->arena, uint64_t *, run->threads);
    cv_stream_add_mapper(run, stream, &counter->stage, count_batch,
                         (cv_columns){&tags.column, tags.column != NULL, 1});
    return counter;
}

/* Of one partition, or of all for SIZE_MAX. Adds each worker's part to `by_worker`. */
static uint64_t rows_of(const cv_run *run, const cv_counter *counter, size_t partition,
                        uint64_t *by_worker) {
    size_t first = partition == SIZE_MAX ? 0 : partition;
    size_t end = partition == SIZE_MAX ? counter->partitions : partition + 1;
    uint64_t rows = 0;
    for (unsigned worker = 0; worker < run->threads; worker++) {
        for (size_t i = first; counter->rows[worker] && i < end; i++) {
            rows += counter->rows[worker][i];
            by_worker[worker] += counter->rows[worker][i];
        }
    }
    return rows;
}

static const char *value_of(cv_run *run, cv_partition_tags tags, int64_t partition) {
    for (size_t i = 0; tags.column && i < tags.start_count; i++) {
        const cv_start_partitions *start = &tags.starts[i];
        int64_t row = partition - start->before;
        if (!start->column || row < 1 || row > start->count)
            continue;
        cv_value value =
            cv_vector_get(&start->values, cv_type_rep(start->column->type), (size_t)row);
        if (value.is_null)
            return NULL;
        cv_buffer text = {.arena = run->arena};
        cv_value_format(&text, start->column->type, &value);
        return cv_buffer_string(&text);
    }
    return NULL;
}

/* False if the node did not run in the partition. An input from no start is shown whole to each
 * partition, but does not make one run. */
static bool count_partition(cv_run *run, const cv_traced_node *node, size_t partition,
                            uint64_t *by_worker, cv_node_run *entry) {
    bool in_block = node->out->tags.column != NULL;
    memset(by_worker, 0, run->threads * sizeof *by_worker);
    *entry = (cv_node_run){node->origin, (int64_t)partition,
                           .rows_out = rows_of(run, node->out, partition, by_worker)};
    bool ran = !in_block || entry->rows_out;
    CV_EACH (input, node->inputs) {
        bool split = in_block && (*input)->tags.column;
        uint64_t rows = rows_of(run, *input, split ? partition : SIZE_MAX, by_worker);
        entry->rows_in += rows;
        ran |= split && rows;
    }
    for (unsigned worker = 1; worker < run->threads; worker++)
        if (by_worker[worker] > by_worker[entry->worker])
            entry->worker = worker;
    return ran;
}

void cv_trace_report_spans(cv_run *run, cv_origin origin, const cv_account *account) {
    for (unsigned worker = 0; worker < run->threads; worker++) {
        CV_EACH (span, account->spans[worker]) {
            span->origin = origin;
            CV_PUSH(run->arena, run->options.trace->spans, *span);
        }
    }
}

void cv_trace_report(cv_run *run, const cv_traced_node *node) {
    cv_trace_report_spans(run, node->origin, node->account);
    if (node->point.piece == CV_TRACE_UNTAGGED)
        return;
    cv_run_trace *trace = run->options.trace;
    uint64_t *by_worker = CV_RAW_ARRAY(run->arena, uint64_t, run->threads);
    size_t first = trace->nodes.count;
    double all_rows = 0;
    for (size_t partition = 0; partition < node->out->partitions; partition++) {
        cv_node_run entry;
        if (!count_partition(run, node, partition, by_worker, &entry))
            continue;
        entry.partition_value = value_of(run, node->out->tags, entry.partition);
        all_rows += (double)(entry.rows_in + entry.rows_out);
        CV_PUSH(run->arena, trace->nodes, entry);
    }
    double owed_us = 0; /* Carried on, or thousands of tiny partitions would add up to nothing. */
    for (size_t i = first; i < trace->nodes.count; i++) {
        cv_node_run *entry = &trace->nodes.items[i];
        double share = all_rows > 0 ? (double)(entry->rows_in + entry->rows_out) / all_rows : 1;
        owed_us += share * (double)node->account->duration_ns / 1000;
        entry->duration_us = (uint64_t)owed_us;
        owed_us -= (double)entry->duration_us;
        entry->memory_bytes = (uint64_t)(share * (double)node->account->memory_bytes);
        entry->point = node->point.number;
        entry->rows_out = node->point.piece == CV_TRACE_TOP ? entry->rows_out : 0;
    }
}
