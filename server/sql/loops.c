#include "server/sql/loops.h"

#include "base/clock.h"
#include "base/thread.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    /* A loop that is on the same loan at two looks in a row is taken over. */
    LOOK_INTERVAL_NS = 1000000,
    IDLE_LOOKS_BEFORE_SLEEP = 100,
    SLOW_JOB_NS = 300000,
    /* Replies wait this long for others, as sending one drives the engine out of the caches. */
    ROUND_NS = 100000,
    /* A client that asks again at once does so faster than a sleeping thread wakes. */
    SPIN_NS = 100000,
    LOAD_INTERVAL_NS = 50000000,
};

typedef struct job_queue {
    cv_job *first, *last;
} job_queue;

struct cv_loop {
    cv_loops *all;
    uv_loop_t uv;
    uv_async_t wake;
    job_queue ready, done;
    bool was_wait_short, may_spin;
    int64_t next_load_check_ns;
    /* Odd while the loop is lent out. Whoever makes it even again has the loop. */
    atomic_uint_least64_t loan;
    uint64_t seen_loan; /* The watcher's. */
    pthread_mutex_t lock;
    job_queue posted; /* Under that lock. */
    cv_loop *next_vacant;
};

struct cv_loops {
    cv_loop *items;
    size_t count;
    pthread_t watcher;
    atomic_bool is_watcher_asleep;

    pthread_mutex_t lock; /* For the rest. */
    pthread_cond_t loop_vacant, loop_lent;
    cv_loop *vacant;
    size_t vacant_count, spare_count, running_loops;
    pthread_t *threads;
    size_t thread_count, most_threads;
};

static void push(job_queue *queue, cv_job *job) {
    job->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = job;
    queue->last = job;
}

static cv_job *pop(job_queue *queue) {
    cv_job *job = queue->first;
    if (job)
        queue->first = job->next;
    return job;
}

/* The loop cannot end before the lock is let go, as it takes the job under it. */
void cv_loop_post(cv_loop *loop, cv_job *job) {
    pthread_mutex_lock(&loop->lock);
    push(&loop->posted, job);
    uv_async_send(&loop->wake);
    pthread_mutex_unlock(&loop->lock);
}

static void finish_all(job_queue *queue) {
    for (cv_job *job; (job = pop(queue));)
        job->finish(job);
}

static void finish_posted(uv_async_t *wake) {
    cv_loop *loop = wake->data;
    pthread_mutex_lock(&loop->lock);
    loop->done = loop->posted; /* It is empty whenever libuv runs. */
    loop->posted.first = NULL;
    pthread_mutex_unlock(&loop->lock);
    finish_all(&loop->done);
}

void cv_loop_finish_last(cv_loop *loop, cv_job *job) {
    push(&loop->done, job);
}

void cv_loop_run_job(cv_loop *loop, cv_job *job) {
    push(&loop->ready, job);
    uv_stop(&loop->uv);
}

static void *work(void *context);

static void add_thread(cv_loops *all) {
    bool is_added = all->thread_count < all->most_threads &&
                    cv_thread_start(&all->threads[all->thread_count], work, all);
    all->thread_count += is_added;
    all->spare_count += is_added;
}

/* If no thread can be had, the loop waits for the next whose job ends. */
static void pass_on(cv_loop *loop) {
    cv_loops *all = loop->all;
    pthread_mutex_lock(&all->lock);
    loop->next_vacant = all->vacant;
    all->vacant = loop;
    if (++all->vacant_count > all->spare_count)
        add_thread(all);
    pthread_mutex_unlock(&all->lock);
    pthread_cond_signal(&all->loop_vacant);
}

static bool end_loan(cv_loop *loop, uint64_t loan) {
    return atomic_compare_exchange_strong(&loop->loan, &loan, loan + 1);
}

static uint64_t lend(cv_loop *loop) {
    cv_loops *all = loop->all;
    uint64_t loan = ++loop->loan;
    if (all->is_watcher_asleep) {
        pthread_mutex_lock(&all->lock);
        pthread_cond_signal(&all->loop_lent);
        pthread_mutex_unlock(&all->lock);
    }
    return loan;
}

/* Moves *now_ns on. False if the loop has gone to another thread meanwhile. */
static bool run_job(cv_loop *loop, cv_job *job, int64_t *now_ns) {
    bool would_hold_up_others = job->was_slow && (loop->ready.first || loop->done.first);
    uint64_t loan = lend(loop);
    if (would_hold_up_others && end_loan(loop, loan))
        pass_on(loop);
    int64_t start_ns = *now_ns;
    job->run(job);
    *now_ns = cv_clock_elapsed_ns();
    job->was_slow = *now_ns - start_ns > SLOW_JOB_NS;
    bool has_loop = end_loan(loop, loan);
    if (has_loop)
        push(&loop->done, job);
    else
        cv_loop_post(loop, job);
    return has_loop;
}

static bool run_round(cv_loop *loop) {
    int64_t now_ns = cv_clock_elapsed_ns(), end_ns = now_ns + ROUND_NS;
    while (loop->ready.first && now_ns < end_ns)
        if (!run_job(loop, pop(&loop->ready), &now_ns))
            return false;
    return true;
}

/* If not, a loop that polls keeps a client or a query from its processor. */
static bool has_processor_for_each_thread(void) {
    char runnable[16] = "";
    FILE *file = fopen("/proc/loadavg", "re");
    if (!file)
        return false;
    bool is_read = fscanf(file, "%*s %*s %*s %15[0-9]", runnable) == 1;
    fclose(file);
    return is_read && strtoul(runnable, NULL, 10) <= uv_available_parallelism();
}

