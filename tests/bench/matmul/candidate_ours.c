/* gemmd's side: requests through the daemon, timed by the host as they complete. */
#include <math.h>

#include "client-lib/src/queue.h"
#include "tests/bench/matmul/candidate.h"

#define PATIENCE_NS (10 * NS_PER_S)

/* To see the blocker's end late would flatter gemmd. */
#define MAX_DOUBT_NS (5 * NS_PER_US)

/* The most requests that the engine starts from one queue before it turns to the next. */
#define ENGINE_TURN 8

static void open_ours(struct candidate *candidate)
{
    gemmd_plan_options options = {sizeof options,
                                  .solution = candidate->rank == UNTUNED ? NULL : candidate->name};

    must(
        gemmd_plan_create(testbed.conn, &candidate->workload->problem, &options, &candidate->plan));
}

static void close_ours(struct candidate *candidate)
{
    must(gemmd_plan_destroy(candidate->plan));
}

static void record_nothing(struct candidate *candidate)
{
    (void)candidate;
}

static size_t add_operands(const struct workload *workload, struct sets sets, unsigned expert,
                           gemmd_arg *args)
{
    size_t count = 0;

    FOR_EACH_ROLE(role) {
        if (!(workload->roles & ROLE_BIT(role)))
            continue;

        struct spot spot = workload_expert_spot(workload, OURS, role, sets, expert);
        args[count++] = gemmd_operand_arg(role, spot.space->buffer, spot.offset);
    }
    return count;
}

static gemmd_ticket submit(const struct candidate *candidate, struct sets sets)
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
    if (gemmd_submit(testbed.queue, candidate->plan, args, count, &ticket) != GEMMD_OK)
        give_up("%s: %s", candidate->name, gemmd_last_error());
    return ticket;
}

/* gemmd_poll() makes a system call, which would blur the time, so this reads the ring itself. */
static const struct queue *inside_of(gemmd_queue queue)
{
    struct object *object;

    must(object_get(&queue_class, queue.id, &object));
    object_put(object);
    return (const struct queue *)object;
}

/* When a request was last seen unfinished (0: never), and first seen finished. */
struct sighting {
    int64_t before_ns, after_ns;
};

static struct sighting spin_for(const struct candidate *candidate, gemmd_queue queue,
                                gemmd_ticket ticket)
{
    const struct queue *inside = inside_of(queue);
    int64_t now = monotonic_ns(), deadline = now + PATIENCE_NS;
    struct sighting sighting = {0};

    for (; queue_completed(inside) < ticket && now < deadline; now = monotonic_ns())
        sighting.before_ns = now;
    sighting.after_ns = monotonic_ns();
    if (gemmd_poll(queue, ticket) != GEMMD_OK)
        give_up("%s: %s", candidate->name, gemmd_last_error());
    return sighting;
}

static bool run_ours_once(const struct candidate *candidate, struct sets sets)
{
    gemmd_status status =
        gemmd_wait(testbed.queue, submit(candidate, sets), PATIENCE_NS / NS_PER_MS);

    if (status != GEMMD_OK && (status != GEMMD_UNSUPPORTED || candidate->rank == UNTUNED))
        give_up("%s: %s", candidate->name, gemmd_last_error());
    return status == GEMMD_OK;
}

/* The engine takes its queues in turn. So when a second queue has got through more empty requests
 * than the first had calls waiting, all of those have been launched. */
static void await_launches(const struct candidate *candidate)
{
    static gemmd_queue witness;
    gemmd_arg args[] = {gemmd_operand_arg(GEMMD_ROLE_X, testbed.arenas[OURS].buffer, 0),
                        gemmd_operand_arg(GEMMD_ROLE_Y, testbed.bounce_buffers[OURS].buffer, 0),
                        gemmd_size_arg(GEMMD_SIZE_N, 0)};
    gemmd_ticket last = 0;

    if (!witness.id)
        must(gemmd_queue_create(testbed.conn, &witness));
    for (unsigned i = 0; i < candidate->calls + 2 * ENGINE_TURN; i++)
        must(gemmd_submit(witness, testbed.copy_plan, args, COUNT_OF(args), &last));
    spin_for(candidate, witness, last);
}

static double run_our_burst(const struct candidate *candidate, uint64_t blocker_bytes)
{
    gemmd_ticket blocker = testbed_copy(
        (struct spot){&testbed.bounce_buffers[OURS]},
        (struct spot){&testbed.arenas[OURS], ARENA_BYTES - blocker_bytes}, blocker_bytes);
    gemmd_ticket last = 0;

    for (unsigned call = 0; call < candidate->calls; call++)
        last = submit(candidate, candidate_sets(candidate, call));
    await_launches(candidate);

    struct sighting start = spin_for(candidate, testbed.queue, blocker);
    struct sighting end = spin_for(candidate, testbed.queue, last);
    bool in_time = start.after_ns - start.before_ns < MAX_DOUBT_NS;
    return in_time ? (double)(end.after_ns - start.after_ns) / NS_PER_US : NAN;
}

const struct side_ops our_ops = {open_ours, close_ours, record_nothing, run_ours_once,
                                 run_our_burst};
