#include "tests/bench/latency/counting.h"

#include <stdlib.h>

#include "daemon/worker/requests/request.h"
#include "daemon/worker/worker.h"

#define REPEATS 1000000

/* In place of the real one, whose file would bring in the whole worker. */
struct worker worker;

static void do_nothing(void)
{
}

double counting_us(gemmd_problem problem, bool reads_clock)
{
    static struct counters counters;
    static struct usage usage;
    static struct request request;
    struct problem_lookup lookup = {0};
    struct reason why;
    struct call call;

    worker.counters = &counters;
    problems_init(NULL, &counters, do_nothing);
    if (problem_check(&problem, &why) != GEMMD_OK)
        abort();
    call_for_ranking(&problem, &call);

    int64_t start_ns = monotonic_ns();
    for (int i = 0; i < REPEATS; i++) {
        count_up(&counters.queue_depth, 1);
        request.arrived_ns = reads_clock ? monotonic_ns() : start_ns;
        request.flops = call_flops(&call);
        problems_find(&call, &lookup);
        request.problem = lookup.ref;
        usage_count_request(&request, &usage, request.arrived_ns + i);
        count_down(&counters.queue_depth, 1);
    }
    return (double)(monotonic_ns() - start_ns) / NS_PER_US / REPEATS;
}
