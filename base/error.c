#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

#define FORMAT_INTO(field, format)                                                                 \
    do {                                                                                           \
        va_list args;                                                                              \
        va_start(args, format);                                                                    \
        vsnprintf(field, sizeof(field), format, args);                                             \
        va_end(args);                                                                              \
    } while (0)

void cv_error_set(cv_error *err, cv_status code, cv_span span, const char *format, ...) {
    err->code = code;
    err->is_absence = err->is_addressed = err->is_in_doubt = false;
    err->line = err->column = 0;
    err->file[0] = err->detail[0] = err->hint[0] = '\0';
    cv_error_locate(err, span);
    FORMAT_INTO(err->message, format);
}

void cv_error_detail(cv_error *err, const char *format, ...) {
    FORMAT_INTO(err->detail, format);
}

void cv_error_hint(cv_error *err, const char *format, ...) {
    FORMAT_INTO(err->hint, format);
}

void cv_error_doubt(cv_error *err) {
    err->is_in_doubt = true;
    cv_error_detail(err, "The change may or may not have been committed, but not in part.");
}

void cv_error_locate(cv_error *err, cv_span span) {
    if (err->file[0] || !span.file)
        return;
    snprintf(err->file, sizeof err->file, "%s", span.file);
    err->line = span.line;
    err->column = span.column;
}

const char *cv_status_text(cv_status code) {
    switch (code) {
    case CV_OK:
        break;
#define X(name, number, text)                                                                      \
    case CV_E_##name:                                                                              \
        return text;
        CV_ERROR_CODES(X)
#undef X
    }
    return "success";
}
