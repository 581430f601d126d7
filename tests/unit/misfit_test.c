/* Stored and sent bytes that are well formed, but whose parts do not fit together. */
#include "engine/catalog/definition.h"
#include "runtime/exchange/fragment.h"
#include "storage/disk/folder.h"
#include "storage/disk/image_reader.h"
#include "storage/disk/replay.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include <cmocka.h>

static void definitions_of_another_kind(void **state) {
    (void)state;
    static const struct {
        cv_entry_kind kind;
        const char *definition;
    } objects[] = {
        {CV_ENTRY_TABLE, "CREATE TABLE X (A INTEGER)"},
        {CV_ENTRY_SQL_VIEW, "CREATE VIEW X AS SELECT 1 FROM DUMMY"},
        {CV_ENTRY_FUNCTION, "CREATE FUNCTION X () RETURNS A INTEGER AS BEGIN A = 1; END"},
        {CV_ENTRY_SEQUENCE, "CREATE SEQUENCE X"},
        {CV_ENTRY_SYNONYM, "CREATE SYNONYM X FOR Y"},
    };
    cv_arena *arena = cv_arena_new(NULL);
    cv_error err;
    cv_binder binder = {.arena = arena, .err = &err, .environment = &(cv_environment){0}};
    for (size_t own = 0; own < CV_COUNT_OF(objects); own++) {
        for (size_t given = 0; given <= CV_COUNT_OF(objects); given++) {
            cv_entry *entry = cv_entry_new(arena, NULL, objects[own].kind, "S", "X");
            entry->definition = given < CV_COUNT_OF(objects) ? objects[given].definition : NULL;
            assert_int_equal(cv_entry_remake(&binder, NULL, entry),
                             given == own ? CV_OK : CV_E_COLUMN_STORE);
        }
    }
    cv_arena_free(arena);
}

static cv_status take_plan(const char *bytes, size_t size_bytes) {
    cv_arena *arena = cv_arena_new(NULL);
    cv_error err;
    cv_codec codec = {arena, .in = cv_cursor_of(bytes, size_bytes)};
    cv_status status = cv_fragments_take(&codec, NULL, &(cv_party){0}, &(cv_plans){0}, &err);
    cv_arena_free(arena);
    return status;
}

/* No blocks, and one plan without inputs or origin. Then come its one column and its one NULL. */
#define VALUES(...)                                                                                \
    { 0, 1, CV_PLAN_VALUES, 0, 0, 0, 0, 0, 0, 1, __VA_ARGS__, 1, 1 }

static void values_without_a_column(void **state) {
    (void)state;
    const char sound[] = VALUES(1, 0, 0, CV_TYPE_INTEGER, 0, 0), unsound[] = VALUES(0);
    assert_int_equal(take_plan(sound, sizeof sound), CV_OK);
    assert_int_equal(take_plan(unsound, sizeof unsound), CV_E_PROTOCOL);
    for (size_t size_bytes = 0; size_bytes < sizeof sound; size_bytes++)
        assert_int_equal(take_plan(sound, size_bytes), CV_E_PROTOCOL);
}

static cv_status load_one_value(cv_rep rep, uint64_t top_word) {
    cv_arena *arena = cv_arena_new(NULL);
    uint64_t words[] = {rep == CV_REP_DOUBLE ? top_word : 0, top_word};
    cv_column_data stored = {CV_ENCODING_PLAIN, .values = {rep, .data = words}}, loaded;
    cv_buffer image = {.arena = arena};
    cv_place place = cv_image_put(&image, &stored, 1, arena);
    FILE *file = tmpfile();
    assert_int_equal(pwrite(fileno(file), image.bytes, image.size_bytes, 0), image.size_bytes);
    place.file = &(cv_data_file){.path = cv_sprintf(arena, "/dev/fd/%d", fileno(file))};
    cv_image_reader reader;
    cv_error err;
    assert_int_equal(cv_image_open(&reader, arena, place, stored, 1, &err), CV_OK);
    cv_status status = cv_image_load(&reader, arena, &loaded, &err);
    cv_arena_free(arena);
    fclose(file);
    return status;
}

