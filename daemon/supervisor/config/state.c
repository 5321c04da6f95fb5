#include "daemon/supervisor/config/state.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "proto/base/util.h"

struct supervisor supervisor;

static const char *absolute_setting(const char *name)
{
    const char *value = getenv(name);

    return value && *value == '/' ? value : NULL;
}

static void find_default(char path[PATH_MAX])
{
    const char *of_service = absolute_setting("STATE_DIRECTORY");
    const char *of_user = absolute_setting("XDG_STATE_HOME"), *home = absolute_setting("HOME");

    if (of_service)
        snprintf(path, PATH_MAX, "%.*s", (int)strcspn(of_service, ":"), of_service);
    else if (of_user && geteuid() != 0)
        snprintf(path, PATH_MAX, "%s/gemmd", of_user);
    else if (home && geteuid() != 0)
        snprintf(path, PATH_MAX, "%s/.local/state/gemmd", home);
    else
        copy_text(path, PATH_MAX, SYSTEM_STATE_DIR);
}

static void make_parents(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

static gemmd_status make(const char *path, struct reason *why)
{
    struct stat file;

    if ((mkdir(path, 0700) != 0 && errno != EEXIST) || stat(path, &file) != 0 ||
        (S_ISDIR(file.st_mode) && access(path, W_OK | X_OK) != 0))
        return REFUSE(why, GEMMD_INVALID, "cannot use the state folder %s: %m", path);
    if (!S_ISDIR(file.st_mode))
        return REFUSE(why, GEMMD_INVALID, "the state folder %s is not a folder", path);
    return GEMMD_OK;
}

gemmd_status state_dir_prepare(const char *chosen, char path[PATH_MAX], struct reason *why)
{
    copy_text(path, PATH_MAX, chosen);
    if (*path)
        return make(path, why);
    find_default(path);
    make_parents(path);
    if (make(path, why) != GEMMD_OK) {
        log_line(LEVEL_WARNING, "%s; tuning results will last only until the daemon stops",
                 why->text);
        *path = '\0';
    }
    return GEMMD_OK;
}
