#include "storage/disk/replay.h"

#include "base/limits.h"
#include "storage/disk/residency.h"
#include "storage/disk/series.h"

#include <inttypes.h>
#include <stdio.h>

cv_data_file *cv_replay_file(cv_replay *replay, cv_file_kind kind, uint64_t number) {
    char name[32];
    snprintf(name, sizeof name, "%" PRIu64 " %d", number, kind);
    cv_data_file *file = cv_map_get(&replay->files, name);
    if (file)
        return file;
    file = cv_data_file_new(replay->folder, kind, number, replay->arena);
    cv_map_put(replay->arena, &replay->files, cv_strdup(replay->arena, name), file);
    if (!replay->folder->is_shared) /* There each epoch has numbers of its own. */
        replay->folder->last_number = CV_MAX(replay->folder->last_number, number);
    return file;
}

static const char *take_name(cv_cursor *in, cv_arena *arena) {
    cv_text text = cv_take_text(in);
    return cv_strndup(arena, text.bytes, text.size);
}

static cv_store_key take_key(cv_cursor *in, cv_arena *arena) {
    cv_store_key key;
    key.kind = take_name(in, arena);
    key.schema = take_name(in, arena);
    key.name = take_name(in, arena);
    return key;
}

static void take_bound(cv_cursor *in, cv_text_bound *bound) {
    cv_text text = cv_take_bytes(in, cv_take_number(in, CV_BOUND_BYTES));
    bound->size = (uint8_t)text.size;
    memcpy(bound->bytes, text.bytes, text.size);
}

static void take_column(cv_replay *replay, cv_cursor *in, cv_segment_column *column) {
    cv_column_data *form = &column->data;
    form->encoding = (cv_encoding)cv_take_number(in, CV_ENCODING_PLAIN);
    form->has_nulls = cv_take_number(in, 1);
    form->min = cv_take_signed(in);
    form->max = cv_take_signed(in);
    if (form->encoding == CV_ENCODING_PLAIN)
        form->values.rep = (cv_rep)cv_take_number(in, CV_REP_DECFLOAT);
    else
        form->max_code = (uint32_t)cv_take_number(in, UINT32_MAX);
    form->codes.bits = (unsigned)cv_take_number(in, 32);
    column->size_bytes = cv_take_number(in, SIZE_MAX);
    column->segment->size_bytes += column->size_bytes;
    column->has_text_bounds = cv_take_number(in, 1);
    for (size_t i = 0; column->has_text_bounds && i < CV_COUNT_OF(column->text_bounds); i++)
        take_bound(in, &column->text_bounds[i]);

    uint64_t file = cv_take_number(in, INT64_MAX);
    cv_place place = {
        .file = cv_replay_file(replay, file % 2 ? CV_FILE_LOG : CV_FILE_COLUMNS, file / 2)};
    place.offset = cv_take_number(in, INT64_MAX);
    place.size_bytes = cv_take_number(in, INT64_MAX);
    place.directory_bytes = cv_take_number(in, place.size_bytes);
    place.checksum = cv_take_word(in);
    cv_shared_release(column->home);
    column->home = NULL;
    column->arena = NULL;
    column->is_unloaded = true;
    cv_column_set_place(column, place);
}

static cv_segment *take_segment(cv_replay *replay, cv_cursor *in, uint32_t partition,
                                cv_segments *holder) {
    uint32_t rows = (uint32_t)cv_take_number(in, CV_MAX_SEGMENT_ROWS);
    size_t column_count = cv_take_number(in, CV_MAX_DECLARED_COLUMNS);
    /* Not charged to the budget, so that a database opens under any limit. */
    cv_segment *segment = cv_segments_add_new(holder, NULL, partition, rows, column_count, false);
    for (size_t i = 0; i < column_count; i++)
        take_column(replay, in, &segment->columns[i]);
    segment->is_committed = true;
    return segment;
}

static void take_deleted(cv_cursor *in, cv_version_entry *entry, cv_arena *holder) {
    uint32_t gaps[CV_BLOCK_ROWS], rows = entry->segment->rows;
    for (size_t count = CV_BLOCK_ROWS, next = 0; count == CV_BLOCK_ROWS;) {
        count = cv_take_number(in, CV_BLOCK_ROWS);
        cv_series_take(in, gaps, count);
        /* A follower's readers may have the old ones. */
        if (count && (!entry->deletions || entry->deletions->shared.references > 1))
            entry->deletions = cv_deletions_new(holder, NULL, entry->deletions, rows);
        for (size_t i = 0; i < count; i++) {
            next += (size_t)gaps[i] + 1;
            if (next > rows) {
                cv_cursor_fail(in);
                return;
            }
            cv_deletions_add(entry->deletions, (uint32_t)next - 1);
        }
    }
}

