/* Who a client is, and what the config lets them do.
 *
 * This folder is what the supervisor knows of clients, whatever their device. listener.c accepts
 * a connection. The kernel says which user and groups are behind it, and the functions here
 * compare those with the config: whether they may connect, administer or import, and with what
 * weight. user_limits.c adds the user's limits. All of that travels to the worker in a NewClient
 * message, so a worker never reads the config. admin_request.c tracks the requests of admin
 * connections until they are answered. */
#ifndef DAEMON_ACCESS_H
#define DAEMON_ACCESS_H

#include "control.pb-c.h"
#include "daemon/supervisor/config/config.h"

/* A user, with their primary and supplementary groups. */
struct credentials {
    uint32_t uid, gid;
    const uint32_t *groups;
    size_t group_count;
};

/* The credentials in any message that has these fields. */
#define CREDENTIALS_OF(message) \
    (&(struct credentials){(message)->uid, (message)->gid, (message)->groups, (message)->n_groups})

/* Sets the process, the user and the groups from the socket. The caller frees
 * new_client->groups. */
bool read_credentials(int socket, Control__NewClient *new_client);

bool is_in_group(const struct credentials *who, uint64_t gid);

/* Root and the daemon's own user are always administrators. */
bool is_admin(const struct config *config, const struct credentials *who);

gemmd_status check_is_admin(const struct config *config, const struct credentials *who,
                            const char *action, struct reason *why);
gemmd_status check_may_connect(const struct config *config, const struct credentials *who,
                               struct reason *why);

/* Whether the user gets a GPU only by showing that they may open its device node. */
bool must_prove_gpu_access(const struct config *config, const struct credentials *who);

bool may_import(const struct config *config, const struct credentials *who);

/* Sets the weight and the class from the first rule that names the user or one of their groups. */
void assign_share(const struct share_list *shares, Control__NewClient *new_client);

#endif
