/* Linux's io_submit writes to a socket before it returns, and unlike io_uring it is allowed in
 * containers by default. The C library has no wrappers for these calls. */
#include "server/sql/burst.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

void cv_burst_open(cv_burst *burst) {
    burst->context = 0;
    syscall(SYS_io_setup, CV_BURST_WRITES, &burst->context);
}

void cv_burst_close(cv_burst *burst) {
    if (burst->context)
        syscall(SYS_io_destroy, burst->context);
    burst->context = 0;
}

void cv_burst_send(const cv_burst *burst, cv_burst_write *writes, size_t count) {
    if (count < 2 || !burst->context)
        return;
    struct iocb requests[CV_BURST_WRITES], *list[CV_BURST_WRITES];
    for (size_t i = 0; i < count; i++) {
        requests[i] = (struct iocb){.aio_data = i,
                                    .aio_lio_opcode = IOCB_CMD_PWRITE,
                                    .aio_fildes = (uint32_t)writes[i].socket,
                                    .aio_buf = (uintptr_t)writes[i].bytes,
                                    .aio_nbytes = writes[i].size_bytes};
        list[i] = &requests[i];
    }
    long left = syscall(SYS_io_submit, burst->context, count, list);
    while (left > 0) {
        struct io_event outcomes[CV_BURST_WRITES];
        long known = syscall(SYS_io_getevents, burst->context, left, left, outcomes, NULL);
        if (known < 0 && errno != EINTR)
            abort(); /* Only wrong arguments do that, and to go on could send a reply twice. */
        for (long i = 0; i < known; i++, left--)
            if (outcomes[i].res > 0)
                writes[outcomes[i].data].written_bytes = (size_t)outcomes[i].res;
    }
}