/* Polls for a moment before it sleeps, as long as that has been paying. False at the loop's end. */
static bool wait_for_job(cv_loop *loop) {
    int64_t start_ns = cv_clock_elapsed_ns();
    if (loop->was_wait_short && start_ns >= loop->next_load_check_ns) {
        loop->may_spin = has_processor_for_each_thread();
        loop->next_load_check_ns = start_ns + LOAD_INTERVAL_NS;
    }
    bool spins = loop->was_wait_short && loop->may_spin;
    while (uv_run(&loop->uv, spins ? UV_RUN_NOWAIT : UV_RUN_ONCE)) {
        loop->was_wait_short = cv_clock_elapsed_ns() - start_ns < SPIN_NS;
        if (loop->ready.first)
            return true;
        spins &= loop->was_wait_short;
        if (spins)
            sched_yield();
    }
    return false;
}

/* True if the loop has ended, and false if another thread has it. */
static bool drive(cv_loop *loop) {
    do {
        for (finish_all(&loop->done); loop->ready.first; finish_all(&loop->done))
            if (!run_round(loop))
                return false;
    } while (wait_for_job(loop));
    uv_loop_close(&loop->uv);
    return true;
}

static void *work(void *context) {
    cv_loops *all = context;
    pthread_mutex_lock(&all->lock);
    while (all->running_loops) {
        cv_loop *loop = all->vacant;
        if (!loop) {
            pthread_cond_wait(&all->loop_vacant, &all->lock);
            continue;
        }
        all->vacant = loop->next_vacant;
        all->vacant_count--;
        all->spare_count--;
        pthread_mutex_unlock(&all->lock);
        bool has_ended = drive(loop);
        pthread_mutex_lock(&all->lock);
        all->spare_count++;
        all->running_loops -= has_ended;
    }
    pthread_cond_broadcast(&all->loop_vacant);
    pthread_cond_signal(&all->loop_lent);
    pthread_mutex_unlock(&all->lock);
    return NULL;
}

static bool has_any_changed(const cv_loops *all) {
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].loan != all->items[i].seen_loan)
            return true;
    return false;
}

static void take_over_stalled(cv_loops *all) {
    for (cv_loop *loop = all->items; loop < all->items + all->count; loop++) {
        uint64_t loan = loop->loan;
        if (loan % 2 && loan == loop->seen_loan && end_loan(loop, loan))
            pass_on(loop);
        loop->seen_loan = loan;
    }
}

static void *watch(void *context) {
    cv_loops *all = context;
    unsigned idle_looks = 0;
    pthread_mutex_lock(&all->lock);
    while (all->running_loops) {
        all->is_watcher_asleep = idle_looks >= IDLE_LOOKS_BEFORE_SLEEP;
        if (all->is_watcher_asleep && !has_any_changed(all))
            pthread_cond_wait(&all->loop_lent, &all->lock);
        all->is_watcher_asleep = false;
        pthread_mutex_unlock(&all->lock);
        idle_looks = has_any_changed(all) ? 0 : idle_looks + 1;
        take_over_stalled(all);
        nanosleep(&(struct timespec){.tv_nsec = LOOK_INTERVAL_NS}, NULL);
        pthread_mutex_lock(&all->lock);
    }
    pthread_mutex_unlock(&all->lock);
    return NULL;
}

/* The watcher ends after the last loop, and from then on no thread is added. */
static void join_threads(void *handle) {
    cv_loops *all = handle;
    pthread_join(all->watcher, NULL);
    for (size_t i = 0; i < all->thread_count; i++)
        pthread_join(all->threads[i], NULL);
}

static int open_loop(cv_loops *all, cv_loop *loop) {
    *loop = (cv_loop){.all = all, .wake = {.data = loop}, .lock = PTHREAD_MUTEX_INITIALIZER};
    int failure = uv_loop_init(&loop->uv);
    return failure ? failure : uv_async_init(&loop->uv, &loop->wake, finish_posted);
}

cv_status cv_loops_start(cv_arena *arena, size_t count, size_t most_jobs, cv_loops **loops,
                         cv_error *err) {
    cv_loops *all = *loops = CV_NEW(arena, cv_loops);
    *all = (cv_loops){.items = CV_NEW_ARRAY(arena, cv_loop, count),
                      .count = count,
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .loop_vacant = PTHREAD_COND_INITIALIZER,
                      .loop_lent = PTHREAD_COND_INITIALIZER,
                      .running_loops = count,
                      .threads = CV_RAW_ARRAY(arena, pthread_t, count + most_jobs),
                      .most_threads = count + most_jobs};
    int failure = 0;
    for (size_t i = 0; i < count && !failure; i++)
        failure = open_loop(all, &all->items[i]);
    if (!failure)
        failure = uv_translate_sys_error(pthread_create(&all->watcher, NULL, watch, all));
    if (failure)
        return cv_fail(err, CV_E_GENERAL, CV_NOWHERE, "cannot start an event loop: %s",
                       uv_strerror(failure));
    cv_arena_defer(arena, join_threads, all);
    for (size_t i = 0; i < count; i++)
        pass_on(&all->items[i]);
    return CV_OK;
}

cv_loop *cv_loops_get(cv_loops *loops, size_t index) {
    return &loops->items[index];
}

uv_loop_t *cv_loop_uv(cv_loop *loop) {
    return &loop->uv;
}

void cv_loop_end(cv_loop *loop) {
    uv_close((uv_handle_t *)&loop->wake, NULL);
}
