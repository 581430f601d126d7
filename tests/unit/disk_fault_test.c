/* Fails each call of the disk in turn, or tears it and cuts the power, or fills the disk there. */
#include "tests/unit/crash_workload.h"
#include "tests/unit/simulated_disk.h"

#define DATABASE "/simulated/db"

enum {
    SHORT_RUNS = 10,
    RESTART_EVERY_STEPS = 9,
    SEED = 20270102,
};

typedef struct run {
    workload *w;
    session s;
    bool has_limit;
    size_t taken;
    const char *backup; /* One that was acknowledged. */
    size_t backup_taken;
} run;

static void check_unharmed(run *r, session *s, size_t *taken, bool has_begun_next) {
    sim_set(&sim.is_counting, false);
    *taken = check_state(r->w, s, *taken, has_begun_next);
    sim_set(&sim.is_counting, true);
}

static void cut_power(run *r) {
    sim_set(&sim.is_dead, true);
    session_close(&r->s);
    sim_restart();
}

/* Opening may meet the fault too, but only once. */
static void reopen(run *r, bool has_begun_next) {
    session_close(&r->s);
    for (int attempt = 0; !session_open(&r->s, DATABASE, r->has_limit) || sim.is_dead; attempt++) {
        if (attempt)
            fail_msg("%s", r->s.error.message);
        sim_set(&sim.is_full, false);
        if (sim.is_dead)
            cut_power(r);
    }
    check_unharmed(r, &r->s, &r->taken, has_begun_next);
}

static bool says_doubt(const session *s) {
    return strstr(s->error.detail, "may or may not have been committed");
}

static void take_step(run *r) {
    const char *step = r->w->steps.items[r->taken];
    if (session_run(&r->s, step)) {
        r->taken++;
    } else if (sim.is_dead) {
        cut_power(r);
        reopen(r, true);
    } else {
        if (!strstr(r->s.error.message, DATABASE) && !strstr(r->s.error.detail, DATABASE))
            fail_msg("%s: %s", step, r->s.error.message);
        bool is_in_doubt = says_doubt(&r->s);
        check_unharmed(r, &r->s, &r->taken, false);
        sim_set(&sim.is_full, false);
        if (session_run(&r->s, step))
            r->taken++;
        else if (sim.fault == SIM_FAILS_ONCE && strstr(r->s.error.message, "takes no more changes"))
            reopen(r, is_in_doubt);
        else
            fail_msg("%s: %s", step, r->s.error.message);
    }
}

static void run_workload(workload *w, sim_fault fault, size_t faulty_call) {
    sim_reset(fault, faulty_call, SEED + (unsigned)faulty_call);
    run r = {w, .has_limit = faulty_call % 2};
    reopen(&r, false);
    for (size_t turn = 1; r.taken < w->steps.count; turn++) {
        take_step(&r);
        if (turn % RESTART_EVERY_STEPS)
            continue;
        if (session_run(&r.s, "BACKUP TO '/simulated/backup'")) {
            r.backup = "/simulated/backup";
            r.backup_taken = r.taken;
        }
        cut_power(&r);
        reopen(&r, false);
    }
    cut_power(&r);
    reopen(&r, false);
    sim_set(&sim.is_counting, false);
    session_close(&r.s);
    sim_restart();
    if (r.backup) {
        assert_true(session_open(&r.s, r.backup, false));
        check_state(w, &r.s, r.backup_taken, false);
        session_close(&r.s);
    }
}

static void try_calls(sim_fault fault) {
    workload w = workload_new(1, SEED);
    run_workload(&w, fault, 0);
    size_t calls = sim.calls, step = runs_in_full() ? 1 : (calls / SHORT_RUNS) | 1, runs = 0;
    for (size_t call = 1 + fault % step; call <= calls; call += step, runs++)
        run_workload(&w, fault, call);
    print_message("%zu of %zu calls\n", runs, calls);
    workload_free(&w);
    cv_arena_free(sim.arena);
    sim.arena = NULL;
}

static void a_failed_call_loses_nothing(void **state) {
    (void)state;
    try_calls(SIM_FAILS_ONCE);
}

static void a_full_disk_leaves_the_database_usable(void **state) {
    (void)state;
    try_calls(SIM_FILLS_UP);
}

static void a_power_cut_loses_nothing(void **state) {
    (void)state;
    try_calls(SIM_LOSES_POWER);
}

static void a_commit_in_doubt_is_not_called_rolled_back(void **state) {
    (void)state;
    size_t doubts = 0;
    for (size_t call = 1;; call++) {
        session s = {0};
        sim_reset(SIM_FAILS_ONCE, 0, SEED);
        assert_true(session_open(&s, DATABASE, false));
        assert_true(session_run(&s, "CREATE TABLE T (N INT); SET TRANSACTION AUTOCOMMIT OFF; "
                                    "INSERT INTO T VALUES (1)"));
        pthread_mutex_lock(&sim.lock);
        sim.faulty_call = sim.calls + call;
        pthread_mutex_unlock(&sim.lock);
        bool is_committed = session_run(&s, "COMMIT");
        if (!is_committed) {
            bool says_undone = strstr(s.error.detail, "has been rolled back");
            assert_true(says_doubt(&s) != says_undone);
            doubts += says_doubt(&s);
        }
        session_close(&s);
        if (is_committed)
            break;
    }
    assert_int_equal(doubts, 1); /* The sync of the log. */
    cv_arena_free(sim.arena);
    sim.arena = NULL;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_call_loses_nothing),
        cmocka_unit_test(a_full_disk_leaves_the_database_usable),
        cmocka_unit_test(a_power_cut_loses_nothing),
        cmocka_unit_test(a_commit_in_doubt_is_not_called_rolled_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
