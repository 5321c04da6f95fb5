/* Drawing conclusions from times that are noisy. */
#ifndef DAEMON_SAMPLES_H
#define DAEMON_SAMPLES_H

#include <stdbool.h>

#define MAX_SAMPLES 64

/* Of 1 to MAX_SAMPLES values. */
double median_of(const double *values, unsigned count);

/* Each pair of times is from one round, so that a drift in the device's clock cancels. */
bool gain_is_above_noise(const double *incumbent_ns, const double *challenger_ns, unsigned rounds);

#endif
