/* Comes first in fit_rates' sources, so that each RATE() is a variable that registers itself. */
#ifndef TESTS_BENCH_COST_MODEL_FITTED_RATE_H
#define TESTS_BENCH_COST_MODEL_FITTED_RATE_H

void register_rate(const char *name, double *value);

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `name` */
#define RATE(name, value)                                          \
    static double name = (value);                                  \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        register_rate(#name, &name);                               \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
