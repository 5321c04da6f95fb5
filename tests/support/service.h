/* What the tests of a running daemon share. Each program has its own daemon, on the device that
 * $GEMMD_TEST_DEVICE names, and each test its own connection. */
#ifndef TESTS_SERVICE_H
#define TESTS_SERVICE_H

#include "client-lib/gemmctl/bench/placement.h"
#include "tests/support/daemon.h"
#include "tests/support/test.h"

extern struct daemon service;
extern gemmd_conn conn;

#define SERVICE_TEST(name) \
    cmocka_unit_test_setup_teardown(name, connect_for_test, disconnect_after_test)
int connect_for_test(void **state);

/* Fails the test if the daemon does not then free all that it made. */
int disconnect_after_test(void **state);

/* Also fails if the worker crashed, or if the daemon does not stop cleanly. */
#define RUN_SERVICE_TESTS(tests, config) \
    (start_service(config), finish_service(cmocka_run_group_tests(tests, NULL, NULL)))
void start_service(const char *config);
int finish_service(int failures);

#define assert_ok(call) assert_status(call, GEMMD_OK, "")

/* The call must return this status, with a sentence that contains `part`. */
#define assert_status(call, status, part) check_status(call, status, part, __FILE__, __LINE__)
void check_status(gemmd_status got, gemmd_status wanted, const char *part, const char *file,
                  int line);

gemmd_problem matmul_of(gemmd_type type, uint64_t m, uint64_t n, uint64_t k);
gemmd_problem rows_of(gemmd_op op, gemmd_type type, uint64_t m, uint64_t n);

/* Makes a product with scales a batch of 2 x 2. Each input varies along one axis of the batch, and
 * its scales along the other. */
void batch_across_scales(gemmd_problem *problem);

/* The solution that ranks first for a plan with no options. */
const char *first_choice(gemmd_problem problem);

bool device_is_hopper(void);

/* Skips the test on any other device. */
void require_hopper(void);

uint64_t below(uint64_t *random, uint64_t limit);

/* With alpha 1, and a new seed each time. */
struct recipe recipe_of(gemmd_problem problem, enum fill fill);

/* Runs it with every solution that the device has for it, and judges each result. Returns how
 * many ran. */
unsigned check_sample(struct sample *sample, gemmd_buffer_kind kind);
unsigned check_recipe(struct recipe recipe);

/* The same with only the solutions whose names start so, on so many compute units (0: all). */
unsigned check_placed(struct sample *sample, const struct placement *placement, const char *prefix,
                      uint64_t compute_units);

/* Publishes an operand as "weights". The copy takes the place of its own buffer. */
void publish_placed(struct placement *placement, gemmd_role role);

/* For a sample whose outputs have been fetched. */
void judge_or_fail(struct sample *sample, const char *solution);

struct sample make_sample(struct recipe recipe);

gemmd_buffer make_buffer(gemmd_conn on, gemmd_buffer_kind kind, uint64_t bytes);

/* A request whose effect counts its runs: it adds 1 to a float in a host buffer. */
struct tally {
    gemmd_plan plan;
    gemmd_buffer buffer;
    gemmd_arg args[4];
    const float *value;
};

struct tally make_tally(gemmd_conn on);
gemmd_ticket submit_tally(gemmd_queue queue, const struct tally *tally);

/* For the tests of kernels that differ between chips. It calls `run` once on a GPU or if
 * HIPSIM_ARCH is set, and otherwise once for each simulated chip. Returns the program's exit
 * status. */
int run_on_each_chip(int (*run)(void));

/* A failed assertion in the child ends it, instead of running on through the parent's tests. */
pid_t fork_child(void);

/* Until each thread of a process has been seen asleep. */
void await_sleep(pid_t pid);

/* Stops every thread of a process, so that requests stay pending until SIGCONT. */
void freeze(pid_t pid);

#endif
