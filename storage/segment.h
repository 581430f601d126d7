/* Segments: immutable runs of rows of one partition, each with dictionaries of its own. */
#pragma once

#include "base/vector.h"
#include "storage/packed.h"

enum {
    CV_BLOCK_ROWS = CV_BATCH_ROWS, /* The unit of min/max statistics. */
    CV_MAX_SEGMENT_ROWS = 1 << 24,
};

typedef enum cv_encoding {
    CV_ENCODING_OFFSET,     /* Integers and fixed decimals that span at most 32 bits. */
    CV_ENCODING_DICTIONARY, /* Every text. */
    CV_ENCODING_PLAIN,      /* The rest. */
} cv_encoding;

typedef struct cv_code_range {
    uint32_t min, max;
} cv_code_range;

/* One column of one segment. Codes order as their values do, and if has_nulls, code 0 is NULL. */
typedef struct cv_column_data {
    cv_encoding encoding;
    bool has_nulls;
    /* Of the values that are not NULL, if they are held as 64-bit integers; 0 if there are none. */
    int64_t min, max;

    /* OFFSET and DICTIONARY. */
    cv_packed codes;
    uint32_t max_code;
    const cv_code_range *blocks; /* One for each CV_BLOCK_ROWS. */

    /* OFFSET: a value is min + (code - has_nulls).
     * DICTIONARY: a value is the bytes from text_starts[code] up to text_starts[code + 1]. Every
     * code occurs in the segment, and that of NULL has an empty text. */
    const uint32_t *text_starts;
    const char *text_bytes;

    /* PLAIN. A wide decimal is CV_REP_INT if all its values fit. */
    cv_vector values;
} cv_column_data;

/* Whether it can hold values of this rep. */
static inline bool cv_column_data_suits(const cv_column_data *data, cv_rep rep) {
    cv_rep held = data->encoding == CV_ENCODING_PLAIN    ? data->values.rep
                  : data->encoding == CV_ENCODING_OFFSET ? CV_REP_INT
                                                         : CV_REP_TEXT;
    return held == rep || (held == CV_REP_INT && rep == CV_REP_WIDE);
}

static inline cv_text cv_column_data_text(const cv_column_data *data, uint32_t code) {
    uint32_t start = data->text_starts[code];
    return (cv_text){data->text_bytes + start, data->text_starts[code + 1] - start};
}

/* What is known of a column without loading it. */
typedef struct cv_column_summary {
    cv_column_data form; /* Without the members that point. */
    /* DICTIONARY: no text that is not NULL lies outside them. Short texts are their own bounds. */
    bool has_text_bounds;
    cv_text least, greatest;
    size_t size_bytes; /* In memory, once it is loaded. */
    bool is_loaded;
} cv_column_summary;

typedef struct cv_segment cv_segment;
