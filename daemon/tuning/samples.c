#include "daemon/tuning/samples.h"

#include <math.h>

#define MIN_GAIN 0.005
#define MIN_ROUNDS 3

/* A median's standard error, times the root of the count, over the median absolute deviation. */
#define ERROR_PER_DEVIATION 1.86
#define STANDARD_ERRORS 2.0

double median_of(const double *values, unsigned count)
{
    double sorted[MAX_SAMPLES] = {0};

    for (unsigned i = 0; i < count; i++) {
        unsigned at = i;

        for (; at > 0 && sorted[at - 1] > values[i]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = values[i];
    }
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

bool gain_is_above_noise(const double *incumbent_ns, const double *challenger_ns, unsigned rounds)
{
    double gains[MAX_SAMPLES], deviations[MAX_SAMPLES];
    unsigned losses = 0;

    if (rounds < MIN_ROUNDS)
        return false;
    for (unsigned i = 0; i < rounds; i++) {
        gains[i] = log(incumbent_ns[i] / challenger_ns[i]);
        losses += gains[i] <= 0;
    }

    double gain = median_of(gains, rounds);
    for (unsigned i = 0; i < rounds; i++)
        deviations[i] = fabs(gains[i] - gain);

    double error = ERROR_PER_DEVIATION * median_of(deviations, rounds) / sqrt(rounds);
    return gain > fmax(MIN_GAIN, STANDARD_ERRORS * error) && 3 * losses < rounds;
}
