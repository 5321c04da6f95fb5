/* Whose turn it is and on which lane, played out on a device that runs nothing. */
#include "daemon/worker/client/state.h"
#include "daemon/worker/engine/lane_choice.h"
#include "daemon/worker/engine/lanes.h"
#include "daemon/worker/engine/scheduler.h"
#include "tests/support/test.h"

#define LANES 4
#define LINE 0

struct player {
    struct client client;
    struct queue queue;
    struct request *request;
    bool has_launched;
};

static struct player players[LANES + 1];
static struct player *first_in_round;
static struct list waiting;
static int64_t now_ns;

void __wrap_launch_heads(struct queue *const *queues, unsigned count, bool is_shared, int64_t at_ns,
                         bool (*may_launch)(const struct queue *queue));

void __wrap_launch_heads(struct queue *const *queues, unsigned count, bool is_shared, int64_t at_ns,
                         bool (*may_launch)(const struct queue *queue))
{
    (void)at_ns;
    assert_true(is_shared);
    first_in_round = CONTAINER_OF(queues[0], struct player, queue);
    for (unsigned i = 0; i < count; i++)
        CONTAINER_OF(queues[i], struct player, queue)->has_launched = may_launch(queues[i]);
}

static uint64_t reach_every_mark(struct device *device, unsigned lane)
{
    (void)device;
    (void)lane;
    return UINT64_MAX;
}

static int seat_players(void **state)
{
    static const struct device_ops ops = {.reached = reach_every_mark};
    static struct device device = {&ops, .lane_count = LANES, .lane_depth = 16};
    static struct counters counters = {.clients = COUNT_OF(players)};
    static struct user_share user;
    static struct plan plan = {.problem.op = GEMMD_OP_MATMUL};

    (void)state;
    worker = (struct worker){&device, .counters = &counters};
    now_ns = monotonic_ns();
    lanes_init();
    list_init(&waiting);
    for (size_t i = 0; i < COUNT_OF(players); i++) {
        struct player *player = &players[i];
        struct request *request = test_malloc(sizeof *request);

        *request = (struct request){.queue = &player->queue, .plan = &plan};
        *player = (struct player){{.identity.id = i, .share = {&user, DEFAULT_WEIGHT}},
                                  {.client = &player->client, .schedule.head = request},
                                  request};
    }
    return 0;
}

static int clear_lanes(void **state)
{
    struct list finished;

    (void)state;
    list_init(&finished);
    lanes_collect(&finished, now_ns);
    for (size_t i = 0; i < COUNT_OF(players); i++) {
        lanes_forget(&players[i].queue);
        test_free(players[i].request);
    }
    return 0;
}

static void start(struct player *player, unsigned lane, double ns)
{
    player->request->estimate_ns = ns;
    lanes_add(player->request, lane, now_ns);
}

/* A graph is a part of a replay. Of its whole and its stretch only the presence counts here. */
static void start_graph(struct player *player, unsigned lane, double ns)
{
    static struct request replay = {.sequence = (struct sequence *)&replay};

    player->request->whole = &replay;
    player->request->stretch = (struct stretch *)&replay;
    start(player, lane, ns);
}

static void line_up(struct player *player, bool is_long)
{
    player->request->is_long = is_long;
    list_append(&waiting, &player->queue.schedule.waiting_node);
}

TEST(a_short_request_goes_beside_a_graph_and_a_long_one_waits_for_it)
{
    start_graph(&players[0], 1, 1e6);
    line_up(&players[1], false);
    line_up(&players[2], true);
    assert_true(scheduler_serve(&waiting, now_ns));
    assert_true(players[1].has_launched && !players[2].has_launched);
}

TEST(a_short_request_does_not_pass_a_long_one_that_waits)
{
    start_graph(&players[0], 1, 1e6);
    line_up(&players[1], true);
    line_up(&players[2], false);
    assert_false(scheduler_serve(&waiting, now_ns));
    assert_true(scheduler_serve(&waiting, now_ns + NS_PER_MS));
    assert_true(players[1].has_launched);
}

TEST(only_what_is_outside_its_graphs_makes_another_lane_a_wait)
{
    start_graph(&players[0], 1, 1e6);
    start(&players[1], 1, 5e3);
    assert_true(lanes_short_backlog_ns(&players[2].queue, now_ns) == 5e3);
    assert_true(lanes_short_backlog_ns(&players[0].queue, now_ns) == 1e6 + 5e3);
}

TEST(a_brief_request_takes_the_line_only_if_no_other_lane_is_empty)
{
    const struct queue *brief = &players[LANES].queue;

    for (unsigned lane = LINE + 1; lane < LANES; lane++) {
        assert_int_equal(lanes_pick(brief, true, false), lane);
        start(&players[lane], lane, 1e6 / lane);
    }
    assert_int_equal(lanes_pick(brief, true, false), LINE);
    start(&players[LINE], LINE, 1e3);
    assert_int_equal(lanes_pick(brief, true, false), LANES - 1);
}

