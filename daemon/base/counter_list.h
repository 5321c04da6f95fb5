/* Builds the list of named counters in a report. */
#ifndef DAEMON_COUNTER_LIST_H
#define DAEMON_COUNTER_LIST_H

#include "gemmd.pb-c.h"

/* Fills storage[*count], and adds it to a message's list. */
static inline void counter_list_add(Gemmd__Counter *storage, Gemmd__Counter **list, size_t *count,
                                    const char *name, double value)
{
    Gemmd__Counter *counter = &storage[*count];

    gemmd__counter__init(counter);
    counter->name = (char *)name;
    counter->value = value;
    list[(*count)++] = counter;
}

#endif
