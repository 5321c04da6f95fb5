/* Requests that hold their queue back: for another queue's event, and for a gate. */
#include <unistd.h>

#include <gemmd/foreign.h>

#include "tests/support/service.h"

/* Long enough for a request that was not held back to finish. */
#define A_WHILE_MS 100

struct gated {
    gemmd_queue queue;
    gemmd_gate *gate;
};

static gemmd_queue make_queue(gemmd_conn on)
{
    gemmd_queue queue;

    assert_ok(gemmd_queue_create(on, &queue));
    return queue;
}

/* A new queue, whose first request waits for its gate to reach 5. */
static struct gated make_gated(gemmd_conn on)
{
    struct gated made = {make_queue(on)};

    assert_ok(gemmd_gate_open(made.queue, &made.gate));
    assert_ok(gemmd_submit_gate(made.queue, 5, NULL));
    return made;
}

static void raise_gate(const struct gated *gated, uint64_t value)
{
    __atomic_store_n(gated->gate->opened, value, __ATOMIC_RELEASE);
}

static void await_passed(const struct gated *gated, uint64_t value)
{
    for (int i = 0; i < 10000 && __atomic_load_n(gated->gate->passed, __ATOMIC_ACQUIRE) != value;
         i++)
        usleep(1000);
    assert_int_equal(__atomic_load_n(gated->gate->passed, __ATOMIC_ACQUIRE), value);
}

static gemmd_ticket submit_await(gemmd_queue queue, gemmd_queue other, gemmd_ticket awaited)
{
    gemmd_ticket ticket;

    assert_ok(gemmd_submit_await(queue, (gemmd_event){other, awaited}, &ticket));
    return ticket;
}

static gemmd_ticket submit_failure(gemmd_queue queue, struct tally tally)
{
    tally.args[0].value = 4096;
    return submit_tally(queue, &tally);
}

TEST(a_gate_holds_only_its_own_queue)
{
    struct tally tally = make_tally(conn);
    struct gated gated = make_gated(conn);
    gemmd_ticket held = submit_tally(gated.queue, &tally);
    gemmd_queue other = make_queue(conn);

    assert_ok(gemmd_wait(other, submit_tally(other, &tally), GEMMD_FOREVER));
    raise_gate(&gated, 4);
    assert_status(gemmd_wait(gated.queue, held, A_WHILE_MS), GEMMD_PENDING, "");
    assert_true(*tally.value == 1);
    raise_gate(&gated, 6);
    await_passed(&gated, held);
    assert_true(*tally.value == 2);
    gemmd_gate_close(gated.gate);
}

TEST(what_comes_while_a_gate_is_shut_counts_as_queued)
{
    struct gated gated = make_gated(conn);
    struct tally tally = make_tally(conn);

    assert_true(daemon_reaches(&service, "queue_depth", 1));

    gemmd_ticket held = submit_tally(gated.queue, &tally);
    assert_true(daemon_reaches(&service, "queue_depth", 2));
    raise_gate(&gated, 5);
    await_passed(&gated, held);
    gemmd_gate_close(gated.gate);
}

TEST(an_event_orders_one_queue_after_another)
{
    struct tally first = make_tally(conn), second = make_tally(conn);
    struct gated gated = make_gated(conn);
    gemmd_queue later = make_queue(conn);
    gemmd_ticket earlier = submit_tally(gated.queue, &first);

    submit_await(later, gated.queue, earlier);

    gemmd_ticket held = submit_tally(later, &second);
    assert_status(gemmd_wait(later, held, A_WHILE_MS), GEMMD_PENDING, "");
    assert_true(*second.value == 0);
    assert_ok(gemmd_queue_destroy(gated.queue));
    raise_gate(&gated, 5);
    assert_ok(gemmd_wait(later, held, GEMMD_FOREVER));
    assert_true(*first.value == 1 && *second.value == 1);
    gemmd_gate_close(gated.gate);
}

