/* The daemon's settings. config/gemmd.yaml describes each. */
#ifndef DAEMON_CONFIG_H
#define DAEMON_CONFIG_H

#include <limits.h>
#include <stdbool.h>

#include "proto/reason.h"
#include "proto/words.h"

#define SYSTEM_CONFIG_PATH "/etc/gemmd/gemmd.yaml"
#define SYSTEM_STATE_DIR "/var/lib/gemmd"

/* In the order in which their GPUs are numbered. */
enum runtime {
    RUNTIME_CUDA,
    RUNTIME_HIP,
    RUNTIME_COUNT
};

extern const struct vocabulary runtime_words;

enum tuning_mode {
    TUNING_OFF,
    TUNING_MANUAL,
    TUNING_BACKGROUND,
};

struct text_list {
    char **texts;
    size_t count;
};

struct share_rule {
    bool is_for_group;
    uint32_t id;
    uint64_t weight; /* 0: the default */
    uint64_t is_urgent;
};

struct share_list {
    struct share_rule *rules;
    size_t count;
};

struct config {
    char socket[PATH_MAX];
    uint64_t socket_mode;
    char state_dir[PATH_MAX]; /* empty: the usual one */
    uint64_t log_level, bench_log, profile_log, check_numerics;
    uint64_t runtimes;                       /* a bit for each */
    char libraries[RUNTIME_COUNT][PATH_MAX]; /* empty: the usual names */
    struct text_list gpus;                   /* all, if its texts are NULL */
    struct share_list shares;
    uint64_t cpu_threads;
    uint64_t host_memory_bytes;
    uint64_t staging_bytes;
    uint64_t imports, import_timeout_ms;
    uint64_t hello_timeout_ms, stop_timeout_ms;

    uint64_t tuning, shipped_tuning, check_solutions;
    uint64_t tuning_idle_ms, tuning_share_percent, tuning_time_ms, tuning_bytes, tuning_results;
    struct text_list tune_at_start;
};

void config_set_defaults(struct config *config);

/* Overrides what the file names. A mistake is reported with the file and the line. */
gemmd_status config_read(struct config *config, const char *path, struct reason *why);

void config_clear(struct config *config);

#endif
