/* Event loops whose jobs may take any time.
 *
 * A job runs on the thread that read its request, so a short one costs no switch of threads. That
 * thread first steps out of libuv and lends the loop out. If the job lasts, a spare thread takes
 * the loop over, and the first becomes a spare when it is done. So a loop has one thread at a time,
 * but not always the same. Short jobs that are ready together all run before the first finishes. */
#pragma once

#include "base/arena.h"

#include <uv.h>

typedef struct cv_job {
    void (*run)(struct cv_job *job);    /* May block. Must not touch the loop. */
    void (*finish)(struct cv_job *job); /* On the loop, afterwards. May free the job. */
    bool was_slow;                      /* The last time, and so probably the next. */
    struct cv_job *next;
} cv_job;

typedef struct cv_loop cv_loop;
typedef struct cv_loops cv_loops;

/* `most_jobs` bounds how many can run at once. The arena waits for every loop to have ended. */
cv_status cv_loops_start(cv_arena *arena, size_t count, size_t most_jobs, cv_loops **loops,
                         cv_error *err);

cv_loop *cv_loops_get(cv_loops *loops, size_t index);

/* From any thread: has the loop call the job's `finish`. */
void cv_loop_post(cv_loop *loop, cv_job *job);

/* The rest are for the loop's own thread. */

uv_loop_t *cv_loop_uv(cv_loop *loop);

void cv_loop_run_job(cv_loop *loop, cv_job *job);

/* From a job's `finish`: calls this one's too, after those that are due and before any event. */
void cv_loop_finish_last(cv_loop *loop, cv_job *job);

/* The loop ends when its handles have closed. Nothing may be posted any more. */
void cv_loop_end(cv_loop *loop);