static void apply_partition(cv_replay *replay, cv_cursor *in, cv_object_state *state,
                            cv_arena *scratch) {
    uint32_t partition = (uint32_t)cv_take_number(in, CV_MAX_PARTITIONS);
    cv_version_entries all = state->entries, fresh = {0};
    size_t first = all.count;
    while (first && all.items[first - 1].partition >= partition)
        first--;
    size_t old_count = cv_partition_end(all, first, partition) - first;
    size_t kept = cv_take_number(in, old_count), count = cv_take_number(in, cv_cursor_left(in));
    cv_segments *holder = cv_segments_new(scratch);
    bool *is_named = CV_NEW_ARRAY(scratch, bool, old_count + 1);
    for (size_t i = 0; i < count && !in->failed; i++) {
        size_t old = cv_take_number(in, old_count);
        if (old && (old <= kept || is_named[old])) /* Its rows would be there twice. */
            cv_cursor_fail(in);
        is_named[old] = true;
        cv_version_entry entry = {.partition = partition};
        if (old)
            entry = all.items[first + old - 1];
        else
            entry.segment = take_segment(replay, in, partition, holder);
        take_deleted(in, &entry, scratch);
        CV_PUSH(scratch, fresh, entry);
    }
    cv_object_splice(state, first + kept, old_count - kept, fresh);
}

/* The records of one object mostly follow each other, so the search starts at the end. */
static void note_update(cv_replay *replay, cv_record_type type, cv_store_key key) {
    cv_store_updates *all = replay->updates;
    size_t at = all->count;
    while (at && cv_store_keys_compare(all->items[at - 1].key, key) != 0)
        at--;
    if (!at) {
        cv_arena *arena = replay->arena;
        CV_PUSH(arena, *all,
                {.key = {cv_strdup(arena, key.kind), cv_strdup(arena, key.schema),
                         cv_strdup(arena, key.name)}});
        at = all->count;
    }
    all->items[at - 1].is_redefined |= type == CV_RECORD_DEFINE;
    all->items[at - 1].was_dropped |= type == CV_RECORD_DROP;
}

static bool apply_to_object(cv_replay *replay, cv_record_type type, cv_cursor *in,
                            cv_arena *scratch) {
    cv_store_key key = take_key(in, scratch);
    cv_object_state *state = cv_object_set_find(replay->set, key);
    if (replay->updates)
        note_update(replay, type, key);
    if (type == CV_RECORD_DEFINE) {
        state = state ? state : cv_object_set_put(replay->set, key, NULL, scratch);
        cv_object_set_definition(state, cv_take_text(in));
    } else if (!state) {
        return false;
    } else if (type == CV_RECORD_DROP) {
        cv_object_set_remove(replay->set, key);
    } else if (type == CV_RECORD_COUNTER) {
        uint64_t low = cv_take_word(in);
        state->object.counter = (cv_int128)((cv_uint128)cv_take_word(in) << 64 | low);
        state->object.has_counter = true;
    } else {
        apply_partition(replay, in, state, scratch);
    }
    return true;
}

/* `index` counts the transaction's records before this one. */
static bool apply(cv_replay *replay, cv_record record, size_t index, cv_arena *scratch) {
    cv_cursor in = cv_cursor_of(record.body.bytes, record.body.size);
    switch (record.type) {
    case CV_RECORD_DEFINE:
    case CV_RECORD_DROP:
    case CV_RECORD_COUNTER:
    case CV_RECORD_PARTITION:
        return apply_to_object(replay, record.type, &in, scratch) && !in.failed;
    case CV_RECORD_PREPARE:
        return cv_take_number(&in, SIZE_MAX) == index;
    case CV_RECORD_COMMIT:
        replay->hybrid_time = cv_take_word(&in);
        return !in.failed;
    case CV_RECORD_SAVEPOINT:
        replay->savepoint_number = cv_take_number(&in, INT64_MAX);
        replay->log_number = cv_take_number(&in, INT64_MAX);
        return !in.failed;
    case CV_RECORD_ABORT:
        break;
    }
    return false;
}

static bool decide(cv_replay *replay, uint64_t transaction, bool commits) {
    cv_arena *scratch = cv_arena_new_child(replay->arena);
    size_t left = 0, index = 0;
    bool is_sound = true;
    CV_EACH (record, replay->undecided) {
        if (record->transaction != transaction)
            replay->undecided.items[left++] = *record;
        else if (commits && is_sound)
            is_sound = apply(replay, *record, index++, scratch);
        cv_arena_reset(scratch);
    }
    replay->undecided.count = left;
    cv_arena_free(scratch);
    return is_sound;
}

bool cv_replay_records(cv_replay *replay, cv_text records) {
    for (cv_cursor in = cv_cursor_of(records.bytes, records.size); cv_cursor_left(&in);) {
        cv_record record = {.type = (cv_record_type)cv_take_number(&in, CV_RECORD_SAVEPOINT)};
        record.transaction = cv_take_number(&in, INT64_MAX);
        cv_take_number(&in, UINT64_MAX); /* The epoch, which only tells who wrote it. */
        record.body = cv_take_text(&in);
        if (in.failed)
            return false;
        replay->transaction = CV_MAX(replay->transaction, record.transaction);
        CV_PUSH(replay->arena, replay->undecided, record);
        bool commits = record.type == CV_RECORD_COMMIT;
        if ((commits || record.type == CV_RECORD_ABORT) &&
            !decide(replay, record.transaction, commits))
            return false;
    }
    return true;
}
