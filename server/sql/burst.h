/* Writes to many sockets in one system call.
 *
 * A write wakes its client. If that runs on this machine, it takes the processor as soon as the
 * call returns, so one call for each reply would cost two switches of threads for each. */
#pragma once

#include <linux/aio_abi.h>
#include <stddef.h>

enum {
    CV_BURST_WRITES = 64
};

typedef struct cv_burst_write {
    int socket; /* Must not block. */
    const char *bytes;
    size_t size_bytes;
    size_t written_bytes; /* Starts as 0. */
} cv_burst_write;

typedef struct cv_burst {
    aio_context_t context;
} cv_burst;

/* If the kernel refuses, the burst stays closed, and a closed one writes nothing. */
void cv_burst_open(cv_burst *burst);

/* The kernel takes some tens of milliseconds, so threads should each close their own. */
void cv_burst_close(cv_burst *burst);

/* Writes what each socket takes at once. That may be nothing: the caller writes the rest in the
 * usual way, and learns of any failure then. */
void cv_burst_send(const cv_burst *burst, cv_burst_write *writes, size_t count);
