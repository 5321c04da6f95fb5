#include "daemon/tuning/trial.h"

#include <math.h>
#include <string.h>

#include "daemon/base/log.h"
#include "daemon/device/step_sink.h"
#include "daemon/tuning/contention.h"
#include "kernels/ops/inspection.h"

/* Of the largest result: about a hundredth of a typical one. That is more than any order of summing
 * changes, and less than a missing step of k does. */
#define TOLERATED_FRACTION 0x1p-9

/* Some solutions round integer weights to the tokens' type, and others do not. */
#define TOLERATED_WITH_ROUNDED_WEIGHTS 0x1p-6

/* A generous time for the host to launch one call's kernels. */
#define LAUNCH_NS 14000.0

struct pinned {
    char delay_target[DELAY_COPY_BYTES];
    uint64_t answer;
};

static struct step_sink sink;

static struct device *device_of(const struct trials *trials)
{
    return trials->scratch.device;
}

static gemmd_status await_idle_period(struct trials *trials, uint64_t *idle_period,
                                      struct reason *why)
{
    int64_t start_ns = monotonic_ns();
    gemmd_status status = contention_await(trials->wait_limits, idle_period, why);

    trials->waited_ns += monotonic_ns() - start_ns;
    return status;
}

static void start_clock(void)
{
    steps_drain(&sink.steps);
    if (sink.status == GEMMD_OK)
        sink.status = sink.device->ops->start_clock(sink.device, &sink.why);
}

/* Waits for the stream slot. A fault ends the process, with the solution still named as on trial.
 */
static gemmd_status stop_clock(struct trials *trials, double *ns, struct reason *why)
{
    struct device *device = device_of(trials);

    steps_drain(&sink.steps);

    gemmd_status status = device->ops->stop_clock(device, ns, why);
    if (sink.status != GEMMD_OK)
        status = REFUSE(why, sink.status, "%s", sink.why.text);
    if (status != GEMMD_OK)
        device_exit_if_faulted(device, TRIAL_SLOT);
    trials->counters->solution_on_trial = 0;
    return status;
}

static void add_call(struct trials *trials, unsigned index, const struct call *call)
{
    const struct solution *solution = trials->catalogue->solutions[index];

    trials->counters->solution_on_trial = index + 1;
    solution->lower(solution, call, &sink.device->targets[TRIAL_SLOT], &sink.steps);
    steps_drain(&sink.steps);
}

/* Holds the stream slot up while the host gets ahead of it, so that short kernels then run back to
 * back. A copy across the bus does that without taking a compute unit from anyone. */
static void add_delay(const struct trials *trials, uint64_t bytes)
{
    for (uint64_t done = 0; done < bytes; done += DELAY_COPY_BYTES) {
        struct copy_args copy = {trials->pinned_address, trials->scratch.delay_source,
                                 min_u64(bytes - done, DELAY_COPY_BYTES)};

        steps_add(&sink.steps, STEP_COPY, &copy, sizeof copy);
    }
}

static gemmd_status measure_delay(struct trials *trials, struct reason *why)
{
    double ns;

    for (int attempt = 0; attempt < 3; attempt++) {
        step_sink_begin(&sink, device_of(trials), TRIAL_SLOT);
        start_clock();
        add_delay(trials, DELAY_COPY_BYTES);
        TRY(stop_clock(trials, &ns, why));
        trials->delay_bytes_per_ns =
            fmax(trials->delay_bytes_per_ns, DELAY_COPY_BYTES / fmax(ns, 5000));
    }
    return GEMMD_OK;
}

gemmd_status trials_open(struct trials *trials, struct reason *why)
{
    static _Alignas(MAX_PAGE_BYTES) union {
        struct pinned pinned;
        char whole_pages[DELAY_COPY_BYTES + MAX_PAGE_BYTES];
    } memory;
    struct device *device = device_of(trials);

    /* An early reading shows that the figure can fall, before another program keeps it high. */
    if (device->ops->utilisation)
        device->ops->utilisation(device);
    trials->pinned = &memory.pinned;
    return device->ops->pin(device, &memory, sizeof memory, &trials->pinned_address, why);
}

gemmd_status trials_begin(struct trials *trials, const struct problem_key *key, uint64_t max_bytes,
                          struct reason *why)
{
    uint64_t idle_period;

    contention_begin(device_of(trials));
    TRY(await_idle_period(trials, &idle_period, why));
    key_to_text(key, &trials->counters->problem_on_trial);

    gemmd_status status = scratch_prepare(&trials->scratch, key, max_bytes, why);
    trials->counters->tuning_bytes = trials->scratch.memory.bytes;
    if (status != GEMMD_OK || device_of(trials)->memory_is_host || trials->delay_bytes_per_ns > 0)
        return status;
    return measure_delay(trials, why);
}

gemmd_status trials_end(struct trials *trials, struct reason *why)
{
    int64_t start_ns = monotonic_ns();
    gemmd_status status = contention_end(trials->wait_limits, why);

    trials->waited_ns += monotonic_ns() - start_ns;
    return status;
}

/* On the first set, whose outputs are cleared so that none is left from another solution. */
static gemmd_status run_once(struct trials *trials, unsigned solution, struct call *call,
                             struct reason *why)
{
    struct device *device = device_of(trials);
    uint64_t idle_period;
    double ns;

