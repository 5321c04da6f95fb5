/* Whose turn it is and on which stream slot, played out on a device that runs nothing. */
#include "daemon/worker/client/state.h"
#include "daemon/worker/engine/head.h"
#include "daemon/worker/engine/placement.h"
#include "daemon/worker/engine/scheduler.h"
#include "daemon/worker/engine/state.h"
#include "daemon/worker/engine/stream_slots.h"
#include "tests/support/test.h"

#define SLOTS 4
#define PLAYERS 10
#define LONG_SLOT 0

struct player {
    struct client client;
    struct queue queue;
    struct request *request;
    bool has_launched;
};

static struct player players[PLAYERS];
static struct player *first_in_round;
static bool can_stack;

static void start(struct player *player, unsigned slot, double ns)
{
    engine.slots[slot].weights = 0;
    slot_add(slot,
             &(struct slot_entry){ENTRY_REQUEST, .request = player->request, .estimate_ns = ns},
             engine.now_ns);
}

/* All that have the first one's weights go with it. */
static void start_stack(struct queue *const *queues, unsigned count, unsigned slot)
{
    for (unsigned i = 0; i < count; i++) {
        struct queue_schedule *schedule = &queues[i]->schedule;

        if (!schedule->head || schedule->stackable_weights != queues[0]->schedule.stackable_weights)
            continue;
        start(CONTAINER_OF(queues[i], struct player, queue), slot, 1e3);
        list_remove(&schedule->runnable_node);
        schedule->head = NULL;
    }
}

void __wrap_launch_heads(struct queue *const *queues, unsigned count, unsigned slot);

void __wrap_launch_heads(struct queue *const *queues, unsigned count, unsigned slot)
{
    struct player *player = CONTAINER_OF(queues[0], struct player, queue);

    assert_true(engine.is_shared);
    if (head_has_calls(queues[0]))
        start_stack(queues, can_stack ? count : 1, slot);
    player->has_launched = true;
    if (!first_in_round)
        first_in_round = player;
}

static uint64_t complete_every_fence(struct device *device, unsigned slot)
{
    (void)device;
    (void)slot;
    return UINT64_MAX;
}

static int set_up_players(void **state)
{
    static const struct device_ops ops = {.completed_fence = complete_every_fence};
    static struct device device = {&ops, .slot_count = SLOTS, .slot_depth = 16};
    static struct counters counters = {.clients = COUNT_OF(players)};
    static struct user_share user;
    static struct plan plan = {.problem.op = GEMMD_OP_MATMUL, .pinned = -1, .follows_tuning = true};

    (void)state;
    worker = (struct worker){&device, .counters = &counters};
    engine.now_ns = monotonic_ns();
    engine_state_init();
    engine.is_shared = can_stack = true;
    for (size_t i = 0; i < COUNT_OF(players); i++) {
        struct player *player = &players[i];
        struct request *request = test_malloc(sizeof *request);

        *request = (struct request){RING_SUBMIT, .queue = &player->queue, .submit.plan = &plan};
        *player = (struct player){{.identity.id = i, .share = {&user, DEFAULT_WEIGHT}},
                                  {.client = &player->client, .schedule.head = request},
                                  request};
    }
    return 0;
}

static int clear_slots(void **state)
{
    const struct slot_entry *completed;

    (void)state;
    slots_collect(&completed, engine.now_ns);
    for (size_t i = 0; i < COUNT_OF(players); i++) {
        placement_leave_home_slot(&players[i].queue);
        test_free(players[i].request);
    }
    return 0;
}

static void start_graph(struct player *player, unsigned slot, double ns)
{
    slot_add(slot, &(struct slot_entry){ENTRY_GRAPH, .request = player->request, .estimate_ns = ns},
             engine.now_ns);
}

static void enqueue(struct player *player, bool is_long)
{
    static struct prepared prepared[] = {{.is_long = false}, {.is_long = true}};

    player->queue.schedule.prepared = &prepared[is_long];
    list_append(&engine.runnable, &player->queue.schedule.runnable_node);
}

