#include "storage/disk/image_reader.h"

#include "base/cpu.h"
#include "storage/disk/folder.h"
#include "storage/disk/series.h"

#include <fcntl.h>
#include <zstd.h>

static cv_status malformed(const cv_image_reader *reader, cv_error *err) {
    return cv_disk_damaged(reader->file->path, "a column is not as the file format says", err);
}

static char *padded_room(cv_buffer *buffer, size_t size_bytes) {
    char *room = cv_buffer_reserve(buffer, size_bytes + CV_PACKED_PADDING_BYTES);
    memset(room + size_bytes, 0, CV_PACKED_PADDING_BYTES);
    return room;
}

static cv_status read_checked(const cv_image_reader *reader, const cv_page *page, char *bytes,
                              cv_error *err) {
    CV_TRY(cv_disk_read(reader->file, page->offset, bytes, page->size_bytes, err));
    if (cv_checksum(bytes, page->size_bytes, 0) != page->checksum)
        return cv_disk_damaged(reader->file->path, "a checksum does not match", err);
    return CV_OK;
}

static cv_page take_page(cv_cursor *in, uint64_t *offset, uint64_t end) {
    cv_page page = {.offset = *offset};
    page.size_bytes = cv_take_number(in, end - *offset);
    page.plain_bytes = cv_take_number(in, UINT32_MAX);
    page.checksum = cv_take_word(in);
    *offset += page.size_bytes;
    return page;
}

static bool take_directory(cv_image_reader *reader, cv_cursor in, uint64_t offset, uint64_t end) {
    for (size_t row = 0; row < reader->rows; row += (size_t)CV_PAGE_BLOCKS * CV_BLOCK_ROWS)
        CV_PUSH(reader->arena, reader->row_pages, take_page(&in, &offset, end));
    const cv_column_data *form = &reader->form;
    uint32_t count =
        form->encoding == CV_ENCODING_DICTIONARY ? form->max_code + 1 - form->has_nulls : 0;
    uint32_t room_bytes = UINT32_MAX;
    for (uint32_t first = 0; first < count && !in.failed;) {
        cv_page page = take_page(&in, &offset, end);
        page.first_text = first;
        page.text_count = (uint32_t)cv_take_number(&in, CV_MIN(count - first, CV_BLOCK_ROWS));
        page.text_bytes = (uint32_t)cv_take_number(&in, room_bytes);
        page.guide = cv_take_text(&in);
        CV_PUSH(reader->arena, reader->text_pages, page);
        first += page.text_count;
        room_bytes -= page.text_bytes;
    }
    return !in.failed;
}

cv_status cv_image_open(cv_image_reader *reader, cv_arena *arena, cv_place place,
                        cv_column_data form, uint32_t rows, cv_error *err) {
    *reader = (cv_image_reader){.arena = arena,
                                .form = form,
                                .rows = rows,
                                .stored.arena = arena,
                                .plain.arena = arena,
                                .next_block = SIZE_MAX};
    CV_TRY(cv_disk_open(arena, place.file->path, O_RDONLY, &reader->file, err));
    cv_page directory = {.offset = place.offset + place.size_bytes - place.directory_bytes,
                         .size_bytes = place.directory_bytes,
                         .checksum = place.checksum};
    char *bytes = cv_alloc_raw(arena, directory.size_bytes, 1);
    CV_TRY(read_checked(reader, &directory, bytes, err));
    cv_cursor in = cv_cursor_of(bytes, directory.size_bytes);
    return take_directory(reader, in, place.offset, directory.offset) ? CV_OK
                                                                      : malformed(reader, err);
}

static void free_zstd(void *zstd) {
    ZSTD_freeDCtx(zstd);
}

