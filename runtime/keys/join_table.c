#include "runtime/keys/join_table.h"

#include "base/cpu.h"
#include "base/domain.h"
#include "runtime/keys/conform.h"

enum {
    TASK_ROWS = 8 * CV_BATCH_ROWS,
    MAX_DIRECT_BUCKETS = 1 << 28,
    MAX_LEADING_CHAIN = 8,
    PREFETCH_ROWS = 16,
    CACHED_BUCKETS = 1 << 18,
};

typedef struct building {
    cv_join_table *table;
    const uint8_t *usable;
    bool shared; /* Several workers insert at once. */
    bool skips_repeats;
    atomic_uint_least64_t inserted, chained;
    atomic_bool repeats; /* Two rows have one key. */
} building;

/* `keys` is not needed for a direct table. */
static const uint32_t *buckets_of(const cv_join_table *table, cv_arena *scratch,
                                  const cv_vector *columns, const uint64_t *keys, size_t rows) {
    if (table->leading)
        return cv_domain_indexes(scratch, table->leading->shape,
                                 columns[table->leading - table->format.parts], rows);
    if (table->direct)
        return cv_key_indexes(scratch, &table->format, columns, rows);
    uint32_t *buckets = CV_RAW_ARRAY(scratch, uint32_t, rows);
    uint64_t *hashes = CV_RAW_ARRAY(scratch, uint64_t, rows), mask = table->bucket_count - 1;
    cv_key_hash(&table->format, keys, table->format.words, rows, hashes);
    for (size_t i = 0; i < rows; i++)
        buckets[i] = (uint32_t)(hashes[i] & mask);
    return buckets;
}

/* Backwards, so that chains run in the order of the rows. */
static cv_status insert_rows(void *context, size_t task, cv_worker *worker) {
    building *build = context;
    cv_join_table *table = build->table;
    size_t end = table->rows - task * TASK_ROWS, rows = CV_MIN(end, (size_t)TASK_ROWS);
    size_t first = end - rows, words = table->format.words;
    cv_vector *columns = CV_RAW_ARRAY(worker->scratch, cv_vector, table->format.part_count);
    for (size_t i = 0; i < table->format.part_count; i++)
        columns[i] = cv_vector_from(table->wanted[i].values, first);
    const uint64_t *keys =
        table->direct ? NULL : cv_key_encode(worker->scratch, &table->format, columns, rows);
    const uint32_t *buckets = buckets_of(table, worker->scratch, columns, keys, rows);
    if (keys)
        memcpy(table->keys + first * words, keys, rows * words * 8);

    uint64_t inserted = 0, chained = 0;
    for (size_t i = rows; i-- > 0;) {
        uint32_t row = (uint32_t)(first + i);
        if (!build->usable[row])
            continue;
        uint32_t *head = &table->heads[buckets[i]];
        if (build->skips_repeats) {
            if (__atomic_load_n(head, __ATOMIC_RELAXED))
                continue;
            __atomic_store_n(head, row, __ATOMIC_RELAXED);
            table->next[row] = 0;
        } else if (build->shared) {
            if (i >= PREFETCH_ROWS && !table->direct && !table->leading)
                __builtin_prefetch(&table->heads[buckets[i - PREFETCH_ROWS]], 1);
            table->next[row] = __atomic_exchange_n(head, row, __ATOMIC_RELAXED);
        } else {
            table->next[row] = *head;
            *head = row;
        }
        inserted++;
        chained += table->next[row] != 0;
    }
    build->inserted += inserted;
    build->chained += chained;
    return CV_OK;
}

static cv_status find_repeats(void *context, size_t task, cv_worker *worker) {
    (void)worker;
    building *build = context;
    const cv_join_table *table = build->table;
    cv_key_probe own_keys = {.keys = table->keys};
    size_t end = CV_MIN(table->rows, (task + 1) * TASK_ROWS);
    for (size_t row = task * TASK_ROWS; row < end && !build->repeats; row++)
        if (build->usable[row] && cv_join_table_seek(table, &own_keys, row, table->next[row]))
            build->repeats = true;
    return CV_OK;
}

static const uint8_t *conform_keys(cv_run *run, const cv_key_pair *keys, size_t key_count,
                                   uint64_t probe_rows, cv_join_table *table) {
    size_t rows = table->rows;
    uint8_t *usable = memset(CV_RAW_ARRAY(run->arena, uint8_t, rows), 1, rows);
    usable[0] = 0;
    cv_shape *shapes = CV_RAW_ARRAY(run->arena, cv_shape, key_count);
    table->wanted = CV_RAW_ARRAY(run->arena, cv_wanted_values, key_count);
    for (size_t i = 0; i < key_count; i++) {
        const cv_key_pair *key = &keys[i];
        shapes[i] = key->probe;
        /* Decoding a few probing rows is cheaper than translating a large dictionary. */
        const cv_dictionary *dictionary = key->probe.dictionary;
        if (dictionary && dictionary != key->gathered.dictionary &&
            dictionary->count / 2 > probe_rows)
            shapes[i] = (cv_shape){.rep = CV_REP_TEXT, .nullable = key->probe.nullable};
        cv_shape matching = shapes[i];
        matching.nullable &= key->null_matches;
        cv_vector values = cv_conform(run, key->gathered, rows, matching, usable);
        table->wanted[i] = (cv_wanted_values){values, usable, rows};
    }
    table->format = cv_key_format_new(run->arena, shapes, key_count);
    return usable;
}