/* The greatest exponent, an infinity and a NaN. */
static void floating_values_that_are_no_numbers(void **state) {
    (void)state;
    assert_int_equal(load_one_value(CV_REP_DOUBLE, UINT64_C(0x7FEF) << 48), CV_OK);
    assert_int_equal(load_one_value(CV_REP_DOUBLE, UINT64_C(0x7FF0) << 48), CV_E_COLUMN_STORE);
    assert_int_equal(load_one_value(CV_REP_DOUBLE, UINT64_C(0xFFF8) << 48), CV_E_COLUMN_STORE);
    assert_int_equal(load_one_value(CV_REP_DECFLOAT, UINT64_C(0x5FFE) << 48), CV_OK);
    assert_int_equal(load_one_value(CV_REP_DECFLOAT, UINT64_C(0x7800) << 48), CV_E_COLUMN_STORE);
    assert_int_equal(load_one_value(CV_REP_DECFLOAT, UINT64_C(0xFC00) << 48), CV_E_COLUMN_STORE);
}

static void columns_of_another_type(void **state) {
    (void)state;
    const cv_column_data offsets = {.encoding = CV_ENCODING_OFFSET};
    const cv_column_data texts = {.encoding = CV_ENCODING_DICTIONARY};
    const cv_column_data wides = {CV_ENCODING_PLAIN, .values.rep = CV_REP_WIDE};
    for (cv_rep rep = CV_REP_INT; rep <= CV_REP_TEXT; rep++) {
        assert_int_equal(cv_column_data_suits(&offsets, rep), rep <= CV_REP_WIDE);
        assert_int_equal(cv_column_data_suits(&texts, rep), rep == CV_REP_TEXT);
        assert_int_equal(cv_column_data_suits(&wides, rep), rep == CV_REP_WIDE);
    }
}

static void put_record(cv_buffer *out, cv_record_type type, const char *body, size_t size_bytes) {
    cv_buffer_add(out, (char[]){(char)type, 1, 0}, 3); /* Its transaction and epoch. */
    cv_put_text(out, (cv_text){body, size_bytes});
}

#define KEY 1, 'k', 1, 's', 1, 'n'

/* A partition has two segments, each of one row and no column. Then it keeps so many of them, and
 * goes on with those that are named. */
static bool replays(char kept, char count, char first, char second) {
    const char define[] = {KEY, 0}, made[] = {KEY, 0, 0, 2, 0, 1, 0, 0, 0, 1, 0, 0}, time[8] = {0};
    const char changed[] = {KEY, 0, kept, count, first, 0, second, 0};
    cv_arena *arena = cv_arena_new(NULL);
    cv_buffer log = {.arena = arena};
    put_record(&log, CV_RECORD_DEFINE, define, sizeof define);
    put_record(&log, CV_RECORD_PARTITION, made, sizeof made);
    put_record(&log, CV_RECORD_PARTITION, changed, sizeof changed);
    put_record(&log, CV_RECORD_COMMIT, time, sizeof time);
    cv_replay replay = {.arena = arena, .set = cv_object_set_new(NULL, arena)};
    bool is_sound = cv_replay_records(&replay, (cv_text){log.bytes, log.size_bytes});
    cv_arena_free(arena);
    return is_sound;
}

static void a_segment_that_is_named_twice(void **state) {
    (void)state;
    assert_true(replays(0, 2, 2, 1));
    assert_true(replays(1, 1, 2, 0));
    assert_false(replays(0, 2, 1, 1));
    assert_false(replays(1, 1, 1, 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(definitions_of_another_kind),
        cmocka_unit_test(values_without_a_column),
        cmocka_unit_test(floating_values_that_are_no_numbers),
        cmocka_unit_test(columns_of_another_type),
        cmocka_unit_test(a_segment_that_is_named_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
