/* gemmctl log and gemmctl check-numerics. */
#include <inttypes.h>
#include <stdlib.h>

#include "client-lib/gemmctl/base/cli.h"
#include "client-lib/gemmctl/base/json.h"
#include "client-lib/gemmctl/monitor/snapshot.h"

enum {
    UNCHANGED,
    ON,
    OFF
};
WORDS(switch_words, {ON, "on"}, {OFF, "off"});

/* The daemon is the judge of the values, and one that it refuses is the caller's mistake. */
static Gemmd__Reply *adjust_daemon(Gemmd__Adjust *adjust)
{
    Gemmd__Reply *reply;
    gemmd_status status =
        try_asking(REQUEST(ADJUST, adjust, adjust), GEMMD__REPLY__BODY_DIAGNOSTICS, &reply);

    if (status == GEMMD_INVALID && *adjust->log_level)
        usage_error("%s", gemmd_last_error());
    if (status != GEMMD_OK)
        fatal("%s", gemmd_last_error());
    return reply;
}

int run_log(const struct command *self, int argc, char **argv)
{
    Gemmd__Adjust adjust = GEMMD__ADJUST__INIT;
    uint32_t bench = UNCHANGED, profile = UNCHANGED;
    const char *level = NULL;
    bool json = false;
    const struct flag flags[] = {
        {"level", 0, FLAG_TEXT, &level, "error, warning, info or debug"},
        {"bench", 0, FLAG_WORD, &bench, "log each new problem as a command", &switch_words},
        {"profile", 0, FLAG_WORD, &profile, "log each problem's calls", &switch_words},
        JSON_FLAG(&json),
    };

    parse_flags(self, argc, argv, flags, COUNT_OF(flags), 0);
    if (level && !*level)
        usage_error("--level needs a value");
    if (level)
        adjust.log_level = (char *)level;
    adjust.bench_log = bench == ON;
    adjust.profile_log = profile == ON;
    if (bench != UNCHANGED)
        adjust.set_bench_log_case = GEMMD__ADJUST__SET_BENCH_LOG_BENCH_LOG;
    if (profile != UNCHANGED)
        adjust.set_profile_log_case = GEMMD__ADJUST__SET_PROFILE_LOG_PROFILE_LOG;

    Gemmd__Reply *reply = adjust_daemon(&adjust);
    const Gemmd__Diagnostics *now = reply->diagnostics;
    if (json)
        json_print_message(&now->base);
    else
        printf("level    %s\nbench    %s\nprofile  %s\n", now->log_level,
               word_name(&switch_words, now->bench_log ? ON : OFF),
               word_name(&switch_words, now->profile_log ? ON : OFF));
    reply_free(reply);
    return EXIT_SUCCESS;
}

/* Exits if no device has that client. */
static uint32_t interval_of_client(uint64_t id)
{
    struct snapshot snapshot = snapshot_take(LIST_CLIENTS, MAX_LISTED);
    uint32_t every = 0;
    bool is_found = false;

    FOR_EACH_DEVICE(device, &snapshot) {
        for (size_t i = 0; i < device->activity->n_clients; i++) {
            if (device->activity->clients[i]->id == id) {
                every = device->activity->clients[i]->check_numerics;
                is_found = true;
            }
        }
    }
    snapshot_free(&snapshot);
    if (!is_found)
        fatal("there is no client %" PRIu64 "; 'gemmctl clients' lists them", id);
    return every;
}

static void print_interval(const char *whose, uint32_t every)
{
    if (every == 0)
        printf("%s: off\n", whose);
    else if (every == 1)
        printf("%s: every request\n", whose);
    else
        printf("%s: 1 request in %u\n", whose, every);
}

static void print_numerics(const Gemmd__Diagnostics *all, uint64_t client, uint32_t every,
                           bool json)
{
    char whose[32];

    if (json) {
        cJSON *root = cJSON_CreateObject();

        json_add_fields(root, &all->base);
        if (client) {
            json_add_count(root, "client", client);
            json_add_count(root, "client_check_numerics", every);
        }
        json_print(root, false);
        return;
    }
    print_interval("all clients", all->check_numerics);
    snprintf(whose, sizeof whose, "client %" PRIu64, client);
    if (client)
        print_interval(whose, every);
}

int run_check_numerics(const struct command *self, int argc, char **argv)
{
    Gemmd__Adjust adjust = GEMMD__ADJUST__INIT;
    uint64_t every = 0, client = 0;
    bool off = false, json = false;
    const struct flag flags[] = {
        {"every", 0, FLAG_COUNT, &every, "search the outputs of every Nth request"},
        {"client", 0, FLAG_COUNT, &client, "only for this one, from 'gemmctl clients'"},
        {"off", 0, FLAG_SWITCH, &off, "search none"},
        JSON_FLAG(&json),
    };
    struct flag_group groups[] = {{flags, 1}, {flags + 1, 1}, {flags + 2, COUNT_OF(flags) - 2}};

    parse_flag_groups(self, argc, argv, groups, COUNT_OF(groups), 0);
    if (groups[0].given && (off || every == 0 || every > UINT32_MAX))
        usage_error("--every must be from 1 to %u, and cannot join --off", UINT32_MAX);
    if (groups[1].given && client == 0)
        usage_error("--client must be 1 or more, as 'gemmctl clients' lists them");
    if (every || off) {
        adjust.set_check_numerics_case = GEMMD__ADJUST__SET_CHECK_NUMERICS_CHECK_NUMERICS;
        adjust.check_numerics = (uint32_t)every;
        adjust.client = client;
    } else if (client) {
        every = interval_of_client(client);
    }

    Gemmd__Reply *reply = adjust_daemon(&adjust);
    print_numerics(reply->diagnostics, client, (uint32_t)every, json);
    reply_free(reply);
    return EXIT_SUCCESS;
}
