/* What the tests of tuning and monitoring share. Each test has a daemon of its own in `service`,
 * whose log it keeps. */
#ifndef TESTS_TUNED_SERVICE_H
#define TESTS_TUNED_SERVICE_H

#include "tests/support/admin_calls.h"
#include "tests/support/service.h"

#define OWN_SERVICE_TEST(name) cmocka_unit_test_teardown(name, finish_own_service)
void start_own_service(const char *config);
int finish_own_service(void **state);

/* Exits as a skipped test if the device under test is not there. */
void require_device(void);

/* Skips the test unless it is on the simulator, which alone can be made to misbehave. */
void require_simulator(void);

/* Makes or removes one of the simulator's control files, such as "slow_" and a kernel's name. */
void set_trouble(const char *trouble, const char *kernel, bool is_on);

gemmd_problem problem_of_text(const char *text);

/* With each optional operand whose type the text names. */
struct recipe recipe_of_text(const char *text, enum fill fill);

struct ranked {
    char basis[16];
    size_t count;
    struct name names[4], flaws[4]; /* the first few */
    double measured_ns[4];
};

/* As a new connection sees it. */
struct ranked ranking_of(const char *problem, gemmd_plan_options options);

/* Runs the problem once, as a new connection's first call, and says which solution did. */
struct name solution_that_runs(const char *problem, gemmd_plan_options options);

#define FREELY ((gemmd_plan_options){0})

/* A result for the default device, whose timings have the given solutions, each slower than the
 * last. The caller may change it before put_results(). */
struct made_up {
    Gemmd__Tuning tuning;
    Gemmd__Timing timings[4], *list[4];
    struct name architecture, chip, problem;
};

void make_up(struct made_up *result, const char *problem, const char *first, const char *second);
gemmd_status put_results(struct made_up *results, size_t count, Gemmd__TuningChanged *changed);

#endif
