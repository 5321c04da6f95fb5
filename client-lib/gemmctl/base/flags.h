/* Options, from tables that give both the parsing and the help. */
#ifndef GEMMCTL_FLAGS_H
#define GEMMCTL_FLAGS_H

#include "proto/base/reason.h"
#include "proto/base/util.h"
#include "proto/words.h"

enum flag_kind {
    FLAG_SWITCH, /* bool */
    FLAG_TEXT,   /* const char * */
    FLAG_TEXTS,  /* struct texts: it may be repeated */
    FLAG_COUNT,  /* uint64_t */
    FLAG_COUNTS, /* struct counts: it may be repeated */
    FLAG_NUMBER, /* double */
    FLAG_WORD,   /* uint32_t, from `words` */
    FLAG_TYPE,   /* gemmd_type, with or without hipBLASLt's "_r" */
    FLAG_TOGGLE, /* bool: a switch that a word of `truth_words` may follow, as in "-v 1" */
    /* These are hipblaslt-bench's, and their help says why they mean nothing here. */
    FLAG_IDLE_TOGGLE, /* it is taken, with a note */
    FLAG_IDLE_VALUE,  /* likewise, with any value */
    FLAG_FIXED,       /* only 0 is taken, or the text at `value` */
    FLAG_REFUSED,     /* it is taken only if it is switched off */
};

struct counts {
    uint64_t values[GEMMD_MAX_GROUP];
    size_t count;
};

struct texts {
    const char *values[32];
    size_t count;
};

struct flag {
    const char *name;
    char letter;
    enum flag_kind kind;
    void *value;
    const char *help;
    const struct vocabulary *words;
    const char *implied;               /* the value, unless a number or one of its words follows */
    const struct vocabulary *synonyms; /* more words, which the help leaves out */
};

struct flag_group {
    const struct flag *flags;
    size_t count;
    bool is_ignored;   /* its flags are taken, but do nothing and are left out of the help */
    const char *given; /* set to the name of one that was given */
};

#define FLAG_GROUP(flags) ((struct flag_group){flags, COUNT_OF(flags)})
#define JSON_FLAG(json)                                         \
    {                                                           \
        "json", 0, FLAG_SWITCH, json, "print JSON, for scripts" \
    }

#define WORDS(name, ...)                                     \
    static const struct word name##_table[] = {__VA_ARGS__}; \
    static const struct vocabulary name = {name##_table, COUNT_OF(name##_table)}

extern const struct vocabulary truth_words;

/* Whether it needs no value, and means "on" without one. */
bool flag_is_switch(const struct flag *flag);

/* --socket and --help. */
extern const struct flag_group common_flags;

/* argv[0] is passed over. The words that are not options move to the end, from argv[*rest] on. */
gemmd_status flags_read(int argc, char **argv, struct flag_group *groups, size_t group_count,
                        int *rest, struct reason *why);

/* NULL if the group has none of that name. */
const struct flag *flag_named(const struct flag_group *group, const char *name);

struct command;
#define ANY_FILES (-1)

/* These read a command line, with the common flags too, and exit after --help or a wrong call.
 * They return the `wanted` words that are not options, which a NULL follows. */
char **parse_flag_groups(const struct command *command, int argc, char **argv,
                         struct flag_group *groups, size_t group_count, int wanted);
char **parse_flags(const struct command *command, int argc, char **argv, const struct flag *flags,
                   size_t flag_count, int wanted);

#endif
