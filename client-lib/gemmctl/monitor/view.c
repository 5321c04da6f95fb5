#include "client-lib/gemmctl/monitor/view.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define CLEAR_SCREEN "\033[H\033[J"
#define MIN_INTERVAL_S 0.01
#define MAX_INTERVAL_S 86400
#define TOP_NOT_GIVEN UINT64_MAX

struct viewing {
    const struct view *view;
    bool json, prometheus;
    double interval_s; /* NaN: it is shown once */
    uint64_t frames, top;
};

static void show(const struct viewing *viewing, const struct snapshot *snapshot)
{
    if (viewing->prometheus) {
        viewing->view->print_metrics(snapshot, viewing->top);
    } else if (viewing->json) {
        cJSON *root = cJSON_CreateObject();

        json_add_count(root, "uptime_ms", snapshot->report->uptime_ms);
        if (snapshot->interval_s > 0)
            cJSON_AddNumberToObject(root, "interval_ms", snapshot->interval_s * 1e3);
        viewing->view->add_json(root, snapshot, viewing->top);
        json_print(root, !isnan(viewing->interval_s));
    } else {
        viewing->view->print(snapshot, viewing->top);
    }
}

static void show_frame(const struct viewing *viewing, const struct snapshot *snapshot)
{
    if (!viewing->json && isatty(STDOUT_FILENO))
        fputs(CLEAR_SCREEN, stdout);
    else if (!viewing->json && snapshot->interval_s > 0)
        putchar('\n');
    show(viewing, snapshot);
    flush_output();
}

/* Everything is fetched, since what is busiest now need not have been so overall. */
static void watch(const struct viewing *viewing)
{
    struct timespec pause = timespec_of_ns((int64_t)(viewing->interval_s * NS_PER_S));
    struct snapshot before = snapshot_take(viewing->view->listed, MAX_LISTED);

    show_frame(viewing, &before);
    for (uint64_t shown = 1; shown != viewing->frames; shown++) {
        nanosleep(&pause, NULL);

        struct snapshot now = snapshot_take(viewing->view->listed, MAX_LISTED);
        struct snapshot growth = snapshot_since(&now, &before);
        show_frame(viewing, &growth);
        snapshot_free(&growth);
        snapshot_free(&before);
        before = now;
    }
    snapshot_free(&before);
}

static void check_options(const struct viewing *viewing)
{
    bool watches = !isnan(viewing->interval_s);

    if (viewing->interval_s < MIN_INTERVAL_S || viewing->interval_s > MAX_INTERVAL_S)
        usage_error("--watch is %g but must be from %g to %d seconds", viewing->interval_s,
                    MIN_INTERVAL_S, MAX_INTERVAL_S);
    if (viewing->frames && !watches)
        usage_error("--count needs --watch");
    if (viewing->prometheus && (watches || viewing->json))
        usage_error("--prometheus cannot join --json or --watch");
    if (viewing->top > MAX_LISTED)
        usage_error("--top must be at most %d", MAX_LISTED);
}

int view_run(const struct view *view, const struct command *command, int argc, char **argv)
{
    struct viewing viewing = {view, .interval_s = NAN, .top = TOP_NOT_GIVEN};
    const struct flag flags[] = {
        JSON_FLAG(&viewing.json),
        {"watch", 0, FLAG_NUMBER, &viewing.interval_s, "show it every N seconds (1)", NULL, "1"},
        {"count", 0, FLAG_COUNT, &viewing.frames, "stop watching after this many"},
        {"device", 0, FLAG_TEXT, &connect_options.device, "only cpu, gpu, gpu:N or N"},
    };
    const struct flag top = {"top", 0, FLAG_COUNT, &viewing.top, "the most to list for a device"};
    const struct flag prometheus = {"prometheus", 0, FLAG_SWITCH, &viewing.prometheus,
                                    "print Prometheus's text format"};
    struct flag_group groups[] = {
        FLAG_GROUP(flags), {&top, view->listed != 0}, {&prometheus, view->print_metrics != NULL}};

    char **words =
        parse_flag_groups(command, argc, argv, groups, COUNT_OF(groups), view->wanted_words);
    if (view->arguments)
        *view->arguments = (struct view_arguments){words, viewing.top != TOP_NOT_GIVEN};
    if (viewing.top == TOP_NOT_GIVEN)
        viewing.top = view->default_top;
    check_options(&viewing);
    if (!isnan(viewing.interval_s)) {
        watch(&viewing);
        return EXIT_SUCCESS;
    }

    struct snapshot snapshot = snapshot_take(view->listed, (uint32_t)viewing.top);
    show(&viewing, &snapshot);
    snapshot_free(&snapshot);
    return EXIT_SUCCESS;
}