static cv_status read_page(cv_image_reader *reader, const cv_page *page, cv_error *err) {
    reader->next_block = SIZE_MAX;
    char *stored = padded_room(&reader->stored, page->size_bytes);
    CV_TRY(read_checked(reader, page, stored, err));
    reader->page = cv_cursor_of(stored, page->size_bytes);
    if (page->size_bytes == page->plain_bytes)
        return CV_OK;
    if (!reader->zstd) {
        reader->zstd = ZSTD_createDCtx();
        if (!reader->zstd)
            return cv_fail(err, CV_E_OUT_OF_MEMORY, CV_NOWHERE, "cannot allocate a decompressor");
        cv_arena_defer(reader->arena, free_zstd, reader->zstd);
    }
    char *plain = padded_room(&reader->plain, page->plain_bytes);
    size_t size_bytes =
        ZSTD_decompressDCtx(reader->zstd, plain, page->plain_bytes, stored, page->size_bytes);
    if (size_bytes != page->plain_bytes)
        return malformed(reader, err);
    reader->page = cv_cursor_of(plain, size_bytes);
    return CV_OK;
}

/* No floating value is an infinity or a NaN. Those have all of these bits in their top lane. */
CV_KERNEL static bool holds_only_numbers(const cv_column_data *form, const cv_code_block *block) {
    cv_rep rep = form->values.rep;
    if (form->encoding != CV_ENCODING_PLAIN || (rep != CV_REP_DOUBLE && rep != CV_REP_DECFLOAT))
        return true;
    const uint32_t *top = block->lanes[cv_value_lanes(form) - 1];
    uint32_t special = rep == CV_REP_DOUBLE ? 0x7FF00000 : 0x60000000, found = 0;
    for (size_t i = 0; i < block->rows; i++)
        found |= (top[i] & special) == special;
    return !found;
}

cv_status cv_image_block(cv_image_reader *reader, size_t index, cv_code_block *block,
                         cv_error *err) {
    size_t page = index / CV_PAGE_BLOCKS;
    if (reader->next_block > index || (reader->next_block - 1) / CV_PAGE_BLOCKS != page) {
        CV_TRY(read_page(reader, &reader->row_pages.items[page], err));
        reader->next_block = page * CV_PAGE_BLOCKS;
    }
    cv_text bytes = {0};
    for (; reader->next_block <= index; reader->next_block++)
        bytes = cv_take_text(&reader->page);
    cv_cursor in = cv_cursor_of(bytes.bytes, bytes.size);
    block->rows = CV_MIN(reader->rows - index * CV_BLOCK_ROWS, (size_t)CV_BLOCK_ROWS);
    for (size_t lane = 0; lane < cv_lane_count(&reader->form); lane++)
        block->packed = cv_series_take(&in, block->lanes[lane], block->rows);
    return in.failed || !holds_only_numbers(&reader->form, block) ? malformed(reader, err) : CV_OK;
}

/* Both ends have room to spare, so a short text moves in one step. The two may overlap past its
 * end. */
static void copy_text(char *to, const void *from, size_t size_bytes) {
    if (size_bytes <= CV_TEXT_PADDING_BYTES)
        memmove(to, from, CV_TEXT_PADDING_BYTES);
    else
        memcpy(to, from, size_bytes);
}

cv_status cv_image_texts(cv_image_reader *reader, const cv_page *page, uint32_t *starts,
                         char *bytes, cv_error *err) {
    CV_TRY(read_page(reader, page, err));
    cv_cursor in = reader->page;
    uint32_t sizes[CV_BLOCK_ROWS], shared[CV_BLOCK_ROWS];
    cv_series_take(&in, sizes, page->text_count);
    cv_series_take(&in, shared, page->text_count);
    uint32_t at = starts[0], end = at + page->text_bytes, size_before = 0;
    for (uint32_t i = 0; i < page->text_count; i++) {
        uint32_t size = sizes[i], own = size - shared[i];
        if (shared[i] > CV_MIN(size, size_before) || size > end - at || own > cv_cursor_left(&in))
            return malformed(reader, err);
        copy_text(bytes + at, bytes + at - size_before, shared[i]);
        copy_text(bytes + at + shared[i], in.at, own);
        in.at += own;
        starts[i + 1] = at += size;
        size_before = size;
    }
    return in.failed ? malformed(reader, err) : CV_OK;
}

