/* What the daemon's counters mean, for the tables and for Prometheus. */
#ifndef GEMMCTL_COUNTERS_H
#define GEMMCTL_COUNTERS_H

#include "client-lib/gemmctl/base/admin.h"
#include "client-lib/gemmctl/base/table.h"

enum counter_unit {
    UNIT_COUNT,
    UNIT_BYTES,
    UNIT_NS
};

struct counter_kind {
    const char *name;
    bool is_total; /* it only rises; else it is a gauge */
    enum counter_unit unit;
    const char *heading, *metric, *help;
};

extern const struct counter_kind counter_kinds[];
extern const size_t counter_kind_count;

/* NULL for one that this release does not know. */
const struct counter_kind *counter_kind_of(const char *name);

/* Of a device's report or a client's. */
#define COUNTER(report, name) counter_value((report)->counters, (report)->n_counters, name)

/* The names end with NULL. Over an interval, totals are shown as rates, and times as shares. */
void table_add_counter_headings(struct table *table, const char *const *names, double interval_s);
void table_add_counters(struct table *table, const char *const *names, double interval_s,
                        Gemmd__Counter *const *counters, size_t count);
void table_add_amount(struct table *table, const char *name, double interval_s, double value);

/* A bound that this share of the device's requests stayed below; 0 if there were none. */
uint64_t latency_percentile_ns(const Gemmd__DeviceReport *device, double share);

#endif
