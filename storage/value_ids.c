/* The first build gives a column its sorted base. Texts that come later are looked for in the base
 * by search and otherwise in a hash set, and are appended if they are new. */
#include "storage/value_ids.h"

#include "storage/column/read.h"
#include "storage/column/union.h"
#include "storage/disk/residency.h"

#include <pthread.h>

enum {
    CHEAP_TEXTS = 4096 /* So many are mapped in next to no time. */
};

typedef struct column_ids {
    pthread_mutex_t lock; /* Held while building. Readers with all their maps do not take it. */
    cv_shared *base;      /* Its arena holds the texts of the first build. */
    uint32_t base_count;
    cv_text_set later;
    CV_LIST(cv_text) texts;
    bool sorted;
    const cv_dictionary *_Atomic published; /* Set before any map that needs it. */
} column_ids;

struct cv_id_store {
    cv_shared shared;
    cv_budget *budget;
    column_ids *columns;
    size_t column_count;
};

static void dispose(void *handle) {
    cv_id_store *store = handle;
    for (size_t i = 0; i < store->column_count; i++) {
        cv_shared_release(store->columns[i].base);
        pthread_mutex_destroy(&store->columns[i].lock);
    }
}

cv_id_store *cv_id_store_new(cv_arena *arena, cv_budget *budget, size_t column_count) {
    cv_id_store *store = cv_shared_give(arena, cv_shared_new(budget, sizeof *store));
    store->budget = budget;
    store->columns = CV_NEW_ARRAY(store->shared.arena, column_ids, column_count);
    for (; store->column_count < column_count; store->column_count++)
        pthread_mutex_init(&store->columns[store->column_count].lock, NULL);
    cv_arena_defer(store->shared.arena, dispose, store);
    return store;
}

typedef struct extension {
    cv_id_store *store;
    column_ids *ids;
    const cv_snapshot *snapshot;
    size_t column;
    cv_arena *scratch;
    cv_work *work;
    cv_segment_columns unmapped;
    CV_LIST(cv_text_union_input) inputs; /* Beside `unmapped`. */
    CV_LIST(cv_shared *) maps;           /* Likewise: the owners of the inputs' codes. */
} extension;

static cv_segment_column *column_of(const cv_snapshot *snapshot, size_t segment, size_t column) {
    return &snapshot->segments[segment].segment->columns[column];
}

static cv_status find_unmapped(extension *job, cv_error *err) {
    for (size_t i = 0; i < job->snapshot->segment_count; i++)
        if (!column_of(job->snapshot, i, job->column)->code_map)
            CV_PUSH(job->scratch, job->unmapped, column_of(job->snapshot, i, job->column));
    CV_TRY(cv_columns_pin(job->unmapped, job->scratch, job->work, err));
    CV_EACH (each, job->unmapped) {
        const cv_segment_column *column = *each;
        cv_shared *owner =
            cv_shared_give(job->scratch, cv_shared_new(job->store->budget, sizeof *owner));
        /* Padded, as it is also read as packed codes. */
        uint32_t *map = cv_alloc_raw(
            owner->arena, cv_packed_size_bytes((size_t)column->data.max_code + 1, 32), 1);
        map[0] = 0;
        CV_PUSH(job->scratch, job->maps, owner);
        CV_PUSH(
            job->scratch, job->inputs,
            (cv_text_union_input){cv_column_texts(&column->data), map + column->data.has_nulls});
    }
    return CV_OK;
}

/* The first place from `from` on whose text is not below the wanted one. Gallops, as ascending
 * texts are looked for in turn. */
