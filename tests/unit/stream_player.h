/* Takes down a staged call's steps, and plays them on the CPU in any order that their events allow.
 */
#ifndef TESTS_STREAM_PLAYER_H
#define TESTS_STREAM_PLAYER_H

#include "daemon/device/device.h"

/* Starts a recording. */
struct steps *player_steps(void);

/* One stream runs as far ahead as it can, and another lags as far behind. */
void player_play(struct device *cpu, uint64_t *random);

#endif
