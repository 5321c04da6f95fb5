/* One change to the ledger: which entries it adds and removes, within the ledger's limit. */
#ifndef DAEMON_CHANGE_H
#define DAEMON_CHANGE_H

#include "daemon/supervisor/results/table.h"
#include "proto/reason.h"

/* All zeros is an empty one. */
struct table_change {
    Gemmd__Tuning **keys; /* of all that has changed */
    size_t count;
    struct result_entry *removed; /* kept for their keys, and linked by next_in_bucket */
    uint64_t added, replaced, kept, forgotten;
};

/* Takes the entry. If it fails, the ledger is as it was. */
gemmd_status change_add_result(struct table_change *change, struct result_entry *entry,
                               struct reason *why);

/* Likewise, for an entry whose one timing is a fault, which joins what is known of its problem. */
gemmd_status change_add_fault(struct table_change *change, struct result_entry *entry,
                              struct reason *why);

/* A list with a mistake in it, or one that would pass the limit, changes nothing. */
gemmd_status change_import(struct table_change *change, const Gemmd__TuningList *list,
                           struct reason *why);

/* A NULL model or an empty problem stands for all. */
gemmd_status change_forget(struct table_change *change, const Gemmd__Device *model,
                           const char *problem, struct reason *why);

void change_clear(struct table_change *change);

/* With its problem in the usual words, if this release can read it. NULL if there is no memory. */
struct result_entry *result_entry_from_file(const Gemmd__Tuning *tuning, bool is_shipped);

#endif