TEST(a_short_request_goes_beside_a_graph_and_a_long_one_waits_for_it)
{
    start_graph(&players[0], 1, 1e6);
    enqueue(&players[1], false);
    enqueue(&players[2], true);
    assert_true(scheduler_serve());
    assert_true(players[1].has_launched && !players[2].has_launched);
}

TEST(a_short_request_does_not_pass_a_long_one_that_waits)
{
    start_graph(&players[0], 1, 1e6);
    enqueue(&players[1], true);
    enqueue(&players[2], false);
    assert_false(scheduler_serve());
    engine.now_ns += NS_PER_MS;
    assert_true(scheduler_serve());
    assert_true(players[1].has_launched);
}

#define WEIGHTS (1 << 30)
#define OTHER_WEIGHTS (1 << 29)
#define SHORT_NS 10e3
#define LONG_NS 60e3

/* So many players each wait for a product whose published weights lie at this address. */
static void call_on_weights(unsigned first, unsigned count, uint64_t address, double ns)
{
    static struct prepared all[PLAYERS];

    for (unsigned i = first; i < first + count; i++) {
        struct queue_schedule *schedule = &players[i].queue.schedule;
        struct call *call = &all[i].own_call;

        all[i] = (struct prepared){call, {.estimate_ns = ns}, .is_long = ns == LONG_NS};
        call->problem.op = GEMMD_OP_MATMUL;
        call->operands[GEMMD_ROLE_A].tensor.address = address;
        call->operands[GEMMD_ROLE_A].extent_bytes = 32 << 20;
        call_note_constant(call, GEMMD_ROLE_A);
        if (!schedule->prepared)
            list_append(&engine.active, &schedule->active_node);
        schedule->prepared = &all[i];
        schedule->head = players[i].request;
        list_append(&engine.runnable, &schedule->runnable_node);
    }
}

static void answer_all(void)
{
    const struct slot_entry *completed;

    for (size_t i = slots_collect(&completed, engine.now_ns); i-- > 0;)
        completed[i].request->queue->schedule.last_finished_ns = engine.now_ns;
}

/* Serves a round. Each digit is then the number of requests in a busy slot, the largest first. */
static unsigned stacks_after_round(void)
{
    unsigned digits = 0;

    scheduler_serve();
    for (unsigned count = PLAYERS; count > 0; count--)
        FOR_EACH_BUSY_SLOT(i)
            digits = engine.slots[i].count == count ? 10 * digits + count : digits;
    return digits;
}

TEST(products_on_the_same_weights_go_in_two_halves)
{
    call_on_weights(0, 7, WEIGHTS, SHORT_NS);
    assert_int_equal(stacks_after_round(), 43);
}

TEST(but_two_go_together)
{
    call_on_weights(0, 2, WEIGHTS, SHORT_NS);
    assert_int_equal(stacks_after_round(), 2);
}

TEST(they_are_not_divided_while_the_device_has_other_work)
{
    start(&players[8], 1, 1e3);
    call_on_weights(0, 8, WEIGHTS, SHORT_NS);
    assert_int_equal(stacks_after_round(), 81);
}

TEST(a_product_waits_while_two_launches_read_its_weights)
{
    call_on_weights(0, 4, WEIGHTS, SHORT_NS);
    assert_int_equal(stacks_after_round(), 22);
    call_on_weights(4, 5, WEIGHTS, SHORT_NS);
    call_on_weights(9, 1, OTHER_WEIGHTS, SHORT_NS);
    assert_int_equal(stacks_after_round(), 221);
    answer_all();
    assert_int_equal(stacks_after_round(), 5);
}

TEST(behind_one_launch_it_waits_until_half_of_the_clients_do)
{
    call_on_weights(0, 8, WEIGHTS, SHORT_NS);
    stacks_after_round();
    answer_all();
    call_on_weights(0, 4, WEIGHTS, SHORT_NS);
    assert_int_equal(stacks_after_round(), 4);
    call_on_weights(4, 3, WEIGHTS, SHORT_NS);
    assert_int_equal(stacks_after_round(), 4);
    call_on_weights(7, 1, WEIGHTS, SHORT_NS);
    assert_int_equal(stacks_after_round(), 44);
}

