#include "daemon/worker/engine/heartbeat.h"

#include "daemon/worker/client/state.h"

_Static_assert(MAX_LANES <= HEARTBEAT_STREAMS, "each lane has a sign");

void pulse_of_loop(void)
{
    count_up(&worker.counters->heartbeat.beats[BEAT_OF_LOOP], 1);
}

void pulse_of_engine(void)
{
    count_up(&worker.counters->heartbeat.beats[BEAT_OF_ENGINE], 1);
}

void pulse_of_lane(unsigned lane, bool has_work)
{
    static uint64_t moves;
    static unsigned busy_lanes;
    struct heartbeat *heartbeat = &worker.counters->heartbeat;

    atomic_store_explicit(&heartbeat->beats[BEAT_OF_STREAM + lane], has_work ? ++moves : 0,
                          memory_order_relaxed);
    busy_lanes = has_work ? busy_lanes | 1u << lane : busy_lanes & ~(1u << lane);
    if (!busy_lanes)
        atomic_store_explicit(&heartbeat->longest_ns, 0, memory_order_relaxed);
}

void pulse_expect(double estimate_ns)
{
    struct heartbeat *heartbeat = &worker.counters->heartbeat;

    if (estimate_ns > heartbeat->longest_ns)
        atomic_store_explicit(&heartbeat->longest_ns, estimate_ns, memory_order_relaxed);
}
