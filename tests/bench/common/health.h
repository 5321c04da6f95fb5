/* A card that is too hot runs at a fraction of its speed, and its figures mean nothing. */
#ifndef TESTS_BENCH_COMMON_HEALTH_H
#define TESTS_BENCH_COMMON_HEALTH_H

/* Prints a line if the driver says that the card is slowed by anything but its power limit. */
void warn_if_throttled(void);

#endif
