/* One line for each result set. Written here, as JSON libraries pass numbers through a double. */
#include "base/json.h"
#include "base/value/text.h"
#include "cli/print/output.h"
#include "cli/print/print.h"

#include <string.h>

enum {
    MOST_FRAMING_BYTES = sizeof "false,",
    WRITTEN_FROM_BYTES = 64 << 10,
};

static char *put_value(char *to, calcview_kind kind, calcview_value value) {
    if (!value.bytes)
        return stpcpy(to, "null");
    switch (kind) {
    case CALCVIEW_NUMBER:
        return cv_text_put(to, (cv_text){value.bytes, value.size_bytes});
    case CALCVIEW_BOOLEAN:
        return stpcpy(to, value.bytes[0] == 'T' ? "true" : "false");
    case CALCVIEW_STRING:
    case CALCVIEW_DATETIME:
    case CALCVIEW_BINARY:
        break;
    }
    return cv_json_put_string(to, value.bytes, value.size_bytes);
}

/* Without `columns`, all the values are strings. */
static void add_array(cv_buffer *out, const calcview_value *values, const calcview_column *columns,
                      size_t count) {
    size_t most_bytes = 1;
    for (size_t i = 0; i < count; i++)
        most_bytes += CV_JSON_ESCAPE_BYTES * values[i].size_bytes + MOST_FRAMING_BYTES;
    char *start = cv_buffer_reserve(out, most_bytes), *to = start;
    *to++ = '[';
    for (size_t i = 0; i < count; i++) {
        to = put_value(to, columns ? columns[i].kind : CALCVIEW_STRING, values[i]);
        *to++ = i + 1 < count ? ',' : ']';
    }
    out->size_bytes += (size_t)(to - start);
}

static void add_heading(cv_buffer *out, const calcview_column *columns, size_t count) {
    calcview_value *names = CV_NEW_ARRAY(out->arena, calcview_value, count);
    calcview_value *types = CV_NEW_ARRAY(out->arena, calcview_value, count);
    for (size_t i = 0; i < count; i++) {
        names[i] = (calcview_value){columns[i].name, strlen(columns[i].name)};
        types[i] = (calcview_value){columns[i].type, strlen(columns[i].type)};
    }
    cv_buffer_add_string(out, "{\"columns\":");
    add_array(out, names, NULL, count);
    cv_buffer_add_string(out, ",\"types\":");
    add_array(out, types, NULL, count);
    cv_buffer_add_string(out, ",\"rows\":[");
}

bool cli_print_json(cv_buffer *out, calcview_result *result, calcview_error *error) {
    size_t count = calcview_column_count(result), printed = 0;
    const calcview_column *columns = calcview_columns(result);
    add_heading(out, columns, count);

    calcview_rows rows;
    do {
        if (calcview_fetch(result, &rows, error) != CALCVIEW_OK)
            return cli_output_break_off(out, "" /* The object stays open. */);
        for (size_t row = 0; row < rows.count; row++) {
            if (printed++)
                cv_buffer_add_char(out, ',');
            add_array(out, rows.values + row * count, columns, count);
        }
        if (!rows.count)
            cv_buffer_add_string(out, "]}\n");
        /* Half a line is of no use to a reader, so a short one takes one write. */
        if ((!rows.count || out->size_bytes >= WRITTEN_FROM_BYTES) && !cli_output_flush(out, error))
            return false;
    } while (rows.count);
    return true;
}

bool cli_print_json_error(cv_buffer *out, const calcview_error *failure, bool after_rows,
                          calcview_error *error) {
    cv_buffer_printf(out, "%s\"error\":%d,\"message\":", after_rows ? "]," : "{", failure->code);
    cv_json_add_string(out, failure->message);
    cv_buffer_add_string(out, "}\n");
    return cli_output_flush(out, error);
}
