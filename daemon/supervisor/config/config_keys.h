/* The keys of the config file, and where in a struct config their values go. */
#ifndef DAEMON_CONFIG_KEYS_H
#define DAEMON_CONFIG_KEYS_H

#include "daemon/supervisor/config/config.h"
#include "daemon/supervisor/config/quantity.h"

#define SHARE_EXAMPLE "{user: alice, weight: 200}"

enum value_kind {
    PATH,
    QUANTITY,
    WORD,
    WORD_SET,
    TEXT_LIST,
    SHARE_LIST,
    USER,
    GROUP,
    USER_LIST,
    GROUP_LIST
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order suits the table's rows */
struct key {
    const char *name;
    enum value_kind kind;
    size_t offset;
    const struct quantity *quantity;
    const struct vocabulary *words;
    const char *example;                                         /* of a list's contents */
    gemmd_status (*check)(const char *text, struct reason *why); /* of each text in one */
    bool reloads; /* a running daemon can take a new value */
};

extern const struct key config_keys[];
extern const size_t config_key_count;

#endif
