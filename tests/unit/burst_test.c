/* A burst says exactly how much each socket took, whatever has become of the others. */
#include "server/sql/burst.h"

#include "base/arena.h"

#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cmocka.h>

enum {
    SOCKETS = 4,
    MORE_THAN_A_SOCKET_HOLDS = 16 << 20,
};

typedef struct fixture {
    cv_arena *arena;
    cv_burst burst;
    int ours[SOCKETS], theirs[SOCKETS];
} fixture;

static int set_up(void **state) {
    cv_arena *arena = cv_arena_new(NULL);
    fixture *self = *state = CV_NEW(arena, fixture);
    self->arena = arena;
    cv_burst_open(&self->burst);
    for (size_t i = 0; i < SOCKETS; i++) {
        int ends[2];
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) != 0)
            return -1;
        self->ours[i] = ends[0];
        self->theirs[i] = ends[1];
    }
    return 0;
}

static int tear_down(void **state) {
    fixture *self = *state;
    for (size_t i = 0; i < SOCKETS; i++) {
        close(self->ours[i]);
        close(self->theirs[i]);
    }
    cv_burst_close(&self->burst);
    cv_arena_free(self->arena);
    return 0;
}

static void assert_arrived(const fixture *self, size_t socket, const cv_burst_write *write) {
    char *arrived = CV_RAW_ARRAY(self->arena, char, write->size_bytes + 1);
    size_t size = 0;
    for (ssize_t more;
         (more = read(self->theirs[socket], arrived + size, write->size_bytes + 1 - size)) > 0;)
        size += (size_t)more;
    assert_int_equal(size, write->written_bytes);
    assert_memory_equal(arrived, write->bytes, size);
}

static void a_full_or_closed_socket_holds_up_no_other(void **state) {
    fixture *self = *state;
    if (!self->burst.context)
        skip(); /* This kernel has no asynchronous I/O. */
    char *large = CV_RAW_ARRAY(self->arena, char, MORE_THAN_A_SOCKET_HOLDS);
    for (size_t i = 0; i < MORE_THAN_A_SOCKET_HOLDS; i++)
        large[i] = (char)(i % 127);
    shutdown(self->theirs[2], SHUT_RDWR);
    cv_burst_write writes[SOCKETS] = {{self->ours[0], "first", 5, 0},
                                      {self->ours[1], large, MORE_THAN_A_SOCKET_HOLDS, 0},
                                      {self->ours[2], "unheard", 7, 0},
                                      {self->ours[3], "last", 4, 0}};
    cv_burst_send(&self->burst, writes, SOCKETS);
    assert_int_equal(writes[0].written_bytes, 5);
    assert_in_range(writes[1].written_bytes, 1, MORE_THAN_A_SOCKET_HOLDS - 1);
    assert_int_equal(writes[2].written_bytes, 0);
    assert_int_equal(writes[3].written_bytes, 4);
    for (size_t i = 0; i < SOCKETS; i++)
        assert_arrived(self, i, &writes[i]);
}

static void what_is_not_submitted_is_left_to_the_caller(void **state) {
    fixture *self = *state;
    cv_burst_write writes[] = {
        {self->ours[0], "first", 5, 0}, {-1, "nowhere", 7, 0}, {self->ours[2], "last", 4, 0}};
    cv_burst_send(&self->burst, writes, 3);
    assert_int_equal(writes[1].written_bytes, 0);
    assert_arrived(self, 0, &writes[0]);
    assert_arrived(self, 2, &writes[2]);
}

int main(void) {
    signal(SIGPIPE, SIG_IGN);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_full_or_closed_socket_holds_up_no_other, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(what_is_not_submitted_is_left_to_the_caller, set_up,
                                        tear_down)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
