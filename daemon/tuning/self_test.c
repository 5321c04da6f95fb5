#include "daemon/tuning/self_test.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/device/step_sink.h"
#include "daemon/tuning/results.h"
#include "kernels/reference/self_test_problems.h"
#include "kernels/runtime/runtime.h"

#define PROBE_BYTES ALLOCATION_GRAIN
#define OPERAND_ALIGNMENT 256

/* A solution that waits by hand also runs a batch of copies of the problem, which fills the device.
 */
#define COPIES_PER_UNIT 2
#define FULL_RUNS 3

/* Copies of a sample in the device's memory, with the call that runs them all. */
struct placed {
    struct allocation memory;
    uint64_t copies;
    uint64_t addresses[ROLE_LIMIT]; /* of the first copy of each image */
    struct call call;
};

struct self_test {
    struct device *device;
    const struct catalogue *catalogue;
    struct checker checker;
    struct placed one;
    bool was_tried[MAX_SOLUTIONS], has_filled_device[MAX_SOLUTIONS];
};

static bool is_proven(const struct device *device)
{
    return device->memory_is_host || architecture_is_proven(device->info.architecture);
}

/* Every valid call must have a solution, and these are the ones that see to it. */
static bool is_general(const struct catalogue *catalogue, unsigned index)
{
    return !catalogue->solutions[index]->supports;
}

static void switch_off(const struct catalogue *catalogue, unsigned index, const char *cause)
{
    catalogue->switched_off[index] = true;
    log_line(LEVEL_WARNING, "switched off %s: %s", catalogue->solutions[index]->name, cause);
}

static uint64_t spacing_of(const struct image *image)
{
    return round_up(image->bytes, OPERAND_ALIGNMENT);
}

static gemmd_status put_image(const struct self_test *test, const struct placed *placed,
                              gemmd_role role, struct reason *why)
{
    const struct image *image = &test->checker.sample.images[role];
    struct device *device = test->device;
    uint64_t first = placed->addresses[role], spacing = spacing_of(image);

    TRY(device->ops->copy(device, first, (uintptr_t)image->before, image->bytes, why));
    for (uint64_t made = 1; made < placed->copies; made *= 2)
        TRY(device->ops->copy(device, first + made * spacing, first,
                              min_u64(made, placed->copies - made) * spacing, why));
    return GEMMD_OK;
}

static gemmd_status place_sample(const struct self_test *test, struct placed *placed,
                                 struct reason *why)
{
    const struct sample *sample = &test->checker.sample;
    gemmd_problem problem = sample->recipe.problem;
    struct arguments arguments = {0};
    uint64_t used = 0;

    FOR_EACH_ROLE(role) {
        const struct image *image = &sample->images[role];
        uint64_t bytes = (placed->copies - 1) * spacing_of(image) + image->bytes;

        if (!image->before)
            continue;
        placed->addresses[role] = placed->memory.address + used;
        used += placed->copies * spacing_of(image);
        if (used > placed->memory.bytes)
            return REFUSE(why, GEMMD_LIMIT, "a check's operands outgrow their memory");
        TRY(put_image(test, placed, role, why));
        arguments.roles_given |= ROLE_BIT(role);
        arguments.bindings[role] = (struct binding){placed->addresses[role], bytes, image->offset};
        if (placed->copies > 1) {
            problem.batch = placed->copies;
            problem_layout(&problem, role)->batch_stride =
                spacing_of(image) * 8 / type_bits(image->type);
        }
    }
    TRY(problem_check(&problem, why));
    return call_bind(&problem, problem_expected_roles(&problem), &arguments, &placed->call, why);
}

/* No stream slot has work yet, so the first lends its workspace. */
static gemmd_status run_and_fetch(const struct self_test *test, const struct placed *placed,
                                  const struct solution *solution, unsigned char *outputs,
                                  struct reason *why)
{
    static struct step_sink sink;
    struct device *device = test->device;
    gemmd_role role = checker_output(&test->checker);
    const struct image *output = &test->checker.sample.images[role];
    double ns;

    TRY(put_image(test, placed, role, why));
    TRY(device->ops->start_clock(device, why));
    step_sink_begin(&sink, device, TRIAL_SLOT);
    solution->lower(solution, &placed->call, &device->targets[0], &sink.steps);
    steps_drain(&sink.steps);
    TRY(device->ops->stop_clock(device, &ns, why));
    if (sink.status != GEMMD_OK)
        return REFUSE(why, sink.status, "%s", sink.why.text);
    return device->ops->copy(device, (uintptr_t)outputs, placed->addresses[role],
                             (placed->copies - 1) * spacing_of(output) + output->bytes, why);
}

/* Every copy must have the bits that have just passed. */
static gemmd_status check_copies(const struct self_test *test, struct placed *full,
                                 const struct solution *solution, unsigned char *outputs,
                                 struct reason *why)
{
    const struct image *output = &test->checker.sample.images[checker_output(&test->checker)];

    TRY(place_sample(test, full, why));
    for (int run = 0; run < FULL_RUNS; run++) {
        TRY(run_and_fetch(test, full, solution, outputs, why));
        for (uint64_t i = 0; i < full->copies; i++)
            if (memcmp(outputs + i * spacing_of(output), test->checker.passed, output->bytes) != 0)
                return REFUSE(why, GEMMD_DEVICE_ERROR,
                              "it is right alone, but wrong when it fills the device");
    }
    return GEMMD_OK;
}