TEST(a_few_long_products_go_together)
{
    call_on_weights(0, 3, WEIGHTS, LONG_NS);
    assert_int_equal(stacks_after_round(), 3);
    call_on_weights(3, 5, WEIGHTS, LONG_NS);
    assert_int_equal(stacks_after_round(), 3);
    answer_all();
    assert_int_equal(stacks_after_round(), 0);
    call_on_weights(0, 3, WEIGHTS, LONG_NS);
    assert_int_equal(stacks_after_round(), 8);
}

TEST(long_products_that_cannot_be_stacked_stop_waiting_for_each_other)
{
    can_stack = false;
    call_on_weights(0, 2, WEIGHTS, LONG_NS);
    assert_int_equal(stacks_after_round(), 1);
    answer_all();
    engine.now_ns += 5 * NS_PER_US;
    assert_int_equal(stacks_after_round(), 1);
    call_on_weights(0, 1, WEIGHTS, LONG_NS);
    assert_int_equal(stacks_after_round(), 2);
}

TEST(the_halves_of_many_long_products_share_a_slot_and_still_count_as_two_launches)
{
    call_on_weights(0, 9, WEIGHTS, LONG_NS);
    assert_int_equal(stacks_after_round(), 9);
    assert_int_equal(engine.slots[LONG_SLOT].weight_launches, 2);
    call_on_weights(9, 1, WEIGHTS, LONG_NS);
    assert_int_equal(stacks_after_round(), 9);
}

TEST(nobody_waits_long_for_a_client_that_does_not_return)
{
    call_on_weights(0, 4, WEIGHTS, SHORT_NS);
    stacks_after_round();
    answer_all();
    call_on_weights(0, 1, WEIGHTS, SHORT_NS);
    assert_int_equal(stacks_after_round(), 0);
    engine.now_ns += 5 * NS_PER_US;
    assert_int_equal(stacks_after_round(), 1);
}

TEST(only_what_is_outside_its_graphs_makes_another_slot_a_wait)
{
    start_graph(&players[0], 1, 1e6);
    start(&players[1], 1, 5e3);
    assert_true(placement_short_backlog_ns(&players[2].queue, engine.now_ns) == 5e3);
    assert_true(placement_short_backlog_ns(&players[0].queue, engine.now_ns) == 1e6 + 5e3);
}

TEST(a_short_request_takes_the_long_slot_only_if_no_other_is_empty)
{
    struct queue *queue = &players[SLOTS].queue;

    for (unsigned slot = LONG_SLOT + 1; slot < SLOTS; slot++) {
        assert_int_equal(placement_pick(queue), slot);
        start(&players[slot], slot, 1e6 / slot);
    }
    assert_int_equal(placement_pick(queue), LONG_SLOT);
    start(&players[LONG_SLOT], LONG_SLOT, 1e3);
    assert_int_equal(placement_pick(queue), SLOTS - 1);
}

TEST(a_queue_that_is_forgotten_twice_frees_its_home_once)
{
    unsigned first = placement_home_slot(&players[0].queue),
             second = placement_home_slot(&players[1].queue);

    assert_true(first != second && first != LONG_SLOT && second != LONG_SLOT);
    placement_leave_home_slot(&players[0].queue);
    placement_leave_home_slot(&players[0].queue);
    assert_int_equal(placement_home_slot(&players[2].queue), first);
}

TEST(contention_passes_with_time_even_on_an_idle_device)
{
    engine.now_ns -= 60 * NS_PER_S;
    for (unsigned slot = 0; slot < SLOTS; slot++)
        start_graph(&players[slot], slot, 1e5);
    assert_false(slots_are_contended());
    engine.now_ns = monotonic_ns();
    start_graph(&players[0], 0, 1e5);
    assert_true(slots_are_contended());
}

#define REQUEST_NS 1e6
#define MAX_IN_GROUP 101

/* Clients that always have a request, of which one runs in each round. */
static struct {
    struct player players[MAX_IN_GROUP];
    unsigned count, turns[MAX_IN_GROUP];
    struct user_share users[2];
} group;