TEST(a_queue_that_is_forgotten_twice_frees_its_home_once)
{
    unsigned first = lanes_home_of(&players[0].queue), second = lanes_home_of(&players[1].queue);

    assert_true(first != second && first != LINE && second != LINE);
    lanes_forget(&players[0].queue);
    lanes_forget(&players[0].queue);
    assert_int_equal(lanes_home_of(&players[2].queue), first);
}

TEST(a_crowd_passes_with_time_even_on_an_idle_device)
{
    now_ns -= 60 * NS_PER_S;
    for (unsigned lane = 0; lane < LANES; lane++)
        start_graph(&players[lane], lane, 1e5);
    assert_false(lanes_are_crowded());
    lanes_note_crowd(monotonic_ns());
    assert_true(lanes_are_crowded());
}

#define REQUEST_NS 1e6
#define MOST_IN_CROWD 101

/* Clients that always have a request, of which one runs in each round. */
static struct {
    struct player players[MOST_IN_CROWD];
    unsigned count, turns[MOST_IN_CROWD];
    struct user_share users[2];
} crowd;

static void clear_crowd(void)
{
    memset(&crowd, 0, sizeof crowd);
    list_init(&waiting);
}

/* Returns its place in the crowd. */
static unsigned join(unsigned user, uint32_t weight, bool is_urgent)
{
    struct player *player = &crowd.players[crowd.count];

    *player = (struct player){
        {.identity.id = crowd.count, .share = {&crowd.users[user], weight, is_urgent}},
        {.client = &player->client, .schedule.head = players[0].request},
        players[0].request};
    line_up(player, true);
    return crowd.count++;
}

static void play_rounds(unsigned count)
{
    memset(crowd.turns, 0, sizeof crowd.turns);
    while (count--) {
        assert_true(scheduler_serve(&waiting, now_ns));
        share_charge(&first_in_round->client.share, REQUEST_NS);
        crowd.turns[first_in_round - crowd.players]++;
    }
}

TEST(a_user_gets_half_and_goes_next_however_many_connections_another_has)
{
    for (unsigned connections = 1; connections < MOST_IN_CROWD; connections *= 10) {
        clear_crowd();
        while (crowd.count < connections)
            join(0, DEFAULT_WEIGHT, false);
        if (connections > 1)
            play_rounds(150);

        unsigned newcomer = join(1, DEFAULT_WEIGHT, false);
        play_rounds(2);
        assert_true(crowd.turns[newcomer] > 0);
        play_rounds(2000);
        assert_in_range(crowd.turns[newcomer], 997, 1003);
        for (unsigned i = 0; i < connections; i++)
            assert_in_range(crowd.turns[i], 1000 / connections - 3, 1000 / connections + 3);
    }
}

TEST(a_weight_is_its_users_and_is_not_multiplied_by_connections)
{
    clear_crowd();
    while (crowd.count < 10)
        join(0, DEFAULT_WEIGHT, false);

    unsigned heavy = join(1, 3 * DEFAULT_WEIGHT, false);
    play_rounds(2000);
    assert_in_range(crowd.turns[heavy], 1495, 1505);
}

TEST(the_latency_class_goes_first_but_starves_neither_its_own_user_nor_another)
{
    clear_crowd();

    unsigned other = join(0, DEFAULT_WEIGHT, false), own = join(1, DEFAULT_WEIGHT, false);
    play_rounds(100);

    unsigned urgent = join(1, DEFAULT_WEIGHT, true);
    play_rounds(10);
    assert_int_equal(crowd.turns[urgent], 10);
    play_rounds(4000);
    assert_in_range(crowd.turns[other], 1975, 2025);
    assert_in_range(crowd.turns[own], 975, 1025);
}

#define PLAYED(test) cmocka_unit_test_setup_teardown(test, seat_players, clear_lanes)

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAYED(a_short_request_goes_beside_a_graph_and_a_long_one_waits_for_it),
        PLAYED(a_short_request_does_not_pass_a_long_one_that_waits),
        PLAYED(only_what_is_outside_its_graphs_makes_another_lane_a_wait),
        PLAYED(a_brief_request_takes_the_line_only_if_no_other_lane_is_empty),
        PLAYED(a_queue_that_is_forgotten_twice_frees_its_home_once),
        PLAYED(a_crowd_passes_with_time_even_on_an_idle_device),
        PLAYED(a_user_gets_half_and_goes_next_however_many_connections_another_has),
        PLAYED(a_weight_is_its_users_and_is_not_multiplied_by_connections),
        PLAYED(the_latency_class_goes_first_but_starves_neither_its_own_user_nor_another),
    };

    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