static gemmd_status check_on_full_device(const struct self_test *test,
                                         const struct solution *solution, struct reason *why)
{
    struct device *device = test->device;
    const struct image *images = test->checker.sample.images;
    struct placed full = {.copies = (uint64_t)COPIES_PER_UNIT * device->info.compute_units};
    uint64_t bytes = 0;

    FOR_EACH_ROLE(role)
        bytes += images[role].before ? full.copies * spacing_of(&images[role]) : 0;
    TRY(device->ops->allocate(device, round_up(bytes, ALLOCATION_GRAIN), &full.memory, why));
    close(full.memory.fd);

    unsigned char *outputs =
        malloc(full.copies * spacing_of(&images[checker_output(&test->checker)]));
    gemmd_status status = outputs ? check_copies(test, &full, solution, outputs, why)
                                  : REFUSE(why, GEMMD_NO_MEMORY, "no memory to check results in");
    free(outputs);
    device->ops->free(device, &full.memory);
    return status;
}

static bool must_fill_device(const struct self_test *test, unsigned index)
{
    const gemmd_problem *problem = &test->one.call.problem;
    enum hand_written_waits waits = test->catalogue->solutions[index]->waits_by_hand;

    if (waits == WAITS_IN_ONE_LOOP)
        return !test->has_filled_device[index] &&
               (type_bits(problem->type) == 16 || (problem->trans_a && !problem->trans_b));
    return waits == WAITS_IN_EACH_LOOP;
}

static bool passes(struct self_test *test, unsigned index, struct reason *fault)
{
    const struct solution *solution = test->catalogue->solutions[index];
    unsigned char *output = test->checker.sample.images[checker_output(&test->checker)].after;

    if (run_and_fetch(test, &test->one, solution, output, fault) != GEMMD_OK ||
        !checker_passes(&test->checker, fault))
        return false;
    if (!must_fill_device(test, index))
        return true;
    test->has_filled_device[index] = true;
    return check_on_full_device(test, solution, fault) == GEMMD_OK;
}

/* It is off while it runs, so that after a fault the next worker goes without it. */
static gemmd_status try_solution(struct self_test *test, unsigned index, struct reason *why)
{
    const struct catalogue *catalogue = test->catalogue;
    const struct solution *solution = catalogue->solutions[index];
    struct reason fault;

    test->was_tried[index] = true;
    catalogue->switched_off[index] = true;
    if (passes(test, index, &fault)) {
        catalogue->switched_off[index] = false;
        return GEMMD_OK;
    }
    if (is_general(catalogue, index))
        return REFUSE(why, GEMMD_NO_DEVICE, "%s fails its check: %s", solution->name, fault.text);
    switch_off(catalogue, index, fault.text);
    return test->device->ops->check(test->device, TRIAL_SLOT, why);
}

static gemmd_status try_problem(struct self_test *test, unsigned problem_number, struct reason *why)
{
    struct choice choice;

    TRY(checker_open(&test->checker, problem_number, test->device->info.architecture, why));

    gemmd_status status = place_sample(test, &test->one, why);
    for (unsigned i = 0; status == GEMMD_OK && i < test->catalogue->count; i++)
        if (catalogue_estimate(test->catalogue, i, &test->one.call, &choice))
            status = try_solution(test, i, why);
    checker_close(&test->checker);
    return status;
}

static gemmd_status switch_off_untried(const struct self_test *test, struct reason *why)
{
    const struct catalogue *catalogue = test->catalogue;

    for (unsigned i = 0; i < catalogue->count; i++) {
        if (test->was_tried[i])
            continue;
        if (is_general(catalogue, i))
            return REFUSE(why, GEMMD_NO_DEVICE, "%s did not survive its check",
                          catalogue->solutions[i]->name);
        switch_off(catalogue, i,
                   catalogue_is_off(catalogue, i) ? "it failed under an earlier worker"
                                                  : "it takes none of the checks' problems");
    }
    return GEMMD_OK;
}

gemmd_status self_test_run(struct device *device, const struct catalogue *catalogue,
                           struct reason *why)
{
    struct self_test test = {device, catalogue, .one.copies = 1};
    gemmd_status status = GEMMD_OK;

    if (is_proven(device))
        return GEMMD_OK;
    TRY(device->ops->allocate(device, PROBE_BYTES, &test.one.memory, why));
    close(test.one.memory.fd);
    for (unsigned problem_number = 0;
         status == GEMMD_OK && problem_number < self_test_problem_count(true); problem_number++)
        status = try_problem(&test, problem_number, why);
    device->ops->free(device, &test.one.memory);
    return status == GEMMD_OK ? switch_off_untried(&test, why) : status;
}

gemmd_status self_test_switch_off(const struct catalogue *catalogue, const char *solution,
                                  const char *cause, struct reason *why)
{
    for (unsigned i = 0; i < catalogue->count; i++) {
        if (strcmp(catalogue->solutions[i]->name, solution) != 0)
            continue;
        if (is_general(catalogue, i))
            return REFUSE(why, GEMMD_INVALID,
                          "%s cannot be switched off, since some problems have no other solution",
                          solution);
        switch_off(catalogue, i, cause);
        results_outdate_all();
        return GEMMD_OK;
    }
    return REFUSE(why, GEMMD_INVALID, "this device has no solution named \"%.80s\"", solution);
}
