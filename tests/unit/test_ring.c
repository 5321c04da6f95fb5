/* Both ends of the ring, libgemmd's and the engine's, in one process. Only the ring orders a
 * request's entry, input, output and failure here, so ThreadSanitizer judges each of its rules. */
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <unistd.h>

#include <gemmd/foreign.h>

#include "tests/support/test.h"
#include "tests/unit/inner_worker.h"

#define THREADS 3

/* More than a queue's depth, so that a submit must wait for room. */
#define SLOTS 300

/* Enough to go round the entry area several times. */
#define ROUNDS 12

/* Long enough for the engine to fall asleep. */
#define PAUSE_US 1000

static gemmd_conn conn;
static gemmd_plan copy;

/* Each request copies one slot's word. */
struct copier {
    gemmd_queue queue;
    gemmd_buffer buffer;
    struct slot {
        uint64_t from, to;
    } * slots;
    unsigned mistakes;
};

static gemmd_queue make_queue(void)
{
    gemmd_queue queue;

    assert_int_equal(gemmd_queue_create(conn, &queue), GEMMD_OK);
    return queue;
}

static struct copier make_copier(gemmd_queue queue)
{
    struct copier copier = {queue};
    void *data;

    assert_int_equal(
        gemmd_buffer_create(conn, GEMMD_HOST_BUFFER, SLOTS * sizeof(struct slot), &copier.buffer),
        GEMMD_OK);
    assert_int_equal(gemmd_buffer_data(copier.buffer, &data), GEMMD_OK);
    copier.slots = data;
    return copier;
}

static gemmd_ticket submit_copy(struct copier *copier, unsigned slot)
{
    uint64_t at = slot * sizeof(struct slot);
    gemmd_arg args[] = {
        gemmd_operand_arg(GEMMD_ROLE_X, copier->buffer, at + offsetof(struct slot, from)),
        gemmd_operand_arg(GEMMD_ROLE_Y, copier->buffer, at + offsetof(struct slot, to))};
    gemmd_ticket ticket = 0;

    copier->mistakes += gemmd_submit(copier->queue, copy, args, 2, &ticket) != GEMMD_OK;
    return ticket;
}

static void copy_slots(struct copier *copier, unsigned count, uint64_t seed)
{
    gemmd_ticket tickets[SLOTS];

    for (unsigned i = 0; i < count; i++) {
        copier->slots[i].from = hash_mix(seed, i);
        tickets[i] = submit_copy(copier, i);
    }
    for (unsigned i = 0; i < count; i++)
        copier->mistakes += gemmd_wait(copier->queue, tickets[i], GEMMD_FOREVER) != GEMMD_OK ||
                            copier->slots[i].to != hash_mix(seed, i);
}

static void *copy_in_bursts(void *copier)
{
    for (uint64_t round = 0, seed = 1; round < ROUNDS; round++) {
        copy_slots(copier, SLOTS, seed++);
        for (unsigned i = 0; i < SLOTS; i++)
            copy_slots(copier, 1, seed++);
        usleep(PAUSE_US);
    }
    return NULL;
}

static void copy_in_threads(unsigned count, bool share_a_queue)
{
    struct copier copiers[THREADS];
    pthread_t threads[THREADS];

    for (unsigned i = 0; i < count; i++) {
        copiers[i] = make_copier(i && share_a_queue ? copiers[0].queue : make_queue());
        assert_int_equal(pthread_create(&threads[i], NULL, copy_in_bursts, &copiers[i]), 0);
    }
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    for (unsigned i = 0; i < count; i++)
        assert_int_equal(copiers[i].mistakes, 0);
}

TEST(a_request_sees_its_input_and_its_waiter_the_output)
{
    copy_in_threads(1, false);
}

TEST(threads_may_each_have_a_queue)
{
    copy_in_threads(THREADS, false);
}

TEST(threads_may_share_a_queue)
{
    copy_in_threads(THREADS, true);
}

/* Looking at an earlier ticket reads the record while the engine may be writing it. */
TEST(each_failure_has_its_own_reason)
{
    struct copier copier = make_copier(make_queue());
    char offset[32];

    for (unsigned slot = SLOTS; slot < 3 * SLOTS; slot++) {
        gemmd_ticket before = submit_copy(&copier, 0), failing = submit_copy(&copier, slot);

        assert_int_equal(gemmd_wait(copier.queue, before, GEMMD_FOREVER), GEMMD_OK);
        assert_int_equal(gemmd_wait(copier.queue, failing, GEMMD_FOREVER), GEMMD_OUT_OF_BOUNDS);
        snprintf(offset, sizeof offset, "%zu", slot * sizeof(struct slot));
        assert_contains(gemmd_last_error(), offset);
    }
}

/* As a program's GPU stream does it. */
TEST(a_gate_orders_what_is_written_after_the_submit)
{
    struct copier copier = make_copier(make_queue());
    gemmd_gate *gate;

    assert_int_equal(gemmd_gate_open(copier.queue, &gate), GEMMD_OK);
    for (uint64_t turn = 1; turn <= SLOTS; turn++) {
        assert_int_equal(gemmd_submit_gate(copier.queue, turn, NULL), GEMMD_OK);

        gemmd_ticket ticket = submit_copy(&copier, 0);
        copier.slots->from = turn;
        __atomic_store_n(gate->opened, turn, __ATOMIC_RELEASE);
        while (__atomic_load_n(gate->passed, __ATOMIC_ACQUIRE) < ticket)
            sched_yield();
        assert_int_equal(copier.slots->to, turn);
    }
    gemmd_gate_close(gate);
}

static int start(void **state)
{
    gemmd_problem word = {sizeof word, GEMMD_OP_COPY, .n = sizeof(uint64_t)};

    (void)state;
    conn = inner_worker_start();
    return (int)gemmd_plan_create(conn, &word, NULL, &copy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_request_sees_its_input_and_its_waiter_the_output),
        cmocka_unit_test(threads_may_each_have_a_queue),
        cmocka_unit_test(threads_may_share_a_queue),
        cmocka_unit_test(each_failure_has_its_own_reason),
        cmocka_unit_test(a_gate_orders_what_is_written_after_the_submit),
    };
    int failures = cmocka_run_group_tests(tests, start, NULL);

    return gemmd_disconnect(conn) != GEMMD_OK || inner_worker_stop() != 0 || failures != 0;
}
