#include "cluster/coordinator.h"

#include "base/clock.h"
#include "base/thread.h"
#include "cluster/followers.h"

#include <inttypes.h>
#include <unistd.h>

enum {
    LEASE_S = 4,
    TRUSTED_MS_PER_S = 900, /* Of a lease, as etcd's clock may run fast. */
    RENEWAL_MS = 500,
    TICK_MS = 50,
    SWEEP_MS = 3000, /* Also the time that the other nodes get to find a new coordinator. */
};

struct cv_coordinator {
    cv_cluster *cluster;
    cv_followers *followers;

    /* For whoever has the store's lock. */
    cv_ledger ledger;
    cv_decision decision;
    cv_arena *scratch;

    pthread_mutex_t lock;
    cv_log_position unshown; /* A commit that is decided. Under the lock. */

    cv_etcd *lease_etcd; /* For the thread that renews the lease. */
    const char *lease_key;
    pthread_t renewer, sweeper;
    int64_t lease;
    atomic_int_least64_t lease_end_ns;
    atomic_bool is_over;
};

cv_status cv_coordinator_new(cv_arena *arena, cv_cluster *cluster, cv_coordinator **out,
                             cv_error *err) {
    cv_coordinator *self = *out = CV_NEW(arena, cv_coordinator);
    *self = (cv_coordinator){cluster,
                             cv_followers_new(arena, cluster),
                             cluster->ledger,
                             .scratch = cv_arena_new_part(arena, NULL),
                             .lease_key = cv_ledger_coordinator_key(&cluster->ledger, arena),
                             .lock = PTHREAD_MUTEX_INITIALIZER};
    CV_TRY(cv_etcd_open(arena, &cluster->options.etcd, &self->ledger.etcd, err));
    return cv_etcd_open(arena, &cluster->options.etcd, &self->lease_etcd, err);
}

/* Commits */

typedef struct proposal {
    cv_coordinator *coordinator;
    cv_ledger_change change;
    bool is_decided;
} proposal;

/* An earlier try, whose answer was lost, may be why this one finds another position. */
static cv_status propose(void *context, cv_error *err) {
    proposal *job = context;
    cv_coordinator *self = job->coordinator;
    cv_arena_reset(self->scratch);
    CV_TRY(cv_ledger_decide(&self->ledger, &job->change, self->scratch, &job->is_decided, err));
    if (job->is_decided)
        return CV_OK;
    cv_ledger_content now;
    CV_TRY(cv_ledger_read(&self->ledger, self->scratch, &now, err));
    job->is_decided = now.decision.epoch == job->change.after.epoch &&
                      !cv_position_precedes(now.decision.position, job->change.after.position);
    return CV_OK;
}

static cv_status fail_undecided(cv_error *err) {
    cv_error_set(err, CV_E_GENERAL, CV_NOWHERE, "etcd has not confirmed the commit");
    cv_error_doubt(err);
    return CV_E_GENERAL;
}

static cv_status decide(void *context, cv_log_position position, cv_error *err) {
    cv_coordinator *self = context;
    bool is_savepoint = position.log != self->decision.position.log;
    if (!is_savepoint)
        cv_followers_announce(self->followers);
    proposal job = {
        self, .change = {.before = self->decision, .after = {self->decision.epoch, position}}};
    int64_t due_ns = cv_ms_from(cv_clock_since_boot_ns(), CV_PATIENCE_MS);
    while (cv_guard(propose, &job, err) != CV_OK && !self->is_over &&
           cv_clock_since_boot_ns() < due_ns)
        usleep(TICK_MS * 1000);
    if (!job.is_decided) {
        self->is_over = true;
        return fail_undecided(err);
    }
    self->decision.position = position;
    /* A savepoint waits behind a commit that is still to be shown. */
    pthread_mutex_lock(&self->lock);
    if (is_savepoint && !self->unshown.log)
        cv_followers_settle(self->followers, position);
    else
        self->unshown = position;
    pthread_mutex_unlock(&self->lock);
    return CV_OK;
}

