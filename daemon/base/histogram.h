/* Counts of times, in eight buckets for each power of two. One thread adds, and any may read. */
#ifndef DAEMON_HISTOGRAM_H
#define DAEMON_HISTOGRAM_H

#include <stdatomic.h>
#include <stdint.h>

#include "proto/base/util.h"

#define HISTOGRAM_STEPS 8
#define HISTOGRAM_BUCKETS (40 * HISTOGRAM_STEPS) /* the last takes all beyond an hour */

struct histogram {
    _Atomic uint64_t counts[HISTOGRAM_BUCKETS];
};

/* For a counter with one writer, which can avoid the cost of an atomic addition. */
static inline void count_up(_Atomic uint64_t *counter, uint64_t amount)
{
    atomic_store_explicit(counter, atomic_load_explicit(counter, memory_order_relaxed) + amount,
                          memory_order_relaxed);
}

static inline void count_down(_Atomic uint64_t *counter, uint64_t amount)
{
    count_up(counter, -amount);
}

static inline void sum_up(_Atomic double *sum, double amount)
{
    atomic_store_explicit(sum, atomic_load_explicit(sum, memory_order_relaxed) + amount,
                          memory_order_relaxed);
}

static inline void histogram_add(struct histogram *histogram, uint64_t ns)
{
    uint64_t clamped = max_u64(ns, HISTOGRAM_STEPS);
    uint64_t shift = (uint64_t)(__builtin_clzll(HISTOGRAM_STEPS) - __builtin_clzll(clamped));
    uint64_t bucket = shift * HISTOGRAM_STEPS + (clamped >> shift) - HISTOGRAM_STEPS;

    count_up(&histogram->counts[min_u64(bucket, HISTOGRAM_BUCKETS - 1)], 1);
}

/* All of the bucket's times are below this. */
static inline uint64_t histogram_bound_ns(unsigned bucket)
{
    return (uint64_t)(HISTOGRAM_STEPS + bucket % HISTOGRAM_STEPS + 1) << bucket / HISTOGRAM_STEPS;
}

/* The bound below which this fraction of the times lie, or 0 if there are none. */
static inline uint64_t histogram_quantile_ns(const struct histogram *histogram, double fraction)
{
    uint64_t total = 0, seen = 0;

    for (unsigned i = 0; i < HISTOGRAM_BUCKETS; i++)
        total += histogram->counts[i];
    for (unsigned i = 0; total && i < HISTOGRAM_BUCKETS; i++) {
        seen += histogram->counts[i];
        if ((double)seen >= fraction * (double)total)
            return histogram_bound_ns(i);
    }
    return 0;
}

#endif
