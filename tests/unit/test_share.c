/* The order in which clients get the device, played out on made-up times. */
#include "daemon/worker/client/share.h"
#include "tests/support/test.h"

struct player {
    struct share share;
    double request_ns, had_ns;
};

static struct player *next_of(struct player *const *players, size_t count)
{
    struct player *next = players[0];

    for (size_t i = 0; i < count; i++)
        players[i]->share.user->furthest_behind = NULL;
    for (size_t i = 0; i < count; i++)
        share_update_furthest_behind(&players[i]->share);
    for (size_t i = 0; i < count; i++)
        if (share_overall_virtual_time(&players[i]->share) <
            share_overall_virtual_time(&next->share))
            next = players[i];
    return next;
}

/* Both always have work. */
static void play(struct player *a, struct player *b, double span_ns)
{
    a->had_ns = b->had_ns = 0;
    while (a->had_ns + b->had_ns < span_ns) {
        struct player *next = next_of((struct player *const[]){a, b}, 2);

        share_advance_clocks(&next->share);
        share_charge(&next->share, next->request_ns);
        next->had_ns += next->request_ns;
    }
}

/* Each test runs twice: its players are one user's clients, and then each is a user. */
static bool is_one_user;

static struct player player_of(uint32_t weight, bool is_latency_class, double request_ns)
{
    static struct user_share users[32];
    static size_t count;

    return (struct player){{&users[is_one_user ? 0 : ++count], weight, is_latency_class},
                           request_ns};
}

static unsigned percent_of(const struct player *one, const struct player *other)
{
    return (unsigned)(100 * one->had_ns / (one->had_ns + other->had_ns) + 0.5);
}

TEST(time_is_shared_by_weight_whatever_the_requests_lengths)
{
    struct player small = player_of(100, false, 5e3), large = player_of(100, false, 1e6),
                  heavy = player_of(300, false, 2e4);

    play(&small, &large, 1e9);
    assert_int_equal(percent_of(&small, &large), 50);
    play(&heavy, &large, 1e9);
    assert_int_equal(percent_of(&heavy, &large), 75);
}

TEST(idle_time_is_no_claim_on_the_future)
{
    struct player first = player_of(100, false, 1e5), second = player_of(100, false, 1e5),
                  late = player_of(100, false, 1e5);

    play(&first, &second, 10e9);
    play(&late, &first, 2e8);
    assert_in_range(percent_of(&late, &first), 50, 51);
}

TEST(the_latency_class_goes_first_but_gets_no_larger_share)
{
    struct player urgent = player_of(100, true, 1e5), usual = player_of(100, false, 1e5);

    play(&urgent, &usual, 1e7);
    assert_int_equal(percent_of(&urgent, &usual), 100);
    play(&urgent, &usual, 4e9);
    assert_int_equal(percent_of(&urgent, &usual), 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(time_is_shared_by_weight_whatever_the_requests_lengths),
        cmocka_unit_test(idle_time_is_no_claim_on_the_future),
        cmocka_unit_test(the_latency_class_goes_first_but_gets_no_larger_share),
    };

    int failures = cmocka_run_group_tests(tests, NULL, NULL);

    is_one_user = true;
    return failures + cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
