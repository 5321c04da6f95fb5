/* Why a client cannot reach the daemon. */
#include <errno.h>
#include <grp.h>
#include <libgen.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client-lib/gemmctl/base/ask.h"
#include "client-lib/gemmctl/base/cli.h"
#include "client-lib/gemmctl/diagnose/doctor.h"
#include "proto/socket_address.h"

#define PATIENCE_MS 10000

#define HOW_TO_START                                                                          \
    "Start the service with 'systemctl start gemmd', or run 'gemmd' yourself. If it listens " \
    "elsewhere, set GEMMD_SOCKET. In a container, mount the socket's folder, not the socket."

/* 0 if something is listening, even with a full backlog. */
static int connection_error(const char *path)
{
    struct sockaddr_un address;
    struct reason why;

    if (socket_address(path, &address, &why) != GEMMD_OK)
        return ENAMETOOLONG;

    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return errno;

    int error = connect(fd, (struct sockaddr *)&address, sizeof address) == 0 ? 0 : errno;
    close(fd);
    return error == EAGAIN ? 0 : error;
}

static void explain_closed_folder(const char *path)
{
    char *copy = format_text("%s", path), *folder = dirname(copy);
    struct stat file;

    while (stat(folder, &file) != 0 && strlen(folder) > 1)
        folder = dirname(folder);
    finding(PROBLEM, "Let this user search that folder (chmod), or move the socket.",
            "%s is out of reach: user %u may not enter %s", path, geteuid(), folder);
    free(copy);
}

static bool is_listed_in(const struct group *group, const struct passwd *user)
{
    for (char **member = group->gr_mem; user && *member; member++)
        if (strcmp(*member, user->pw_name) == 0)
            return true;
    return false;
}

static char *advice_for_mode(const struct stat *file)
{
    const struct group *group = getgrgid(file->st_gid);
    const struct passwd *user = getpwuid(geteuid());

    if (file->st_mode & S_IWOTH)
        return format_text(
            "Its mode allows it, so look for an ACL, or an SELinux or AppArmor rule.");
    if (!(file->st_mode & S_IWGRP) || !group || file->st_gid == 0)
        return format_text(
            "Widen socket_mode in the daemon's config, or SocketMode in gemmd.socket.");
    if (is_listed_in(group, user))
        return format_text("The user is in the group %s, but this session is older: log in again.",
                           group->gr_name);
    return format_text("Join its group with 'usermod -aG %s %s', and log in again.", group->gr_name,
                       user ? user->pw_name : "USER");
}

static void explain_mode(const char *path, const struct stat *file)
{
    char *advice = advice_for_mode(file);

    finding(PROBLEM, advice,
            "User %u may not write to %s, which has owner %u, group %u and mode %04o", geteuid(),
            path, file->st_uid, file->st_gid, file->st_mode & 0777);
    free(advice);
}

static void explain_error(const char *path, int error)
{
    struct stat file;
    bool is_seen = stat(path, &file) == 0;

    if (error == ENAMETOOLONG)
        finding(PROBLEM, "Give the daemon and its clients a shorter one.",
                "The path is too long for a socket: %s", path);
    else if (is_seen && !S_ISSOCK(file.st_mode))
        finding(PROBLEM, "Name the socket itself, as the daemon's log does after 'ready on'.",
                "%s is not a socket", path);
    else if (error == ENOENT || error == ENOTDIR)
        finding(PROBLEM, HOW_TO_START, "There is no socket at %s", path);
    else if (error == ECONNREFUSED)
        finding(PROBLEM,
                "The daemon has died or failed to start; see 'journalctl -u gemmd'. " HOW_TO_START,
                "Nothing listens on %s", path);
    else if (error == EACCES && !is_seen)
        explain_closed_folder(path);
    else if (error == EACCES)
        explain_mode(path, &file);
    else
        finding(PROBLEM, "", "Cannot connect to %s: %s", path, strerror(error));
}

static const char *advice_for_hello(gemmd_status status)
{
    switch (status) {
    case GEMMD_DENIED:
        return "Have this user or one of their groups added to the daemon's config, and the "
               "config reloaded. A group that was just joined needs a new login.";
    case GEMMD_LIMIT:
        return "End some of this user's clients, or have the limit raised.";
    case GEMMD_PROTOCOL:
        return "See that the socket is gemmd's, and that the daemon and its clients are of "
               "releases "
               "that share a protocol.";
    default:
        return "The daemon is still starting, is failing to start or is stopped. See 'systemctl "
               "status gemmd' and 'gemmd --check-config'.";
    }
}

static gemmd_status greet_and_ask(struct link *link, const char *path, struct answer *report)
{
    Gemmd__GetReport get = GEMMD__GET_REPORT__INIT;
    struct answer answer;

    TRY(link_open(link, &(gemmd_connect_options){.timeout_ms = PATIENCE_MS, .socket = path}, true,
                  &answer));

    const char *release = answer.reply->welcome->release;
    finding(FINE, "", "gemmd %s answers on %s", release, path);
    if (strcmp(release, gemmd_version()) != 0)
        finding(NOTICE, "After an upgrade, run 'systemctl restart gemmd'.",
                "gemmctl is of another release, %s", gemmd_version());
    answer_clear(&answer);
    return link_call(link, REQUEST(GET_REPORT, get_report, &get), -1, GEMMD__REPLY__BODY_REPORT,
                     report);
}

static char *examine_listener(const char *path, struct answer *report)
{
    struct link link;
    gemmd_status status = greet_and_ask(&link, path, report);

    link_close(&link);
    if (status == GEMMD_OK)
        return format_text("%s", path);
    finding(PROBLEM, advice_for_hello(status), "%s does not serve this user: %s", path,
            gemmd_last_error());
    return NULL;
}

static char *examine_first_that_listens(const char *const *paths, size_t count,
                                        struct answer *report)
{
    int errors[2];

    for (size_t i = 0; i < count; i++) {
        errors[i] = connection_error(paths[i]);
        if (!errors[i])
            return examine_listener(paths[i], report);
    }
    /* Few users have a daemon of their own, so that its socket is absent is no news. */
    for (size_t i = 0; i < count; i++)
        if (i + 1 == count || errors[i] != ENOENT)
            explain_error(paths[i], errors[i]);
    return NULL;
}

char *examine_sockets(struct answer *report)
{
    const char *chosen = connect_options.socket ? connect_options.socket : getenv("GEMMD_SOCKET");
    const char *runtime_dir = getenv("XDG_RUNTIME_DIR");

    if (chosen && *chosen)
        return examine_first_that_listens(&chosen, 1, report);

    bool has_own = runtime_dir && *runtime_dir;
    char *own = format_text("%s/" USER_SOCKET_NAME, has_own ? runtime_dir : "");
    const char *usual[] = {own, SYSTEM_SOCKET_PATH};
    char *found = examine_first_that_listens(usual + !has_own, 1 + (size_t)has_own, report);
    free(own);
    return found;
}
