/* The config file, and a reload from the defaults to it. */
#include <grp.h>
#include <pwd.h>

#include "daemon/supervisor/config/config.h"
#include "tests/fuzz/fuzz.h"

/* In place of the machine's accounts, which may lie in a directory service. */
struct passwd *__wrap_getpwnam(const char *name);
struct group *__wrap_getgrnam(const char *name);

struct passwd *__wrap_getpwnam(const char *name)
{
    static struct passwd user = {.pw_uid = 1000};

    return strlen(name) < 8 ? &user : NULL;
}

struct group *__wrap_getgrnam(const char *name)
{
    static struct group group = {.gr_gid = 1000};

    return strlen(name) < 8 ? &group : NULL;
}

static gemmd_status parse(struct config *config, const uint8_t *data, size_t size)
{
    struct reason why;

    config_set_defaults(config);

    gemmd_status status = config_parse(config, "file", (const char *)data, size, &why);
    REQUIRE(status == GEMMD_OK || (strncmp(why.text, "file:", 5) == 0 && why.text[5] > '0'));
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct config running, fresh;
    struct config_changes changes;

    config_set_defaults(&running);
    for (int time = 0; time < 2 && parse(&fresh, data, size) == GEMMD_OK; time++) {
        config_update(&running, &fresh, &changes);
        config_clear(&fresh);
        REQUIRE(time == 0 || changes.applied_count == 0);
    }
    config_clear(&fresh);
    config_clear(&running);
    return 0;
}