void cv_column_make_room(cv_column_data *data, size_t rows, cv_arena *arena) {
    if (data->encoding == CV_ENCODING_PLAIN) {
        cv_shape shape = {.rep = data->values.rep, .nullable = data->has_nulls};
        data->values = cv_vector_new(arena, shape, rows);
        return;
    }
    size_t size_bytes = cv_packed_size_bytes(rows, data->codes.bits);
    uint8_t *bytes = cv_alloc_raw(arena, size_bytes, 1);
    memset(bytes + size_bytes - CV_PACKED_PADDING_BYTES, 0, CV_PACKED_PADDING_BYTES);
    data->codes.bytes = bytes;
    data->blocks = CV_RAW_ARRAY(arena, cv_code_range, (rows + CV_BLOCK_ROWS - 1) / CV_BLOCK_ROWS);
}

static void set_values(const cv_column_data *data, cv_vector values, const cv_code_block *block) {
    size_t lanes = cv_value_lanes(data);
    if (values.rep == CV_REP_INT)
        for (size_t i = 0; i < block->rows; i++)
            values.integers[i] = (int64_t)(((uint64_t)block->lanes[1][i] << 32) +
                                           block->lanes[0][i] + (uint64_t)data->min);
    else
        for (size_t i = 0; i < block->rows; i++)
            for (size_t lane = 0; lane < lanes; lane++)
                memcpy((char *)values.data + 4 * (i * lanes + lane), &block->lanes[lane][i], 4);
    for (size_t i = 0; values.nulls && i < block->rows; i++)
        values.nulls[i] = block->lanes[lanes][i] != 0;
}

void cv_column_set_block(cv_column_data *data, size_t index, const cv_code_block *block) {
    if (data->encoding == CV_ENCODING_PLAIN) {
        set_values(data, cv_vector_from(data->values, index * CV_BLOCK_ROWS), block);
        return;
    }
    unsigned bits = data->codes.bits;
    uint8_t *bytes = (uint8_t *)data->codes.bytes + index * CV_BLOCK_ROWS * bits / 8;
    ((cv_code_range *)data->blocks)[index] = cv_series_range(block->lanes[0], block->rows);
    if (block->packed.bytes && block->packed.bits == bits)
        memcpy(bytes, block->packed.bytes, (block->rows * bits + 7) / 8);
    else
        cv_packed_write(bytes, bits, block->lanes[0], block->rows);
}

static cv_status load_texts(cv_image_reader *reader, cv_arena *arena, cv_column_data *data,
                            cv_error *err) {
    size_t size_bytes = 0;
    CV_EACH (page, reader->text_pages)
        size_bytes += page->text_bytes;
    uint32_t *starts = CV_RAW_ARRAY(arena, uint32_t, (size_t)data->max_code + 2);
    char *bytes = cv_alloc_raw(arena, size_bytes + CV_TEXT_PADDING_BYTES, 1);
    starts[0] = starts[data->has_nulls] = 0;
    CV_EACH (page, reader->text_pages)
        CV_TRY(
            cv_image_texts(reader, page, starts + data->has_nulls + page->first_text, bytes, err));
    memset(bytes + size_bytes, 0, CV_TEXT_PADDING_BYTES);
    data->text_starts = starts;
    data->text_bytes = bytes;
    return CV_OK;
}

cv_status cv_image_load(cv_image_reader *reader, cv_arena *arena, cv_column_data *data,
                        cv_error *err) {
    *data = reader->form;
    cv_column_make_room(data, reader->rows, arena);
    cv_code_block *block = CV_RAW_ARRAY(reader->arena, cv_code_block, 1);
    for (size_t index = 0; index * CV_BLOCK_ROWS < reader->rows; index++) {
        CV_TRY(cv_image_block(reader, index, block, err));
        cv_column_set_block(data, index, block);
        if (data->encoding != CV_ENCODING_PLAIN && data->blocks[index].max > data->max_code)
            return malformed(reader, err);
    }
    return data->encoding == CV_ENCODING_DICTIONARY ? load_texts(reader, arena, data, err) : CV_OK;
}

cv_status cv_image_verify(cv_image_reader *reader, cv_error *err) {
    CV_EACH (page, reader->row_pages)
        CV_TRY(read_checked(reader, page, padded_room(&reader->stored, page->size_bytes), err));
    CV_EACH (page, reader->text_pages)
        CV_TRY(read_checked(reader, page, padded_room(&reader->stored, page->size_bytes), err));
    return CV_OK;
}