static void clear_group(void)
{
    memset(&group, 0, sizeof group);
    list_init(&engine.runnable);
}

/* Returns its place in the crowd. */
static unsigned join(unsigned user, uint32_t weight, bool is_latency_class)
{
    struct player *player = &group.players[group.count];

    *player = (struct player){
        {.identity.id = group.count, .share = {&group.users[user], weight, is_latency_class}},
        {.client = &player->client, .schedule.head = players[0].request},
        players[0].request};
    enqueue(player, true);
    return group.count++;
}

static void play_rounds(unsigned count)
{
    memset(group.turns, 0, sizeof group.turns);
    while (count--) {
        first_in_round = NULL;
        assert_true(scheduler_serve());
        share_charge(&first_in_round->client.share, REQUEST_NS);
        group.turns[first_in_round - group.players]++;
    }
}

TEST(a_user_gets_half_and_goes_next_however_many_connections_another_has)
{
    for (unsigned connections = 1; connections < MAX_IN_GROUP; connections *= 10) {
        clear_group();
        while (group.count < connections)
            join(0, DEFAULT_WEIGHT, false);
        if (connections > 1)
            play_rounds(150);

        unsigned newcomer = join(1, DEFAULT_WEIGHT, false);
        play_rounds(2);
        assert_true(group.turns[newcomer] > 0);
        play_rounds(2000);
        assert_in_range(group.turns[newcomer], 997, 1003);
        for (unsigned i = 0; i < connections; i++)
            assert_in_range(group.turns[i], 1000 / connections - 3, 1000 / connections + 3);
    }
}

TEST(a_weight_is_its_users_and_is_not_multiplied_by_connections)
{
    clear_group();
    while (group.count < 10)
        join(0, DEFAULT_WEIGHT, false);

    unsigned heavy = join(1, 3 * DEFAULT_WEIGHT, false);
    play_rounds(2000);
    assert_in_range(group.turns[heavy], 1495, 1505);
}

TEST(the_latency_class_goes_first_but_starves_neither_its_own_user_nor_another)
{
    clear_group();

    unsigned other = join(0, DEFAULT_WEIGHT, false), own = join(1, DEFAULT_WEIGHT, false);
    play_rounds(100);

    unsigned urgent = join(1, DEFAULT_WEIGHT, true);
    play_rounds(10);
    assert_int_equal(group.turns[urgent], 10);
    play_rounds(4000);
    assert_in_range(group.turns[other], 1975, 2025);
    assert_in_range(group.turns[own], 975, 1025);
}

#define PLAYED(test) cmocka_unit_test_setup_teardown(test, set_up_players, clear_slots)

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAYED(a_short_request_goes_beside_a_graph_and_a_long_one_waits_for_it),
        PLAYED(a_short_request_does_not_pass_a_long_one_that_waits),
        PLAYED(products_on_the_same_weights_go_in_two_halves),
        PLAYED(but_two_go_together),
        PLAYED(they_are_not_divided_while_the_device_has_other_work),
        PLAYED(a_product_waits_while_two_launches_read_its_weights),
        PLAYED(behind_one_launch_it_waits_until_half_of_the_clients_do),
        PLAYED(a_few_long_products_go_together),
        PLAYED(long_products_that_cannot_be_stacked_stop_waiting_for_each_other),
        PLAYED(the_halves_of_many_long_products_share_a_slot_and_still_count_as_two_launches),
        PLAYED(nobody_waits_long_for_a_client_that_does_not_return),
        PLAYED(only_what_is_outside_its_graphs_makes_another_slot_a_wait),
        PLAYED(a_short_request_takes_the_long_slot_only_if_no_other_is_empty),
        PLAYED(a_queue_that_is_forgotten_twice_frees_its_home_once),
        PLAYED(contention_passes_with_time_even_on_an_idle_device),
        PLAYED(a_user_gets_half_and_goes_next_however_many_connections_another_has),
        PLAYED(a_weight_is_its_users_and_is_not_multiplied_by_connections),
        PLAYED(the_latency_class_goes_first_but_starves_neither_its_own_user_nor_another),
    };

    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
