/* The commands that watch the daemon and adjust it. A report takes a snapshot of the daemon's
 * counters and lists (snapshot.h), and a view prints that, once or over and over, for people or for
 * scripts. Rates come from the difference between two snapshots. counters.h says what each counter
 * means, for the tables and for Prometheus. */
#ifndef GEMMCTL_VIEW_H
#define GEMMCTL_VIEW_H

#include "client-lib/gemmctl/base/cli.h"
#include "client-lib/gemmctl/base/json.h"
#include "client-lib/gemmctl/monitor/snapshot.h"

struct view_arguments {
    char **words; /* those that are not options; a NULL follows */
    bool has_top;
};

/* `top` is the most rows of each list to show for one device. */
struct view {
    unsigned listed;
    uint64_t default_top;
    void (*print)(const struct snapshot *snapshot, size_t top);
    void (*add_json)(cJSON *root, const struct snapshot *snapshot, size_t top);
    void (*print_metrics)(const struct snapshot *snapshot, size_t top); /* may be NULL */
    int wanted_words;                                                   /* as for parse_flags() */
    struct view_arguments *arguments; /* filled in before it is shown; may be NULL */
};

int view_run(const struct view *view, const struct command *command, int argc, char **argv);

void print_prometheus(const struct snapshot *snapshot, size_t top);

/* The table of gemmctl clients. */
void print_clients(const struct snapshot *snapshot, size_t top);

#endif
