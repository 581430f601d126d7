#include "runtime/scan/value_set.h"

#include "base/domain.h"
#include "runtime/keys/conform.h"

static cv_value_set empty_set(cv_arena *arena, cv_shape shape) {
    size_t size = cv_domain_size(shape);
    return (cv_value_set){CV_NEW_ARRAY(arena, uint32_t, size / 32 + 1), shape.min, size, 0, false};
}

static void find_ends(cv_value_set *set) {
    size_t first = 0, last = set->first / 32;
    while (first <= last && !set->bits[first])
        first++;
    if (first > last)
        return;
    while (!set->bits[last])
        last--;
    set->first = first * 32 + (size_t)__builtin_ctz(set->bits[first]);
    set->last = last * 32 + 31 - (size_t)__builtin_clz(set->bits[last]);
}

void cv_set_put_truths(uint32_t *restrict bits, size_t first, const int64_t *truths, size_t count) {
    for (size_t at = 0, step; at < count; at += step) {
        size_t shift = (first + at) % 32;
        step = CV_MIN(count - at, 32 - shift);
        uint64_t word = 0;
        for (size_t i = 0; i < step; i++)
            word |= (uint64_t)truths[at + i] << i;
        bits[(first + at) / 32] = (uint32_t)(word << shift);
    }
}

typedef struct testing {
    const cv_program *program;
    cv_shape shape;
    uint32_t *bits;
    atomic_bool failed;
} testing;

static cv_status test_values(void *context, size_t task, cv_worker *worker) {
    testing *test = context;
    size_t first = task ? task * CV_BATCH_ROWS : !test->shape.nullable;
    size_t rows = CV_MIN(cv_domain_size(test->shape), (task + 1) * CV_BATCH_ROWS) - first;
    if (test->failed || rows == 0)
        return CV_OK;
    cv_vector values = cv_domain_values(worker->scratch, test->shape, first, rows), truth;
    if (cv_program_run(test->program, &values, NULL, rows, worker->scratch, &truth, worker->err) !=
        CV_OK) {
        test->failed = true;
        return CV_OK;
    }
    cv_set_put_truths(test->bits, first, truth.integers, rows);
    return CV_OK;
}

cv_status cv_value_set_of_condition(cv_run *run, const cv_expr *condition, const cv_column *column,
                                    cv_shape shape, cv_value_set *set) {
    size_t size = cv_domain_size(shape);
    *set = empty_set(run->arena, shape);
    cv_program_input input = {{&column, 1, 1}, &shape, .max_rows = size};
    testing test = {cv_program_new(run->arena, condition, &input), shape, set->bits, false};
    CV_TRY(cv_run_sized_tasks(run, size, cv_pieces(size, CV_BATCH_ROWS), test_values, &test));
    find_ends(set);
    if (test.failed)
        set->bits = NULL;
    return CV_OK;
}

cv_value_set cv_value_set_of_wanted(cv_run *run, const cv_wanted_values *wanted, cv_shape shape) {
    cv_value_set set = empty_set(run->arena, shape);
    set.optional = true;
    cv_arena *scratch = cv_arena_new_child(run->arena);
    uint8_t *usable = cv_copy_bytes(scratch, wanted->usable, wanted->rows);
    cv_vector values = cv_conform(run, wanted->values, wanted->rows, shape, usable);
    const uint32_t *indexes = cv_domain_indexes(scratch, shape, values, wanted->rows);
    for (size_t i = 0; i < wanted->rows; i++)
        if (usable[i])
            set.bits[indexes[i] / 32] |= UINT32_C(1) << indexes[i] % 32;
    cv_arena_free(scratch);
    find_ends(&set);
    return set;
}

double cv_value_set_share(const cv_value_set *set, size_t domain_size) {
    size_t members = 0;
    for (size_t word = set->first / 32; word <= set->last / 32; word++)
        members += (size_t)__builtin_popcount(set->bits[word]);
    return (double)members / (double)domain_size;
}
