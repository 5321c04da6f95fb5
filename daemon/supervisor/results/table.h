/* Every tuning result that the daemon knows, for whatever device. A result's key is its device's
 * architecture, chip and count of compute units, and its problem. */
#ifndef DAEMON_TABLE_H
#define DAEMON_TABLE_H

#include "daemon/base/list.h"
#include "proto/tuning_table.h"

#define ORIGIN_BACKGROUND "background"
#define ORIGIN_REQUESTED "requested"
#define ORIGIN_IMPORTED "imported"
#define ORIGIN_SHIPPED "shipped"

struct ledger_entry {
    struct list node; /* the oldest first */
    struct ledger_entry *next_in_bucket;
    uint64_t serial; /* rising, from 1 */
    bool is_shipped; /* it lies beneath any other of its key, and is never stored or removed */
    Gemmd__Tuning *tuning;
};

struct ledger {
    struct list entries;
    size_t stored_count;
};

extern struct ledger ledger;

/* With a copy of the result, or NULL if there is no memory. */
struct ledger_entry *ledger_entry_create(const Gemmd__Tuning *tuning, bool is_shipped);
void ledger_entry_free(struct ledger_entry *entry);

void ledger_add(struct ledger_entry *entry);
void ledger_remove(struct ledger_entry *entry);

/* The one of that result's key that is not shipped, or NULL. */
struct ledger_entry *ledger_find(const Gemmd__Tuning *key);

bool tuning_is_of_model(const Gemmd__Tuning *tuning, const Gemmd__Device *device);

/* What serves the device best: its own model's result, else its chip's, else its architecture's.
 * NULL if there is none. */
const struct ledger_entry *ledger_best_for(const Gemmd__Device *device, const char *problem);

/* The oldest of those that the background tuner made and would make again, or NULL. */
struct ledger_entry *ledger_most_expendable(void);
size_t ledger_expendable_count(void);

#endif
