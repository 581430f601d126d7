#include "storage/warmer.h"

#include "base/thread.h"
#include "storage/disk/residency.h"
#include "storage/inverted.h"

struct cv_warmer {
    cv_budget *budget;
    pthread_t thread;

    pthread_mutex_t lock; /* Guards the rest, and each column's `wish`. */
    pthread_cond_t changed, idle;
    bool has_thread, is_closing;
    unsigned callers_off;            /* While there are any, what is queued is dropped. */
    cv_segment_column *first, *last; /* Each with a reference to its segment. */
    const cv_segment_column *under_way;
};

typedef struct warming {
    cv_budget *budget;
    cv_segment_column *column;
    bool with_index;
    cv_arena *scratch;
} warming;

static cv_status warm(void *context, cv_error *err) {
    warming *job = context;
    cv_segment *segment = job->column->segment;
    size_t column = (size_t)(job->column - segment->columns);
    job->scratch = cv_arena_new(NULL);
    CV_TRY(cv_segment_pin(segment, column, job->scratch, err));
    return job->with_index ? cv_inverted_make(segment, column, job->budget, job->scratch, err)
                           : CV_OK;
}

/* False once the warmer closes and the queue is empty. */
static bool take_next(cv_warmer *warmer, warming *job, bool *is_wanted) {
    pthread_mutex_lock(&warmer->lock);
    warmer->under_way = NULL;
    if (!warmer->first)
        pthread_cond_broadcast(&warmer->idle);
    while (!warmer->first && !warmer->is_closing)
        pthread_cond_wait(&warmer->changed, &warmer->lock);
    cv_segment_column *column = warmer->first;
    if (column) {
        *job = (warming){warmer->budget, column, column->wish.with_index, NULL};
        *is_wanted =
            !warmer->is_closing && !warmer->callers_off && column->segment->shared.references > 1;
        warmer->first = column->wish.next;
        warmer->under_way = column;
        column->wish = (cv_column_wish){0};
    }
    pthread_mutex_unlock(&warmer->lock);
    return column != NULL;
}

static void *warm_in_background(void *warmer) {
    warming job;
    for (bool is_wanted; take_next(warmer, &job, &is_wanted);) {
        cv_error ignored;
        if (is_wanted)
            cv_guard(warm, &job, &ignored);
        cv_arena_free(job.scratch);
        cv_shared_release(job.column->segment);
    }
    return NULL;
}

void cv_warmer_ask(cv_warmer *warmer, cv_segment *segment, size_t column, bool with_index) {
    cv_segment_column *own = &segment->columns[column];
    pthread_mutex_lock(&warmer->lock);
    if (!warmer->has_thread)
        warmer->has_thread = cv_thread_start(&warmer->thread, warm_in_background, warmer);
    if (warmer->has_thread && !own->wish.is_queued) {
        cv_shared_retain(segment);
        *(warmer->first ? &warmer->last->wish.next : &warmer->first) = own;
        warmer->last = own;
        own->wish.is_queued = true;
        pthread_cond_signal(&warmer->changed);
    }
    own->wish.with_index |= with_index;
    pthread_mutex_unlock(&warmer->lock);
}

bool cv_warmer_lags(cv_warmer *warmer, const cv_segment *segment, size_t column) {
    const cv_segment_column *own = &segment->columns[column];
    if (!warmer || warmer->budget->limit_bytes)
        return false;
    pthread_mutex_lock(&warmer->lock);
    bool lags = own->wish.is_queued && own != warmer->under_way;
    pthread_mutex_unlock(&warmer->lock);
    return lags;
}

void cv_warmer_call_off(cv_warmer *warmer) {
    pthread_mutex_lock(&warmer->lock);
    warmer->callers_off++;
    while (warmer->first || warmer->under_way)
        pthread_cond_wait(&warmer->idle, &warmer->lock);
    warmer->callers_off--;
    pthread_mutex_unlock(&warmer->lock);
}

static void stop(void *handle) {
    cv_warmer *warmer = handle;
    pthread_mutex_lock(&warmer->lock);
    warmer->is_closing = true;
    pthread_cond_signal(&warmer->changed);
    pthread_mutex_unlock(&warmer->lock);
    if (warmer->has_thread)
        pthread_join(warmer->thread, NULL);
    pthread_cond_destroy(&warmer->changed);
    pthread_cond_destroy(&warmer->idle);
    pthread_mutex_destroy(&warmer->lock);
}

cv_warmer *cv_warmer_new(cv_arena *arena, cv_budget *budget) {
    cv_warmer *warmer = CV_NEW(arena, cv_warmer);
    warmer->budget = budget;
    pthread_mutex_init(&warmer->lock, NULL);
    pthread_cond_init(&warmer->changed, NULL);
    pthread_cond_init(&warmer->idle, NULL);
    cv_arena_defer(arena, stop, warmer);
    return warmer;
}