/* No other node may show a commit before this one does. */
void cv_coordinator_note_shown(cv_coordinator *self) {
    pthread_mutex_lock(&self->lock);
    if (self->unshown.log)
        cv_followers_settle(self->followers, self->unshown);
    self->unshown = (cv_log_position){0};
    pthread_mutex_unlock(&self->lock);
}

void cv_coordinator_note_configuration(cv_coordinator *self, bool reconfigure) {
    cv_followers_tell_configuration(self->followers, reconfigure);
}

/* The lease in etcd */

static cv_status renew(void *context, cv_error *err) {
    cv_coordinator *self = context;
    int64_t start_ns = cv_clock_since_boot_ns(), granted_s;
    CV_TRY(cv_etcd_renew(self->lease_etcd, self->lease, self->lease_key, &granted_s, err));
    if (granted_s)
        self->lease_end_ns = cv_ms_from(start_ns, granted_s * TRUSTED_MS_PER_S);
    else
        self->is_over = true;
    return CV_OK;
}

static void *keep_lease(void *handle) {
    cv_coordinator *self = handle;
    bool was_failing = false;
    for (int64_t due_ns = 0; !self->is_over; usleep(TICK_MS * 1000)) {
        if (cv_clock_since_boot_ns() < due_ns)
            continue;
        cv_error err;
        bool is_failing = cv_guard(renew, self, &err) != CV_OK;
        if (is_failing && !was_failing)
            cv_cluster_log(self->cluster, true, "%s", err.message);
        was_failing = is_failing;
        due_ns = is_failing ? 0 : cv_ms_from(cv_clock_since_boot_ns(), RENEWAL_MS);
    }
    return NULL;
}

static void stop_renewing(void *handle) {
    cv_coordinator *self = handle;
    self->is_over = true;
    pthread_join(self->renewer, NULL);
}

static cv_status revoke_lease(void *context, cv_error *err) {
    cv_coordinator *self = context;
    return cv_etcd_revoke(self->lease_etcd, self->lease, err);
}

/* If that fails the lease runs out. */
static void give_up_lease(void *self) {
    cv_error ignored;
    cv_guard(revoke_lease, self, &ignored);
}

/* The term */

static void end_term(void *handle) {
    cv_coordinator *self = handle;
    cv_cluster *cluster = self->cluster;
    self->is_over = true;
    cv_outlook_set_lease(cluster->outlook, cv_clock_since_boot_ns());
    cv_store_resign(cluster->database->store);
    cluster->database->is_follower = true;
    cluster->nodes.term++;
    cluster->needs_renewal = true;
    cv_followers_end_term(self->followers);
    cv_cluster_log(cluster, !cluster->outlook->is_closing,
                   "this node is no longer the coordinator");
}

static cv_status begin_term(cv_coordinator *self, cv_node_records nodes, cv_arena *arena,
                            cv_error *err) {
    cv_cluster *cluster = self->cluster;
    cv_arena *scratch = cv_arena_new_child(arena);
    cv_outlook_set_lease(cluster->outlook, cv_clock_since_boot_ns());
    cluster->needs_renewal = true;
    CV_TRY(cv_cluster_advance(cluster, self->decision.position, scratch, err));
    CV_TRY(cv_cluster_read_configuration(cluster, true, scratch, err));
    cv_arena_free(scratch);
    pthread_mutex_lock(&self->lock);
    self->unshown = (cv_log_position){0};
    pthread_mutex_unlock(&self->lock);
    cv_arena_defer(arena, end_term, self);
    uint64_t epoch = self->decision.epoch;
    cv_followers_begin_term(self->followers, self->decision, nodes);
    CV_TRY(cv_store_lead(cluster->database->store, epoch, (cv_decider){decide, self}, err));
    CV_TRY(cv_followers_review(self->followers, err));
    cluster->nodes.term++;
    cluster->database->is_follower = false;
    cv_outlook_settle(cluster->outlook, cluster->outlook->announced);
    cv_cluster_log(cluster, false, "this node is the coordinator, in epoch %" PRIu64, epoch);
    return CV_OK;
}

