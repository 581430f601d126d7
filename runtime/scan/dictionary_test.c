#include "runtime/scan/dictionary_test.h"

#include "runtime/scan/value_set.h"

enum {
    LEAST_BATCHES = 2,
    CODES_PER_EARLIER_ROW = 64
};

struct cv_dictionary_test {
    const cv_program *program;
    cv_shape shape;
    const cv_column_data *data;
    size_t code_count, piece_count, segment_rows;
    uint32_t *bits;
    atomic_size_t rows_seen, next_piece, pieces_done;
};

cv_dictionary_test *cv_dictionary_test_new(cv_run *run, const cv_program *program, cv_shape shape,
                                           const cv_column_data *data, size_t segment_rows) {
    if (!data || data->encoding != CV_ENCODING_DICTIONARY || shape.rep != CV_REP_TEXT ||
        data->max_code < LEAST_BATCHES * run->options.batch_rows)
        return NULL;
    size_t count = (size_t)data->max_code + 1;
    cv_dictionary_test *test = CV_NEW(run->arena, cv_dictionary_test);
    *test = (cv_dictionary_test){program,
                                 shape,
                                 data,
                                 count,
                                 cv_pieces(count, CV_BATCH_ROWS),
                                 segment_rows,
                                 .bits = CV_RAW_ARRAY(run->arena, uint32_t, count / 32 + 1)};
    return test;
}

/* False if some text makes the condition fail. No row that is tested need hold that text. */
static bool test_piece(const cv_dictionary_test *test, cv_arena *scratch, size_t piece) {
    size_t first = piece * CV_BATCH_ROWS;
    size_t rows = CV_MIN(test->code_count - first, (size_t)CV_BATCH_ROWS);
    cv_vector texts = cv_vector_new(scratch, test->shape, rows), truth;
    if (texts.nulls)
        memset(texts.nulls, 0, rows);
    for (size_t i = 0; i < rows; i++)
        texts.texts[i] = cv_column_data_text(test->data, (uint32_t)(first + i));
    if (first == 0 && test->data->has_nulls)
        cv_vector_set(&texts, 0, &CV_NULL_VALUE);
    cv_error ignored;
    if (cv_program_run(test->program, &texts, NULL, rows, scratch, &truth, &ignored) != CV_OK)
        return false;
    cv_set_put_truths(test->bits, first, truth.integers, rows);
    return true;
}

static void take_part(cv_dictionary_test *test, cv_worker *worker) {
    for (size_t piece; !worker->run->options.work->cancelled &&
                       (piece = test->next_piece++) < test->piece_count;) {
        cv_scratch_enter(worker);
        bool tested = test_piece(test, worker->scratch, piece);
        cv_scratch_leave(worker);
        if (tested)
            test->pieces_done++;
        else
            test->next_piece = test->piece_count;
    }
}

/* Nobody waits: while another worker is on the last piece, rows are still tested one by one. */
const uint32_t *cv_dictionary_test_bits(cv_dictionary_test *test, cv_worker *worker, size_t rows,
                                        size_t span) {
    if (test->next_piece < test->piece_count &&
        3 * rows * test->segment_rows >= 2 * span * test->code_count &&
        (test->rows_seen += rows) * CODES_PER_EARLIER_ROW >= test->code_count)
        take_part(test, worker);
    return test->pieces_done == test->piece_count ? test->bits : NULL;
}
