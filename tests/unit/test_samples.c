/* The statistics behind the tuner's verdicts and the latency percentiles. */
#include "daemon/base/histogram.h"
#include "daemon/tuning/samples.h"
#include "kernels/reference/sample.h"
#include "tests/support/test.h"

#define ROUNDS 11
#define RACES 1000

/* Of RACES, with each time up to `noise` off, and all of them drifting by a fifth. */
static unsigned upsets(double gain, double noise)
{
    uint64_t random = 7;
    unsigned count = 0;

    for (int race = 0; race < RACES; race++) {
        double times[2][ROUNDS];

        for (int i = 0; i < 2 * ROUNDS; i++) {
            double error = noise * ((double)(random_next(&random) >> 11) * 0x1p-52 - 1);
            int side = i % 2, round = i / 2;

            times[side][round] = (1 + 0.02 * round) * (1 + error) * (1 - side * gain);
        }
        count += gain_is_above_noise(times[0], times[1], ROUNDS);
    }
    return count;
}

TEST(only_a_gain_above_the_noise_changes_the_choice)
{
    assert_in_range(upsets(0, 0.05), 0, RACES / 10);
    assert_int_equal(upsets(0.004, 0), 0);
    assert_int_equal(upsets(-0.1, 0.05), 0);
    assert_int_equal(upsets(0.02, 0.005), RACES);
    assert_in_range(upsets(0.1, 0.05), RACES * 99 / 100, RACES);
    assert_false(gain_is_above_noise((double[]){9, 9}, (double[]){1, 1}, 2));
}

TEST(a_percentile_is_at_most_an_eighth_above_the_truth)
{
    static struct histogram histogram;

    assert_int_equal(histogram_quantile_ns(&histogram, 0.5), 0);
    for (uint64_t ns = 8; ns < 3600 * NS_PER_S; ns += ns / 23 + 1) {
        memset(&histogram, 0, sizeof histogram);
        for (int i = 0; i < 100; i++)
            histogram_add(&histogram, i < 49 ? 0 : (i == 49 ? ns : UINT64_MAX));
        assert_in_range(histogram_quantile_ns(&histogram, 0.5), ns + 1, ns + ns / 8);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_gain_above_the_noise_changes_the_choice),
        cmocka_unit_test(a_percentile_is_at_most_an_eighth_above_the_truth),
    };

    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