static uint32_t seek(const column_ids *ids, uint32_t from, cv_text wanted) {
    size_t first = from, end = from;
    for (size_t step = 1;
         end < ids->base_count && cv_text_compare(ids->texts.items[end], wanted) < 0; step *= 2) {
        first = end + 1;
        end = CV_MIN(end + step, (size_t)ids->base_count);
    }
    while (first < end) {
        size_t middle = (first + end) / 2;
        if (cv_text_compare(ids->texts.items[middle], wanted) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    return (uint32_t)first;
}

/* Gives each text of `later` its place, also those that a failed extension left behind. */
static void append_later_texts(column_ids *ids) {
    cv_arena *arena = ids->base->arena;
    while (ids->texts.count < (size_t)ids->base_count + ids->later.count) {
        cv_text text = cv_text_list_get(cv_text_set_list(&ids->later),
                                        (uint32_t)ids->texts.count - ids->base_count);
        text.bytes = cv_copy_bytes(arena, text.bytes, text.size);
        ids->sorted &= cv_text_compare(ids->texts.items[ids->texts.count - 1], text) < 0;
        CV_PUSH(arena, ids->texts, text);
    }
}

/* Turns the inputs' codes in `fresh` into ids. */
static void absorb(extension *job, cv_dictionary fresh) {
    column_ids *ids = job->ids;
    uint32_t *id_of = CV_RAW_ARRAY(job->scratch, uint32_t, fresh.count);
    for (uint32_t code = 1, place = 1; code < fresh.count; code++) {
        place = seek(ids, place, fresh.texts[code]);
        if (place < ids->base_count && cv_text_equal(ids->texts.items[place], fresh.texts[code])) {
            id_of[code] = place;
        } else {
            cv_text_set_add(&ids->later, &fresh.texts[code], 1, &id_of[code]);
            id_of[code] += ids->base_count;
        }
    }
    append_later_texts(ids);
    CV_EACH (input, job->inputs)
        for (uint32_t i = 0; i < input->texts.count; i++)
            input->codes[i] = id_of[input->codes[i]];
}

static void adopt(column_ids *ids, cv_shared *owner, cv_dictionary first) {
    ids->base = cv_shared_retain(owner);
    ids->base_count = first.count;
    ids->later.arena = owner->arena;
    ids->texts.items = (cv_text *)first.texts;
    ids->texts.count = ids->texts.capacity = first.count;
    ids->sorted = true;
}

static void publish(extension *job) {
    column_ids *ids = job->ids;
    if (ids->base && (!ids->published || ids->published->count < ids->texts.count)) {
        cv_dictionary grown = {ids->texts.items, (uint32_t)ids->texts.count, ids->sorted,
                               cv_dictionary_next_serial()};
        ids->published = cv_copy_bytes(ids->base->arena, &grown, sizeof grown);
    }
    for (size_t i = 0; i < job->unmapped.count; i++) {
        cv_segment_column *column = job->unmapped.items[i];
        column->code_map_owner = cv_shared_retain(job->maps.items[i]);
        column->code_map = job->inputs.items[i].codes - column->data.has_nulls;
    }
}

static cv_status extend(void *context, cv_error *err) {
    extension *job = context;
    CV_TRY(find_unmapped(job, err));
    cv_shared *owner =
        cv_shared_give(job->scratch, cv_shared_new(job->store->budget, sizeof *owner));
    cv_dictionary fresh;
    CV_TRY(
        cv_texts_unite(job->inputs.items, job->inputs.count, owner->arena, job->work, &fresh, err));
    if (job->ids->base)
        absorb(job, fresh);
    else if (fresh.count > 1)
        adopt(job->ids, owner, fresh);
    publish(job);
    return CV_OK;
}

static size_t unmapped_codes(const cv_snapshot *snapshot, size_t column) {
    size_t count = 0;
    for (size_t i = 0; i < snapshot->segment_count; i++) {
        const cv_segment_column *own = column_of(snapshot, i, column);
        count += own->code_map ? 0 : (size_t)own->data.max_code + 1;
    }
    return count;
}

bool cv_snapshot_has_value_ids(const cv_snapshot *snapshot, size_t column) {
    return unmapped_codes(snapshot, column) <= CHEAP_TEXTS;
}

cv_status cv_id_store_get(cv_id_store *store, const cv_snapshot *snapshot, size_t column,
                          cv_arena *arena, cv_work *work, cv_value_ids *ids, cv_error *err) {
    static const cv_text null_text = {"", 0};
    static const cv_dictionary only_null = {&null_text, 1, true, 0};
    column_ids *own = &store->columns[column];
    if (unmapped_codes(snapshot, column)) {
        extension job = {.store = store,
                         .ids = own,
                         .snapshot = snapshot,
                         .column = column,
                         .scratch = cv_arena_new_child(arena),
                         .work = work};
        pthread_mutex_lock(&own->lock);
        cv_status status = cv_guard(extend, &job, err);
        pthread_mutex_unlock(&own->lock);
        cv_arena_free(job.scratch);
        CV_TRY(status);
    }
    const uint32_t **maps = CV_RAW_ARRAY(arena, const uint32_t *, snapshot->segment_count);
    for (size_t i = 0; i < snapshot->segment_count; i++)
        maps[i] = column_of(snapshot, i, column)->code_map;
    const cv_dictionary *published = own->published;
    *ids = (cv_value_ids){published ? published : &only_null, maps};
    return CV_OK;
}
