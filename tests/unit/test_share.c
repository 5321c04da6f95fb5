/* The order in which clients get the device, played out on made-up times. */
#include "daemon/worker/share.h"
#include "tests/support/test.h"

struct player {
    struct share share;
    double request_ns, had_ns;
};

/* Both always have work. */
static void play(struct player *a, struct player *b, double span_ns)
{
    a->had_ns = b->had_ns = 0;
    while (a->had_ns + b->had_ns < span_ns) {
        struct player *next = share_standing(&a->share) <= share_standing(&b->share) ? a : b;

        share_note_front(share_standing(&next->share));
        share_charge(&next->share, next->request_ns);
        next->had_ns += next->request_ns;
    }
}

static unsigned percent_of(const struct player *one, const struct player *other)
{
    return (unsigned)(100 * one->had_ns / (one->had_ns + other->had_ns) + 0.5);
}

TEST(time_is_shared_by_weight_whatever_the_requests_lengths)
{
    struct player small = {{100}, 5e3}, large = {{100}, 1e6}, heavy = {{300}, 2e4};

    play(&small, &large, 1e9);
    assert_int_equal(percent_of(&small, &large), 50);
    play(&heavy, &large, 1e9);
    assert_int_equal(percent_of(&heavy, &large), 75);
}

TEST(idle_time_is_no_claim_on_the_future)
{
    struct player first = {{100}, 1e5}, second = {{100}, 1e5}, late = {{100}, 1e5};

    play(&first, &second, 10e9);
    play(&late, &first, 2e8);
    assert_in_range(percent_of(&late, &first), 50, 51);
}

TEST(the_latency_class_goes_first_but_gets_no_larger_share)
{
    struct player urgent = {{100, true}, 1e5}, usual = {{100}, 1e5};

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

    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
