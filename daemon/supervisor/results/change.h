/* One change to the result table. It keeps the table within the tuning_results setting, and
 * notes which keys have changed, so that they can be saved and pushed. */
#ifndef DAEMON_CHANGE_H
#define DAEMON_CHANGE_H

#include "daemon/supervisor/results/table.h"
#include "proto/base/reason.h"

/* It starts as all zeros. */
struct table_change {
    Gemmd__Tuning **keys; /* of the entries that were added, replaced or removed */
    size_t count;
    struct result_entry *removed; /* kept for their keys, and linked by next_in_bucket */
    uint64_t added, replaced, kept, forgotten;
};

/* Takes over the entry. If this fails, the table is unchanged. */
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

/* An entry for an imported or shipped result. Its problem is put in canonical form, if this release
 * can parse it. NULL if there is no memory. */
struct result_entry *result_entry_from_file(const Gemmd__Tuning *tuning, bool is_shipped);

#endif
