/* gemmd's side: requests through the daemon, timed by the host as they complete. */
#include <math.h>

#include "client-lib/src/queue.h"
#include "tests/bench/matmul/candidate.h"

#define TIMEOUT_NS (10 * NS_PER_S)

/* Seeing the end of the delay copy late would shorten gemmd's time, so a burst counts only if
 * that moment is known this closely. */
#define MAX_START_UNCERTAINTY_NS (5 * NS_PER_US)

/* The most requests that the engine starts from one queue before it turns to the next. */
#define ENGINE_REQUESTS_PER_QUEUE 8

static void open_gemmd(struct candidate *candidate)
{
    gemmd_plan_options options = {sizeof options,
                                  .solution = candidate->rank == UNTUNED ? NULL : candidate->name};

    must(
        gemmd_plan_create(fixture.conn, &candidate->workload->problem, &options, &candidate->plan));
}

static void close_gemmd(struct candidate *candidate)
{
    must(gemmd_plan_destroy(candidate->plan));
}

static void record_nothing(struct candidate *candidate)
{
    (void)candidate;
}

static size_t add_operands(const struct workload *workload, struct set_indices sets,
                           unsigned expert, gemmd_arg *args)
{
    size_t count = 0;

    FOR_EACH_ROLE(role) {
        if (!(workload->roles & ROLE_BIT(role)))
            continue;

        struct location location =
            workload_expert_location(workload, SIDE_GEMMD, role, sets, expert);
        args[count++] = gemmd_operand_arg(role, location.block->buffer, location.offset);
    }
    return count;
}

static gemmd_ticket submit(const struct candidate *candidate, struct set_indices sets)
{
    const struct workload *workload = candidate->workload;
    gemmd_arg args[GEMMD_MAX_ARGS];
    size_t count = add_operands(workload, sets, 0, args);
    gemmd_ticket ticket;

    for (unsigned expert = 0; expert < workload->expert_count; expert++) {
        if (expert) {
            args[count++] = gemmd_next_arg((gemmd_plan){0});
            count += add_operands(workload, sets, expert, args + count);
        }
        args[count++] = gemmd_size_arg(GEMMD_SIZE_N, workload->tokens[expert]);
    }
    if (gemmd_submit(fixture.queue, candidate->plan, args, count, &ticket) != GEMMD_OK)
        give_up("%s: %s", candidate->name, gemmd_last_error());
    return ticket;
}

/* gemmd_poll() makes a system call, which would blur the time, so this reads the ring itself. */
static const struct queue *queue_internals(gemmd_queue queue)
{
    struct object *object;

    must(object_get(&queue_class, queue.id, &object));
    object_put(object);
    return (const struct queue *)object;
}

/* When a request was last seen unfinished (0: never), and first seen finished. */
struct completion_time {
    int64_t before_ns, after_ns;
};

static struct completion_time spin_for(const struct candidate *candidate, gemmd_queue queue,
                                       gemmd_ticket ticket)
{
    const struct queue *internals = queue_internals(queue);
    int64_t now = monotonic_ns(), deadline = now + TIMEOUT_NS;
    struct completion_time completion_time = {0};

    for (; queue_completed(internals) < ticket && now < deadline; now = monotonic_ns())
        completion_time.before_ns = now;
    completion_time.after_ns = monotonic_ns();
    if (gemmd_poll(queue, ticket) != GEMMD_OK)
        give_up("%s: %s", candidate->name, gemmd_last_error());
    return completion_time;
}

static bool run_gemmd_once(const struct candidate *candidate, struct set_indices sets)
{
    gemmd_status status =
        gemmd_wait(fixture.queue, submit(candidate, sets), TIMEOUT_NS / NS_PER_MS);

    if (status != GEMMD_OK && (status != GEMMD_UNSUPPORTED || candidate->rank == UNTUNED))
        give_up("%s: %s", candidate->name, gemmd_last_error());
    return status == GEMMD_OK;
}

/* The engine takes its queues in turn. So when a second queue has got through more empty requests
 * than the first had calls waiting, all of those have been launched. */
static void await_launches(const struct candidate *candidate)
{
    static gemmd_queue second_queue;
    gemmd_arg args[] = {
        gemmd_operand_arg(GEMMD_ROLE_X, fixture.arenas[SIDE_GEMMD].buffer, 0),
        gemmd_operand_arg(GEMMD_ROLE_Y, fixture.bounce_buffers[SIDE_GEMMD].buffer, 0),
        gemmd_size_arg(GEMMD_SIZE_N, 0)};
    gemmd_ticket last = 0;

    if (!second_queue.id)
        must(gemmd_queue_create(fixture.conn, &second_queue));
    for (unsigned i = 0; i < candidate->calls + 2 * ENGINE_REQUESTS_PER_QUEUE; i++)
        must(gemmd_submit(second_queue, fixture.copy_plan, args, COUNT_OF(args), &last));
    spin_for(candidate, second_queue, last);
}

static double run_gemmd_burst(const struct candidate *candidate, uint64_t delay_bytes)
{
    gemmd_ticket delay_copy = fixture_copy(
        (struct location){&fixture.bounce_buffers[SIDE_GEMMD]},
        (struct location){&fixture.arenas[SIDE_GEMMD], ARENA_BYTES - delay_bytes}, delay_bytes);
    gemmd_ticket last = 0;

    for (unsigned call = 0; call < candidate->calls; call++)
        last = submit(candidate, candidate_set_indices(candidate, call));
    await_launches(candidate);

    struct completion_time start = spin_for(candidate, fixture.queue, delay_copy);
    struct completion_time end = spin_for(candidate, fixture.queue, last);
    bool in_time = start.after_ns - start.before_ns < MAX_START_UNCERTAINTY_NS;
    return in_time ? (double)(end.after_ns - start.after_ns) / NS_PER_US : NAN;
}

const struct side_ops gemmd_side_ops = {open_gemmd, close_gemmd, record_nothing, run_gemmd_once,
                                        run_gemmd_burst};
