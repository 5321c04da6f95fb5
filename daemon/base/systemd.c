#include "daemon/base/systemd.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include <systemd/sd-daemon.h>

#include "daemon/base/log.h"
#include "proto/base/util.h"

static gemmd_status take_socket(int fd, int *socket, struct reason *why)
{
    if (sd_is_socket_unix(fd, SOCK_STREAM, 1, NULL, 0) <= 0)
        return REFUSE(why, GEMMD_INVALID,
                      "the service manager's socket must be a listening Unix stream socket: "
                      "use ListenStream=PATH and Accept=no");
    if (*socket >= 0)
        return REFUSE(why, GEMMD_INVALID,
                      "the service manager has passed several sockets, but gemmd listens on one; "
                      "an empty ListenStream= drops the earlier ones");
    *socket = fd;
    return GEMMD_OK;
}

/* What another release has stored would otherwise hold its memory for ever. */
static void drop_unknown(const char *name, int fd)
{
    log_line(LEVEL_WARNING, "dropping the stored descriptor \"%s\"", name);
    systemd_remove_fd(name);
    close(fd);
}

gemmd_status systemd_take_descriptors(int *socket, bool (*inherit)(const char *name, int fd),
                                      struct reason *why)
{
    char **names = NULL;
    int count = sd_listen_fds_with_names(true, &names);
    gemmd_status status = GEMMD_OK;

    *socket = -1;
    if (count < 0)
        return REFUSE(why, GEMMD_INVALID, "cannot take the service manager's descriptors: %s",
                      strerror(-count));
    for (int i = 0; i < count; i++) {
        int fd = SD_LISTEN_FDS_START + i;

        if (sd_is_socket(fd, AF_UNSPEC, 0, -1) > 0)
            status = status == GEMMD_OK ? take_socket(fd, socket, why) : status;
        else if (!inherit(names[i], fd))
            drop_unknown(names[i], fd);
        free(names[i]);
    }
    free((void *)names);
    return status;
}

bool systemd_is_present(void)
{
    return getenv("NOTIFY_SOCKET") != NULL;
}

void systemd_notify_ready(void)
{
    sd_notify(false, "READY=1");
}

void systemd_notify_reloading(void)
{
    sd_notifyf(false, "RELOADING=1\nMONOTONIC_USEC=%" PRId64, monotonic_ns() / NS_PER_US);
}

void systemd_notify_stopping(void)
{
    sd_notify(false, "STOPPING=1");
}

void systemd_notify_alive(void)
{
    if (systemd_watchdog_timeout_ms() != UINT64_MAX)
        sd_notify(false, "WATCHDOG=1");
}

/* A reason may quote a file, and a new line there would start another command. */
void systemd_notify_status(const char *text)
{
    struct reason line;

    COPY_TEXT(line.text, text);
    for (char *c = line.text; *c; c++)
        if (*c < ' ' || *c > '~')
            *c = '?';
    sd_notifyf(false, "STATUS=%s", line.text);
}

uint64_t systemd_watchdog_timeout_ms(void)
{
    uint64_t us;

    return sd_watchdog_enabled(false, &us) > 0 ? us / 1000 : UINT64_MAX;
}

/* A GPU's descriptor may report an error when polled, for which systemd would drop it. */
bool systemd_store_fd(const char *name, int fd)
{
    char message[96];

    snprintf(message, sizeof message, "FDSTORE=1\nFDPOLL=0\nFDNAME=%s", name);
    return sd_pid_notify_with_fds(0, false, message, &fd, 1) > 0;
}

bool systemd_remove_fd(const char *name)
{
    return sd_notifyf(false, "FDSTOREREMOVE=1\nFDNAME=%s", name) > 0;
}

uint64_t systemd_store_capacity(void)
{
    const char *text = getenv("FDSTORE");
    uint64_t capacity = text ? strtoull(text, NULL, 10) : 0;

    return capacity ? capacity : UINT64_MAX;
}
