#include "daemon/device/step_sink.h"
#include "daemon/worker/client/state.h"
#include "tests/fuzz/fuzz.h"

#define MAX_ELEMENTS 20000

void become_cpu_worker(void)
{
    static struct counters counters;
    struct reason why;

    if (worker.device)
        return;
    worker.counters = &counters;
    REQUIRE(cpu_open(1, &worker.device, &why) == GEMMD_OK);
    REQUIRE(catalogue_init(&worker.catalogue, worker.device, &why) == GEMMD_OK);
}

bool is_brief(const struct call *call)
{
    double elements = 0;

    for (; call; call = call->next) {
        FOR_EACH_ROLE_IN(role, call->roles) {
            const struct operand *o = &call->operands[role];

            elements +=
                (double)o->rows * (double)o->cols * (double)o->batch * (double)o->outer_batch;
        }
    }
    return elements <= MAX_ELEMENTS;
}

void run_on_cpu(const struct call *call)
{
    static struct step_sink sink;
    struct choice ranking[MAX_SOLUTIONS];
    unsigned count = catalogue_rank(&worker.catalogue, call, ranking);

    REQUIRE(count > 0);
    for (unsigned i = 0; i < count; i++) {
        const struct solution *solution = worker.catalogue.solutions[ranking[i].index];

        step_sink_begin(&sink, worker.device, 0);
        solution->lower(solution, call, &worker.catalogue.target, &sink.steps);
        steps_drain(&sink.steps);
        REQUIRE(sink.status == GEMMD_OK);
    }
}