static bool spreads_rows(cv_run *run, cv_shape shape, const cv_wanted_values *wanted) {
    cv_arena *scratch = cv_arena_new_child(run->arena);
    const uint32_t *indexes = cv_domain_indexes(scratch, shape, wanted->values, wanted->rows);
    uint8_t *sharing = CV_NEW_ARRAY(scratch, uint8_t, cv_domain_size(shape));
    size_t row = 0;
    while (row < wanted->rows &&
           !(wanted->usable[row] && ++sharing[indexes[row]] > MAX_LEADING_CHAIN))
        row++;
    cv_arena_free(scratch);
    return row == wanted->rows;
}

static const cv_key_part *leading_part(cv_run *run, const cv_join_table *table) {
    for (size_t i = 0; table->rows > TASK_ROWS && i < table->format.part_count; i++) {
        const cv_key_part *part = &table->format.parts[i];
        size_t size = cv_domain_size(part->shape);
        if (size >= table->rows / 4 && size <= 8 * table->rows &&
            spreads_rows(run, part->shape, &table->wanted[i]))
            return part;
    }
    return NULL;
}

cv_status cv_join_table_build(cv_run *run, const cv_key_pair *keys, size_t key_count, size_t rows,
                              uint64_t probe_rows, bool any_suffices, cv_join_table *table) {
    *table = (cv_join_table){.rows = rows};
    building build = {table, conform_keys(run, keys, key_count, probe_rows, table),
                      .shared = false};
    uint64_t domain = table->format.domain;
    /* An array must be cleared, which a small table repays only if many rows probe it. */
    table->direct = domain && domain <= MAX_DIRECT_BUCKETS &&
                    domain <= 8 * rows + probe_rows / 16 + 1024 && !run->options.general_only;
    table->bucket_count = table->direct ? domain : (size_t)4 << (63 - __builtin_clzll(rows));
    /* Where many rows probe a small table, emptier buckets turn most of the misses away. */
    while (!table->direct &&
           table->bucket_count <
               CV_MIN(32 * rows, CV_MIN(probe_rows / 16, (uint64_t)CACHED_BUCKETS)))
        table->bucket_count *= 2;
    if (!table->direct && !run->options.general_only)
        table->leading = leading_part(run, table);
    if (table->leading)
        table->bucket_count = cv_domain_size(table->leading->shape);
    table->heads = CV_NEW_ARRAY(run->arena, uint32_t, table->bucket_count);
    table->next = CV_RAW_ARRAY(run->arena, uint32_t, rows);
    if (!table->direct)
        table->keys = cv_alloc_raw(run->arena, rows, table->format.words * 8);

    build.skips_repeats = any_suffices && table->direct;
    /* Over few buckets, workers would only take each other's cache lines. */
    bool is_crowded = !build.skips_repeats && table->bucket_count < CACHED_BUCKETS / 4;
    build.shared = run->threads > 1 && rows > 32 * (size_t)TASK_ROWS && !is_crowded;
    CV_TRY(cv_run_sized_tasks(run, build.shared ? rows : 0, cv_pieces(rows, TASK_ROWS), insert_rows,
                              &build));
    table->longest_chain = build.inserted ? build.chained + 1 : 0;
    table->mean_chain = build.inserted / CV_MAX(build.inserted - build.chained, 1U);
    if (table->direct || !build.chained || probe_rows < 2 * rows || run->options.general_only)
        return CV_OK;
    /* Different keys may share a chain. If none repeats, no probe need look for a second partner.
     */
    CV_TRY(cv_run_sized_tasks(run, rows, cv_pieces(rows, TASK_ROWS), find_repeats, &build));
    table->longest_chain = build.repeats ? table->longest_chain : 1;
    return CV_OK;
}

/* All rows take one step along their chains at a time, without a branch, so that many reads are
 * under way at once. */
CV_INLINE void seek_all(const cv_join_table *table, const cv_key_probe *probe, cv_arena *scratch,
                        size_t rows, bool one_word) {
    uint32_t *restrict partners = probe->partners;
    uint32_t *restrict seeking = CV_RAW_ARRAY(scratch, uint32_t, rows);
    size_t count = 0;
    for (size_t i = 0; i < rows; i++) {
        seeking[count] = (uint32_t)i;
        count += partners[i] != 0;
    }
    uint8_t *restrict differs = CV_RAW_ARRAY(scratch, uint8_t, count);
    while (count) {
        for (size_t i = 0; i < count; i++)
            differs[i] =
                one_word ? table->keys[partners[seeking[i]]] != probe->keys[seeking[i]]
                         : !cv_join_table_matches(table, probe, seeking[i], partners[seeking[i]]);
        size_t unequal = 0;
        for (size_t i = 0; i < count; i++) {
            seeking[unequal] = seeking[i];
            unequal += differs[i];
        }
        for (size_t i = 0; i < unequal; i++)
            partners[seeking[i]] = table->next[partners[seeking[i]]];
        count = 0;
        for (size_t i = 0; i < unequal; i++) {
            uint32_t row = seeking[count] = seeking[i];
            count += partners[row] != 0;
        }
    }
}

cv_key_probe cv_join_table_probe(const cv_join_table *table, cv_arena *scratch,
                                 const cv_vector *columns, size_t rows) {
    cv_key_probe probe = {table->direct ? NULL
                                        : cv_key_encode(scratch, &table->format, columns, rows),
                          CV_RAW_ARRAY(scratch, uint32_t, rows)};
    const uint32_t *buckets = buckets_of(table, scratch, columns, probe.keys, rows);
    uint32_t *restrict partners = probe.partners;
    const uint32_t *heads = table->heads;
    CV_UNROLL
    for (size_t i = 0; i < rows; i++)
        partners[i] = heads[buckets[i]];
    if (table->direct)
        return probe;
    if (table->format.words == 1)
        seek_all(table, &probe, scratch, rows, true);
    else
        seek_all(table, &probe, scratch, rows, false);
    return probe;
}
