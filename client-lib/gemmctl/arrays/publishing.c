/* gemmctl buffers remove. */
#include <fnmatch.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "client-lib/gemmctl/base/cli.h"
#include "client-lib/gemmctl/base/json.h"
#include "client-lib/gemmctl/base/text.h"
#include "client-lib/gemmctl/monitor/published_list.h"

static uint32_t uid_of(const char *user)
{
    char *end;
    unsigned long long number = strtoull(user, &end, 10);

    if (*user >= '0' && *user <= '9' && !*end && number < UINT32_MAX)
        return (uint32_t)number;

    const struct passwd *entry = getpwnam(user);
    if (!entry)
        usage_error("this machine has no user named \"%s\"", user);
    return entry->pw_uid;
}

struct removal {
    uint32_t owner;
    struct link link;
    struct published_buffers published;
    struct text_set listed, removed_names;
    cJSON *removed;
};

/* A name that is given twice, or matches two patterns, is removed once. */
static bool remove_name(struct removal *removal, const char *name)
{
    Gemmd__Unpublish unpublish = GEMMD__UNPUBLISH__INIT;
    struct answer answer;

    if (!text_set_add(&removal->removed_names, name))
        return true;
    unpublish.name = (char *)name;
    unpublish.set_owner_case = GEMMD__UNPUBLISH__SET_OWNER_OWNER;
    unpublish.owner = removal->owner;
    if (link_call(&removal->link, REQUEST(UNPUBLISH, unpublish, &unpublish), -1,
                  GEMMD__REPLY__BODY__NOT_SET, &answer) != GEMMD_OK) {
        note("%s", gemmd_last_error());
        return false;
    }
    answer_clear(&answer);
    cJSON_AddItemToArray(removal->removed, cJSON_CreateString(name));
    return true;
}

/* A name that looks like a pattern means itself if it is in use. */
static bool remove_matching(struct removal *removal, const char *pattern)
{
    Gemmd__PublishedReport **items = removal->published.items;
    bool has_matched = false, is_clean = true;

    if (!is_pattern(pattern) || text_set_has(&removal->listed, pattern))
        return remove_name(removal, pattern);
    for (size_t i = 0; i < removal->published.count; i++) {
        if (holds_name(items[i], removal->owner) && fnmatch(pattern, items[i]->name, 0) == 0) {
            has_matched = true;
            is_clean &= remove_name(removal, items[i]->name);
        }
    }
    return has_matched ? is_clean : remove_name(removal, pattern);
}

/* Names are the same on every device, and there is always a CPU. */
static void open_link(struct link *link)
{
    gemmd_connect_options options = connect_options;
    struct answer welcome;

    options.device = "cpu";
    must(link_open(link, &options, false, &welcome));
    answer_clear(&welcome);
}

int run_buffers_remove(const struct command *self, int argc, char **argv)
{
    const char *user = NULL;
    bool json = false, is_clean = true;
    const struct flag flags[] = {
        {"user", 0, FLAG_TEXT, &user, "whose they are, for root and the daemon's user"},
        JSON_FLAG(&json),
    };
    char **names = parse_flags(self, argc, argv, flags, COUNT_OF(flags), ANY_FILES);
    struct removal removal = {user ? uid_of(user) : geteuid()};

    if (!*names)
        usage_error("buffers remove needs a name, or a pattern such as 'model/*'");
    open_link(&removal.link);

    cJSON *root = cJSON_CreateObject();
    removal.removed = cJSON_AddArrayToObject(root, "removed");
    removal.published = ask_for_published();
    removal.listed = names_owned_by(&removal.published, removal.owner);
    for (; *names; names++)
        is_clean &= remove_matching(&removal, *names);
    text_set_free(&removal.listed);
    text_set_free(&removal.removed_names);
    published_buffers_free(&removal.published);
    link_close(&removal.link);
    if (json) {
        json_print(root, false);
    } else {
        printf("Removed %d.\n", cJSON_GetArraySize(removal.removed));
        cJSON_Delete(root);
    }
    return is_clean ? EXIT_SUCCESS : EXIT_FAILURE;
}