/* Two tallies that ran at once would lose a count. */
TEST(queues_that_take_turns_never_overlap)
{
    gemmd_queue queues[] = {make_queue(conn), make_queue(conn)};
    struct tally tally = make_tally(conn);
    gemmd_ticket last = submit_tally(queues[0], &tally);

    for (int i = 1; i < 400; i++) {
        submit_await(queues[i % 2], queues[!(i % 2)], last);
        last = submit_tally(queues[i % 2], &tally);
    }
    assert_ok(gemmd_wait(queues[1], submit_await(queues[1], queues[1], last), GEMMD_FOREVER));
    assert_true(*tally.value == 400);
}

TEST(a_failure_reaches_the_queues_that_wait_for_it)
{
    gemmd_queue failing = make_queue(conn), later = make_queue(conn);
    struct tally tally = make_tally(conn);
    gemmd_ticket good = submit_tally(failing, &tally), bad = submit_failure(failing, tally);
    gemmd_ticket cancelled = submit_tally(failing, &tally);

    assert_ok(gemmd_wait(later, submit_await(later, failing, good), GEMMD_FOREVER));
    assert_status(gemmd_wait(later, submit_await(later, failing, bad), GEMMD_FOREVER),
                  GEMMD_OUT_OF_BOUNDS, "it waited for a queue whose request 2 failed");
    submit_await(later, failing, cancelled);
    assert_status(gemmd_wait(later, submit_tally(later, &tally), GEMMD_FOREVER), GEMMD_CANCELLED,
                  "whose request 2 failed");
    assert_true(*tally.value == 1);

    assert_status(gemmd_wait(failing, cancelled, GEMMD_FOREVER), GEMMD_CANCELLED, "");
    good = submit_tally(failing, &tally);
    assert_ok(gemmd_wait(later, submit_await(later, failing, good), GEMMD_FOREVER));
    for (int i = 0; i < 16; i++)
        assert_status(gemmd_wait(failing, submit_failure(failing, tally), GEMMD_FOREVER),
                      GEMMD_OUT_OF_BOUNDS, "");
    assert_ok(gemmd_wait(later, submit_await(later, failing, good), GEMMD_FOREVER));
    assert_status(gemmd_wait(later, submit_await(later, failing, bad), GEMMD_FOREVER),
                  GEMMD_INVALID, "too old");
}

TEST(an_event_must_be_of_an_issued_ticket_and_the_same_connection)
{
    gemmd_queue queue = make_queue(conn);
    gemmd_conn stranger;

    assert_status(gemmd_submit_await(queue, (gemmd_event){queue, 1}, NULL), GEMMD_INVALID,
                  "has issued 0");
    assert_ok(daemon_connect(&service, &stranger));

    gemmd_queue foreign = make_queue(stranger);
    assert_ok(gemmd_submit_gate(foreign, 0, NULL));
    assert_status(gemmd_submit_await(queue, (gemmd_event){foreign, 1}, NULL), GEMMD_BAD_HANDLE, "");
    assert_ok(gemmd_disconnect(stranger));
}

TEST(a_disconnect_ends_every_wait_and_releases_the_gate)
{
    gemmd_conn leaving;

    assert_ok(daemon_connect(&service, &leaving));

    struct gated gated = make_gated(leaving);
    submit_await(make_queue(leaving), gated.queue, 1);
    assert_ok(gemmd_disconnect(leaving));
    assert_true(daemon_reaches(&service, "queues", 0));
    await_passed(&gated, GEMMD_ALL_PASSED);
    gemmd_gate_close(gated.gate);
}

#define MANY_QUEUES 300

/* Each waits for the one before, and has requests behind that. Returns the last one's last. */
static gemmd_event make_chain(gemmd_conn on, gemmd_event first, const struct tally *tally)
{
    gemmd_event last = first;

    for (int i = 0; i < MANY_QUEUES; i++) {
        gemmd_queue queue = make_queue(on);

        submit_await(queue, last.queue, last.ticket);
        submit_tally(queue, tally);
        last = (gemmd_event){queue, submit_tally(queue, tally)};
    }
    return last;
}

