/* A cost model's constant that tests/bench/cost_model/fit_rates.c fits. That program makes them
 * variables. */
#ifndef KERNELS_HOPPER_RATE_H
#define KERNELS_HOPPER_RATE_H

#ifndef RATE
#define RATE(name, value) static const double name = (value);
#endif

#endif
