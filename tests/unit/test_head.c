/* When a queue's head is checked, and when it is not checked again. No daemon runs. */
#include "daemon/worker/engine/head.h"
#include "tests/support/test.h"

static _Atomic bool switched_off[2];
static struct plan plan = {.catalogue = {.count = 2, .switched_off = switched_off}};
static struct client client;
static struct queue queues[2];
static unsigned preparations, bindings;
static uint32_t generation;

uint32_t __wrap_problems_generation(struct problem_ref ref);
gemmd_status __wrap_request_prepare(struct request *request, struct call *calls,
                                    struct call **first, struct choice *choice);
gemmd_status __wrap_request_bind_again(struct request *request, struct call *calls,
                                       struct call **first);

uint32_t __wrap_problems_generation(struct problem_ref ref)
{
    (void)ref;
    return generation;
}

/* A call's m says which request it was bound for. */
static void bind_call(const struct request *request, struct call *calls, struct call **first)
{
    calls->problem.m = request->ticket;
    *first = calls;
}

/* It chooses the first solution that is not switched off. */
gemmd_status __wrap_request_prepare(struct request *request, struct call *calls,
                                    struct call **first, struct choice *choice)
{
    preparations++;
    bind_call(request, calls, first);
    *choice = (struct choice){switched_off[0] ? 1 : 0, 1e6};
    return GEMMD_OK;
}

gemmd_status __wrap_request_bind_again(struct request *request, struct call *calls,
                                       struct call **first)
{
    bindings++;
    bind_call(request, calls, first);
    return GEMMD_OK;
}

static int give_heads(void **state)
{
    (void)state;
    preparations = bindings = 0;
    switched_off[0] = client.gone = false;
    for (size_t i = 0; i < COUNT_OF(queues); i++) {
        struct request *head = test_malloc(sizeof *head);

        *head = (struct request){RING_SUBMIT, .ticket = i + 1, .submit.plan = &plan};
        queues[i] = (struct queue){.client = &client, .schedule.head = head};
        list_init(&queues[i].schedule.runnable_node);
    }
    return 0;
}

static int pop_heads(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(queues); i++) {
        struct request *head = queues[i].schedule.head;

        head_pop(&queues[i]);
        test_free(head);
    }
    return 0;
}

static bool has_its_own_call(const struct queue *queue)
{
    return head_has_calls(queue) &&
           queue->schedule.prepared->call->problem.m == queue->schedule.head->ticket;
}

TEST(a_head_that_waits_is_prepared_once)
{
    for (int round = 0; round < 3; round++) {
        head_prepare(&queues[0]);
        head_prepare(&queues[1]);
    }
    assert_int_equal(preparations, 2);
    assert_true(has_its_own_call(&queues[0]) && has_its_own_call(&queues[1]));
    assert_true(head_is_long(&queues[0]));
}

TEST(a_head_gets_another_solution_if_its_own_is_switched_off_while_it_waits)
{
    head_prepare(queues);
    switched_off[0] = true;
    head_prepare(queues);
    assert_int_equal(queues->schedule.prepared->choice.index, 1);
}

TEST(a_head_is_prepared_once_more_if_a_tuning_result_comes_while_it_waits)
{
    head_prepare(queues);
    generation++;
    head_prepare(queues);
    head_prepare(queues);
    assert_int_equal(preparations, 2);
}

TEST(a_prepared_head_does_not_run_once_its_client_has_gone)
{
    head_prepare(queues);
    client.gone = true;
    head_prepare(queues);
    assert_int_equal(queues->schedule.head->status, GEMMD_INTERRUPTED);
    assert_false(head_has_calls(queues));
}

TEST(a_group_is_bound_again_only_after_another_has_displaced_it)
{
    queues[0].schedule.head->submit.is_group = queues[1].schedule.head->submit.is_group = true;
    head_prepare(&queues[0]);
    head_restore_group(&queues[0]);
    assert_int_equal(bindings, 0);
    head_prepare(&queues[1]);
    for (size_t i = 0; i < COUNT_OF(queues); i++) {
        head_restore_group(&queues[i]);
        assert_true(has_its_own_call(&queues[i]));
    }
    assert_true(preparations == 2 && bindings == 2);
}

#define HEAD_TEST(test) cmocka_unit_test_setup_teardown(test, give_heads, pop_heads)

int main(void)
{
    const struct CMUnitTest tests[] = {
        HEAD_TEST(a_head_that_waits_is_prepared_once),
        HEAD_TEST(a_head_gets_another_solution_if_its_own_is_switched_off_while_it_waits),
        HEAD_TEST(a_head_is_prepared_once_more_if_a_tuning_result_comes_while_it_waits),
        HEAD_TEST(a_prepared_head_does_not_run_once_its_client_has_gone),
        HEAD_TEST(a_group_is_bound_again_only_after_another_has_displaced_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
