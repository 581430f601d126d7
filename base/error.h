/* Errors: a function returns a status and, on failure, fills in the caller's cv_error once. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Name, HANA's code, HANA's text. */
#define CV_ERROR_CODES(X)                                                                          \
    X(GENERAL, 2, "general error")                                                                 \
    X(OUT_OF_MEMORY, 4, "cannot allocate enough memory")                                           \
    X(UNSUPPORTED, 7, "feature not supported")                                                     \
    X(LOGIN, 10, "authentication failed")                                                          \
    X(LOCK_TIMEOUT, 131, "transaction rolled back by lock wait timeout")                           \
    X(DEADLOCK, 133, "transaction rolled back by detected deadlock")                               \
    X(SERIALIZATION, 138, "transaction serialization failure")                                     \
    X(CANCELLED, 139, "current operation cancelled by request")                                    \
    X(SYNTAX, 257, "sql syntax error")                                                             \
    X(PRIVILEGE, 258, "insufficient privilege")                                                    \
    X(NO_TABLE, 259, "invalid table name")                                                         \
    X(NO_COLUMN, 260, "invalid column name")                                                       \
    X(NO_INDEX, 261, "invalid index name")                                                         \
    X(DATATYPE, 266, "inconsistent datatype")                                                      \
    X(AMBIGUOUS_COLUMN, 268, "column ambiguously defined")                                         \
    X(COLUMN_COUNT, 270, "wrong number of values")                                                 \
    X(TOO_LARGE, 274, "inserted value too large for column")                                       \
    X(GROUPING, 276, "missing aggregation or grouping")                                            \
    X(NULL_VALUE, 287, "cannot insert NULL or update to NULL")                                     \
    X(DUPLICATE_TABLE, 288, "cannot use duplicate table name")                                     \
    X(DUPLICATE_INDEX, 289, "cannot use duplicate index name")                                     \
    X(UNIQUE, 301, "unique constraint violated")                                                   \
    X(BAD_DATE, 303, "invalid DATE, TIME or TIMESTAMP value")                                      \
    X(DIVISION_BY_ZERO, 304, "division by zero undefined")                                         \
    X(MANY_ROWS, 305, "single-row query returns more than one row")                                \
    X(DUPLICATE_COLUMN, 308, "column name already exists")                                         \
    X(OVERFLOW, 314, "numeric overflow")                                                           \
    X(ARGUMENT_COUNT, 316, "wrong number of arguments in function invocation")                     \
    X(NO_FUNCTION, 328, "invalid name of function or procedure")                                   \
    X(NO_SEQUENCE, 313, "invalid sequence")                                                        \
    X(NO_CURRVAL, 326, "CURRVAL of given sequence is not yet defined in this session")             \
    X(NO_SCHEMA, 362, "invalid schema name")                                                       \
    X(NO_PRINCIPAL, 332, "invalid user name")                                                      \
    X(BAD_NUMBER, 339, "invalid number")                                                           \
    X(STRING_TOO_LONG, 359, "string is too long")                                                  \
    X(IMPORT, 487, "import failed")                                                                \
    X(PARTITION, 545, "invalid partition specification")                                           \
    X(PARTITION_RANGE, 548, "invalid partition range")                                             \
    X(PARTITION_TYPE, 549, "invalid partition type")                                               \
    X(PARTITION_COLUMN, 550, "invalid partition column")                                           \
    X(PARTITION_LEVEL, 551, "invalid partition level")                                             \
    X(TIMEOUT, 613, "execution aborted by timeout")                                                \
    X(PROTOCOL, 1033, "error while parsing protocol")                                              \
    X(CONNECTIONS, 1034, "exceed maximum number of external connections")                          \
    X(BUSY, 1038, "rejected as server is temporarily overloaded")                                  \
    X(UNDECLARED, 1287, "identifier must be declared")                                             \
    X(NO_DATA, 1299, "no data found")                                                              \
    X(TOO_MANY_FETCHED, 1300, "fetch returns more than requested number of rows")                  \
    X(COLUMN_STORE, 2048, "column store error")

typedef enum cv_status {
    CV_OK = 0,
#define X(name, code, text) CV_E_##name = (code),
    CV_ERROR_CODES(X)
#undef X
} cv_status;

/* Where something was written. A zeroed span means nowhere; lines and columns count from 1. */
typedef struct cv_span {
    const char *file;
    uint32_t line, column;
} cv_span;

#define CV_NOWHERE ((cv_span){0})

/* Owns its text, so that it outlives the arena of the statement that failed. */
typedef struct cv_error {
    cv_status code;
    uint32_t line, column;
    bool is_absence;   /* An object does not exist, though the code could also mean other things. */
    bool is_addressed; /* A procedure has worded it for its caller. */
    bool is_in_doubt;  /* The change that failed may yet turn out to be committed. */
    char file[1024];
    char message[768]; /* One factual line that quotes the object's name. */
    char detail[512];
    char hint[512];
} cv_error;

#define CV_PRINTF(format_index) __attribute__((format(printf, (format_index), (format_index) + 1)))

CV_PRINTF(4)
void cv_error_set(cv_error *err, cv_status code, cv_span span, const char *format, ...);
CV_PRINTF(2) void cv_error_detail(cv_error *err, const char *format, ...);
CV_PRINTF(2) void cv_error_hint(cv_error *err, const char *format, ...);

/* For a failed commit whose outcome is unknown. Nothing may then call it undone, or repeat it. */
void cv_error_doubt(cv_error *err);

/* Gives the error a place, unless it has one already. */
void cv_error_locate(cv_error *err, cv_span span);

const char *cv_status_text(cv_status code);

/* Fills in the error and yields its code. A macro, so that analysers see that it is a failure. */
#define cv_fail(err, code, ...) (cv_error_set((err), (code), __VA_ARGS__), (cv_status)(code))

#define CV_TRY(call)                                                                               \
    do {                                                                                           \
        cv_status tried_ = (call);                                                                 \
        if (tried_ != CV_OK)                                                                       \
            return tried_;                                                                         \
    } while (0)