    TRY(scratch_call(&trials->scratch, 0, call, why));
    TRY(await_idle_period(trials, &idle_period, why));
    FOR_EACH_ROLE_IN(role, call->output_roles) {
        if (call->operands[role].extent_bytes)
            TRY(device->ops->zero(device, call->operands[role].tensor.address,
                                  call->operands[role].extent_bytes, why));
    }
    TRY(await_idle_period(trials, &idle_period, why));
    step_sink_begin(&sink, device, TRIAL_SLOT);
    start_clock();
    add_call(trials, solution, call);
    return stop_clock(trials, &ns, why);
}

static gemmd_status ask(struct trials *trials, struct inspect_args args, uint64_t *answer,
                        struct reason *why)
{
    uint64_t idle_period;
    double ns;

    TRY(await_idle_period(trials, &idle_period, why));
    args.scores = trials->pinned_address + offsetof(struct pinned, answer);
    step_sink_begin(&sink, device_of(trials), TRIAL_SLOT);
    start_clock();
    device_inspect(sink.device, TRIAL_SLOT, &args, &sink.steps);
    TRY(stop_clock(trials, &ns, why));
    *answer = trials->pinned->answer;
    return GEMMD_OK;
}

/* Two right results may round to neighbouring values of their type. */
static void allow_for_rounding(struct inspect_args *args)
{
    gemmd_type type = args->tensor.type;
    uint32_t bits = type_bits(type);

    if (is_integer_type(type)) {
        args->absolute_tolerance += 1;
    } else if (bits <= 8) {
        args->relative_tolerance = bits == 4 ? 0.5 : 0.25;
        args->absolute_tolerance += bits < 8 ? 0.5 : 0x1p-9;
    } else if (bits == 16) {
        args->relative_tolerance = 0x1p-7;
    }
}

gemmd_status trial_set_reference(struct trials *trials, unsigned solution, bool *is_finite,
                                 struct reason *why)
{
    struct device *device = device_of(trials);
    struct call call;
    uint64_t bits;
    double largest;

    TRY(run_once(trials, solution, &call, why));
    *is_finite = true;

    double fraction =
        integer_weights_of(&call.problem) ? TOLERATED_WITH_ROUNDED_WEIGHTS : TOLERATED_FRACTION;
    FOR_EACH_ROLE_IN(role, call.output_roles) {
        const struct operand *output = &call.operands[role];

        TRY(ask(trials, inspection_of(output, FIND_LARGEST_MAGNITUDE, 0), &bits, why));
        memcpy(&largest, &bits, sizeof largest);
        *is_finite &= isfinite(largest) != 0;
        trials->tolerances[role] = largest * fraction;
        if (output->extent_bytes)
            TRY(device->ops->copy(device, trials->scratch.expected[role], output->tensor.address,
                                  output->extent_bytes, why));
    }
    return GEMMD_OK;
}

gemmd_status trial_check(struct trials *trials, unsigned solution, bool *agrees, struct reason *why)
{
    struct call call;
    uint64_t difference = 0;

    TRY(run_once(trials, solution, &call, why));
    FOR_EACH_ROLE_IN(role, call.output_roles) {
        struct inspect_args args = inspection_of(&call.operands[role], FIND_DIFFERENCE, 0);

        args.expected = trials->scratch.expected[role];
        args.absolute_tolerance = trials->tolerances[role];
        allow_for_rounding(&args);
        if (!difference)
            TRY(ask(trials, args, &difference, why));
    }
    *agrees = !difference;
    return GEMMD_OK;
}

/* It stops launching as soon as a client has work. */
static gemmd_status run_burst(struct trials *trials, unsigned solution, unsigned calls,
                              uint64_t idle_period, double *ns, struct reason *why)
{
    struct call call;

    step_sink_begin(&sink, device_of(trials), TRIAL_SLOT);
    add_delay(trials, (uint64_t)((calls + 1) * LAUNCH_NS * trials->delay_bytes_per_ns));
    start_clock();
    for (unsigned i = 0; i < calls && sink.status == GEMMD_OK && idle_period_lasts(idle_period);
         i++) {
        sink.status = scratch_call(&trials->scratch, ++trials->next_set, &call, &sink.why);
        if (sink.status == GEMMD_OK)
            add_call(trials, solution, &call);
    }
    return stop_clock(trials, ns, why);
}

gemmd_status trial_time(struct trials *trials, unsigned solution, unsigned calls, double *ns,
                        struct reason *why)
{
    int64_t deadline_ns = monotonic_ns() + trials->wait_limits.max_waited_ns;
    uint64_t idle_period;
    bool was_alone;

    do {
        TRY(await_idle_period(trials, &idle_period, why));
        TRY(run_burst(trials, solution, calls, idle_period, ns, why));
        TRY(contention_check(&was_alone, why));
        *ns = fmax(*ns / calls, 1);
        if (was_alone && idle_period_lasts(idle_period))
            return GEMMD_OK;
    } while (monotonic_ns() < deadline_ns);
    if (!was_alone)
        return contention_refuse(why);
    return REFUSE(why, GEMMD_PENDING,
                  "clients' requests come too often to time a call between them");
}