TEST(each_of_many_queues_that_have_waited_long_goes_on_in_its_turn)
{
    struct tally tally = make_tally(conn);
    struct gated gated = make_gated(conn);
    gemmd_event last = make_chain(conn, (gemmd_event){gated.queue, 1}, &tally);

    assert_status(gemmd_wait(last.queue, last.ticket, A_WHILE_MS), GEMMD_PENDING, "");
    assert_true(daemon_reaches(&service, "queue_depth", 1 + 3 * MANY_QUEUES));
    raise_gate(&gated, 5);
    assert_ok(gemmd_wait(last.queue, last.ticket, GEMMD_FOREVER));
    assert_true(*tally.value == 2 * MANY_QUEUES);
    gemmd_gate_close(gated.gate);
}

TEST(what_a_client_leaves_in_many_waiting_queues_fails_without_running)
{
    uint64_t errors = daemon_count(&service, "errors");
    gemmd_conn leaving;

    assert_ok(daemon_connect(&service, &leaving));

    struct tally tally = make_tally(leaving);
    struct gated gated = make_gated(leaving);
    make_chain(leaving, (gemmd_event){gated.queue, 1}, &tally);
    assert_true(daemon_reaches(&service, "queue_depth", 1 + 3 * MANY_QUEUES));
    assert_ok(gemmd_disconnect(leaving));
    assert_true(daemon_reaches(&service, "queues", 0));
    assert_int_equal(daemon_count(&service, "errors"), errors + 1 + 3 * (uint64_t)MANY_QUEUES);
    assert_int_equal(daemon_count(&service, "queue_depth"), 0);
    gemmd_gate_close(gated.gate);
}

TEST(a_gate_that_stays_shut_does_not_keep_the_daemon_from_stopping)
{
    struct daemon own;
    gemmd_conn waiting;

    daemon_start(&own, service.kind, "");
    assert_ok(daemon_connect(&own, &waiting));

    struct gated gated = make_gated(waiting);
    struct tally tally = make_tally(waiting);
    gemmd_event last = make_chain(waiting, (gemmd_event){gated.queue, 1}, &tally);
    assert_int_equal(daemon_finish(&own), 0);
    assert_status(gemmd_wait(gated.queue, 1, GEMMD_FOREVER), GEMMD_INTERRUPTED,
                  "the daemon stopped while this was waiting");
    assert_status(gemmd_wait(last.queue, last.ticket, GEMMD_FOREVER), GEMMD_CANCELLED, "");
    assert_true(*tally.value == 0);
    await_passed(&gated, GEMMD_ALL_PASSED);
    gemmd_gate_close(gated.gate);
    assert_ok(gemmd_disconnect(waiting));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(a_gate_holds_only_its_own_queue),
        SERVICE_TEST(what_comes_while_a_gate_is_shut_counts_as_queued),
        SERVICE_TEST(an_event_orders_one_queue_after_another),
        SERVICE_TEST(queues_that_take_turns_never_overlap),
        SERVICE_TEST(a_failure_reaches_the_queues_that_wait_for_it),
        SERVICE_TEST(an_event_must_be_of_an_issued_ticket_and_the_same_connection),
        SERVICE_TEST(a_disconnect_ends_every_wait_and_releases_the_gate),
        SERVICE_TEST(each_of_many_queues_that_have_waited_long_goes_on_in_its_turn),
        SERVICE_TEST(what_a_client_leaves_in_many_waiting_queues_fails_without_running),
        SERVICE_TEST(a_gate_that_stays_shut_does_not_keep_the_daemon_from_stopping),
    };

    return RUN_SERVICE_TESTS(tests, "");
}
