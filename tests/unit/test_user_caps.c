/* The caps on what one user may have of a worker's threads and graphs. No daemon runs. */
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

#include "daemon/worker/engine/blocked.h"
#include "daemon/worker/engine/graph_cache.h"
#include "daemon/worker/engine/replay.h"
#include "daemon/worker/engine/state.h"
#include "daemon/worker/session/session.h"
#include "tests/support/test.h"

enum {
    ALICE = 1,
    BOB
};

/* ---- Blocked queues ---- */

#define MANY_QUEUES 2000

/* Queues that all wait for the one ring's gate to reach 1. */
struct gated {
    struct ring ring;
    struct client client;
    struct request *head;
    struct queue queues[MANY_QUEUES];
};

static void block(struct gated *gated, uint32_t uid, size_t count)
{
    gated->client.user = user_of(uid);
    gated->head = test_calloc(1, request_bytes(1));
    gated->head->kind = RING_GATE;
    gated->head->queue = gated->queues;
    gated->head->args->value = 1;
    for (struct queue *queue = gated->queues; queue < gated->queues + count; queue++) {
        *queue = (struct queue){
            .client = &gated->client, .ring = &gated->ring, .schedule.head = gated->head};
        list_init(&queue->schedule.active_node);
        blocked_add(queue);
    }
}

static unsigned count_unblocked(int64_t now_ns)
{
    struct list active;
    unsigned count = 0;

    list_init(&active);
    blocked_poll(&active, now_ns, false);
    while (list_take(&active))
        count++;
    return count;
}

TEST(a_few_of_each_users_blocked_queues_are_polled_at_a_time_and_none_is_missed)
{
    static struct gated alice, bob;

    block(&alice, ALICE, MANY_QUEUES);
    block(&bob, BOB, 1);
    assert_int_equal(count_unblocked(0), 0);
    bob.ring.gate = 1;
    assert_int_equal(count_unblocked(0), 1);

    alice.ring.gate = 1;
    unsigned at_once = count_unblocked(0), after_pause = count_unblocked(NS_PER_S);
    assert_in_range(at_once, 1, 8);
    assert_in_range(after_pause, 100, 256);

    unsigned total = at_once + after_pause;
    for (int i = 0; i < MANY_QUEUES; i++)
        total += count_unblocked(NS_PER_S);
    assert_int_equal(total, MANY_QUEUES);
    assert_true(blocked_is_empty());
    test_free(alice.head);
    test_free(bob.head);
}

/* ---- The pool ---- */

#define MANY_JOBS 40

static struct {
    struct session sessions[MANY_JOBS + 1];
    uv_work_t works[MANY_JOBS + 1];
    atomic_uint performed;
    unsigned finished;
    sem_t last_is_performed;
} pool;

static void perform(uv_work_t *work)
{
    pool.performed++;
    if (work == &pool.works[MANY_JOBS])
        sem_post(&pool.last_is_performed);
}

static void finish(uv_work_t *work, int status)
{
    (void)work;
    pool.finished += status == 0;
}

/* Until the loop runs, no job's end lets another of its user's start. */
TEST(a_job_on_the_pool_waits_behind_at_most_four_of_another_users)
{
    struct client alice = {.user = user_of(ALICE)}, bob = {.user = user_of(BOB)};
    uv_loop_t loop;

    assert_true(uv_loop_init(&loop) == 0 && sem_init(&pool.last_is_performed, 0, 0) == 0);
    for (size_t i = 0; i <= MANY_JOBS; i++) {
        pool.sessions[i].client = i < MANY_JOBS ? &alice : &bob;
        pool.sessions[i].channel.poll.loop = &loop;
        session_queue_work(&pool.sessions[i], &pool.works[i], perform, finish);
    }
    assert_int_equal(sem_wait(&pool.last_is_performed), 0);
    assert_in_range(pool.performed, 1, 5);
    uv_run(&loop, UV_RUN_DEFAULT);
    assert_int_equal(pool.finished, MANY_JOBS + 1);
    assert_true(alice.user->pool_jobs == 0 && uv_loop_close(&loop) == 0);
}

/* ---- Replays ---- */

