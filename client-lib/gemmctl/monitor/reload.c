/* gemmctl reload. */
#include <stdlib.h>

#include "client-lib/gemmctl/base/ask.h"
#include "client-lib/gemmctl/base/cli.h"
#include "client-lib/gemmctl/base/json.h"

static void print_keys(const char *lead, char *const *keys, size_t count)
{
    for (size_t i = 0; i < count; i++)
        printf("%s%s%s", i ? ", " : lead, keys[i], i + 1 == count ? "\n" : "");
}

static void add_keys(cJSON *root, const char *name, char *const *keys, size_t count)
{
    cJSON *list = cJSON_AddArrayToObject(root, name);

    for (size_t i = 0; i < count; i++)
        cJSON_AddItemToArray(list, cJSON_CreateString(keys[i]));
}

int run_reload(const struct command *self, int argc, char **argv)
{
    Gemmd__Reload reload = GEMMD__RELOAD__INIT;
    bool json = false;
    const struct flag flags[] = {JSON_FLAG(&json)};

    parse_flags(self, argc, argv, flags, COUNT_OF(flags), 0);

    Gemmd__Reply *reply = ask(REQUEST(RELOAD, reload, &reload), GEMMD__REPLY__BODY_RELOADED);
    const Gemmd__Reloaded *keys = reply->reloaded;
    if (json) {
        cJSON *root = cJSON_CreateObject();

        add_keys(root, "applied", keys->applied, keys->n_applied);
        add_keys(root, "needs_restart", keys->needs_restart, keys->n_needs_restart);
        json_print(root, false);
    } else if (keys->n_applied + keys->n_needs_restart == 0) {
        puts("The config has not changed.");
    } else {
        print_keys("Now in force: ", keys->applied, keys->n_applied);
        print_keys("In force after a restart: ", keys->needs_restart, keys->n_needs_restart);
    }
    reply_free(reply);
    return EXIT_SUCCESS;
}