typedef struct sweeping {
    cv_coordinator *coordinator;
    cv_arena *scratch;
} sweeping;

/* Nothing here may wait for the store, whose commit may be waiting for a lease to end. */
static cv_status serve_term(cv_coordinator *self, cv_error *err) {
    cv_cluster *cluster = self->cluster;
    for (; !self->is_over && !cluster->outlook->is_closing; usleep(TICK_MS * 1000)) {
        cv_outlook_set_lease(cluster->outlook, self->lease_end_ns);
        CV_TRY(cv_followers_review(self->followers, err));
        cv_cluster_tidy(cluster);
    }
    return CV_OK;
}

static cv_status sweep(void *context, cv_error *err) {
    sweeping *job = context;
    job->scratch = cv_arena_new(NULL);
    return cv_store_sweep(job->coordinator->cluster->database->store, cv_followers_add_files,
                          job->coordinator->followers, job->scratch, err);
}

/* It also ends the term of a store that has stopped, as another node's disk may be sound. */
static void *keep_tidy(void *handle) {
    cv_coordinator *self = handle;
    int64_t due_ns = cv_ms_from(cv_clock_since_boot_ns(), SWEEP_MS);
    for (cv_error err; !self->is_over; usleep(TICK_MS * 1000)) {
        if (cv_clock_since_boot_ns() < due_ns)
            continue;
        sweeping job = {self, NULL};
        if (cv_store_check(self->cluster->database->store, &err) != CV_OK) {
            cv_cluster_log(self->cluster, true, "%s. %s", err.message, err.detail);
            self->is_over = true;
        } else if (cv_clock_since_boot_ns() < self->lease_end_ns) {
            cv_guard(sweep, &job, &err); /* What it misses is there for the next. */
        }
        cv_arena_free(job.scratch);
        due_ns = cv_ms_from(cv_clock_since_boot_ns(), SWEEP_MS);
    }
    return NULL;
}

static void stop_tidying(void *handle) {
    cv_coordinator *self = handle;
    self->is_over = true;
    pthread_join(self->sweeper, NULL);
}

static cv_status start(cv_coordinator *self, pthread_t *thread, void *(*body)(void *),
                       void (*stop)(void *), cv_arena *arena, cv_error *err) {
    if (!cv_thread_start(thread, body, self))
        return cv_fail(err, CV_E_GENERAL, CV_NOWHERE, "cannot start a thread");
    cv_arena_defer(arena, stop, self);
    return CV_OK;
}

cv_status cv_coordinator_lead(cv_coordinator *self, const cv_ledger_content *content,
                              cv_arena *arena, cv_error *err) {
    cv_cluster *cluster = self->cluster;
    int64_t start_ns = cv_clock_since_boot_ns(), granted_s;
    CV_TRY(cv_etcd_grant(self->lease_etcd, LEASE_S, &self->lease, &granted_s, err));
    cv_arena_defer(arena, give_up_lease, self);
    cv_ledger_change election = {content->decision, content->decision, cluster->self.name,
                                 self->lease};
    election.after.epoch++;
    bool has_won;
    CV_TRY(cv_ledger_decide(&cluster->ledger, &election, arena, &has_won, err));
    if (!has_won)
        return CV_OK;
    self->decision = election.after;
    self->lease_end_ns = cv_ms_from(start_ns, granted_s * TRUSTED_MS_PER_S);
    self->is_over = false;
    CV_TRY(start(self, &self->renewer, keep_lease, stop_renewing, arena, err));
    CV_TRY(begin_term(self, content->nodes, arena, err));
    CV_TRY(start(self, &self->sweeper, keep_tidy, stop_tidying, arena, err));
    return serve_term(self, err);
}