gemmd_status __wrap_request_prepare(struct request *request, struct call *calls,
                                    struct call **first, struct choice *choice);

/* A check that takes longer than a user's whole turn. */
gemmd_status __wrap_request_prepare(struct request *request, struct call *calls,
                                    struct call **first, struct choice *choice)
{
    (void)request;
    (void)calls;
    (void)first;
    (void)choice;
    usleep(2000);
    return GEMMD_OK;
}

/* A client of its own that replays a sequence of one request. */
struct replayer {
    struct client client;
    struct queue queue;
    struct request *replay;
};

static void begin_replay(struct replayer *replayer, uint32_t uid)
{
    static struct plan pinned_plan = {.object.references = 1};
    static struct request recorded = {RING_SUBMIT, .submit.plan = &pinned_plan};
    struct sequence *sequence = test_calloc(1, sizeof *sequence + sizeof(struct request *));

    *replayer = (struct replayer){
        {.user = user_of(uid)}, {.client = &replayer->client}, test_calloc(1, request_bytes(0))};
    sequence->account = account_of(uid);
    sequence->requests[sequence->count++] = &recorded;
    list_init(&sequence->graph_cache);
    replayer->replay->kind = RING_REPLAY;
    replayer->replay->queue = &replayer->queue;
    replayer->replay->replay.sequence = sequence;
}

static void end_replay(const struct replayer *replayer)
{
    while (replayer->replay->replay.sequence->graph_cache_count)
        sequence_evict_graph_cache(replayer->replay->replay.sequence);
    test_free(replayer->replay->replay.sequence);
    test_free(replayer->replay);
}

TEST(more_connections_get_a_user_no_more_time_for_checking_replays)
{
    struct replayer first, second, other;

    begin_replay(&first, ALICE);
    begin_replay(&second, ALICE);
    begin_replay(&other, BOB);
    assert_true(replay_check_some(first.replay, 1));
    assert_false(replay_check_some(second.replay, 1));
    assert_true(replay_check_some(other.replay, 1));
    assert_true(replay_check_some(second.replay, 2));
    end_replay(&first);
    end_replay(&second);
    end_replay(&other);
}

/* Returns what it has charged. */
static union charge take_all(uint32_t uid, enum resource resource)
{
    union charge held = {.of = {0}};

    for (uint64_t step = accounts_capacity(resource); step > 0; step /= 2) {
        union charge wanted = held;

        wanted.of[resource] += step;
        while (account_adjust(account_of(uid), &held, &wanted, NULL) == GEMMD_OK)
            wanted.of[resource] += step;
    }
    return held;
}

TEST(a_user_who_has_all_the_graphs_that_they_may_leaves_room_for_anothers)
{
    struct replayer greedy, other;

    accounts_set_capacities(UINT64_C(1) << 30);
    begin_replay(&greedy, ALICE);
    begin_replay(&other, BOB);

    union charge bindings = take_all(ALICE, RESOURCE_graph_cache);
    union charge steps = take_all(ALICE, RESOURCE_graph_steps);
    graph_cache_add(greedy.replay);
    graph_cache_add(other.replay);
    assert_int_equal(greedy.replay->replay.sequence->graph_cache_count, 0);
    assert_int_equal(other.replay->replay.sequence->graph_cache_count, 1);
    assert_null(graph_record(greedy.replay, 0));
    assert_true(take_all(BOB, RESOURCE_graph_steps).graph_steps > steps.graph_steps / 16);
    end_replay(&greedy);
    end_replay(&other);
    account_refund(account_of(ALICE), &bindings);
    assert_int_equal(take_all(BOB, RESOURCE_graph_cache).graph_cache, bindings.graph_cache);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_few_of_each_users_blocked_queues_are_polled_at_a_time_and_none_is_missed),
        cmocka_unit_test(a_job_on_the_pool_waits_behind_at_most_four_of_another_users),
        cmocka_unit_test(more_connections_get_a_user_no_more_time_for_checking_replays),
        cmocka_unit_test(a_user_who_has_all_the_graphs_that_they_may_leaves_room_for_anothers),
    };

    engine_state_init();
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
