#include "daemon/supervisor/clients/access.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

_Static_assert(sizeof(gid_t) == sizeof(uint32_t), "the kernel fills the message's own array");

/* The credentials are those that the peer had when it connected, whatever has become of it
 * since. */
bool read_credentials(int socket, Control__NewClient *new_client)
{
    struct ucred peer;
    socklen_t size = sizeof peer;

    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return false;
    new_client->pid = (uint32_t)peer.pid;
    new_client->uid = peer.uid;
    new_client->gid = peer.gid;

    /* Given no room, the call says how much it needs. Some sandboxes' kernels cannot say at all. */
    size = 0;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, NULL, &size) == 0 || errno != ERANGE)
        return true;
    new_client->groups = malloc(size);
    if (!new_client->groups ||
        getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, new_client->groups, &size) != 0)
        return false;
    new_client->n_groups = size / sizeof(gid_t);
    return true;
}

bool is_in_group(const struct credentials *who, uint64_t gid)
{
    for (size_t i = 0; i < who->group_count; i++)
        if (who->groups[i] == gid)
            return true;
    return who->gid == gid;
}

static bool is_among(const struct users_and_groups *set, const struct credentials *who)
{
    for (size_t i = 0; set->users.ids && i < set->users.count; i++)
        if (set->users.ids[i] == who->uid)
            return true;
    for (size_t i = 0; set->groups.ids && i < set->groups.count; i++)
        if (is_in_group(who, set->groups.ids[i]))
            return true;
    return false;
}

bool is_admin(const struct config *config, const struct credentials *who)
{
    return who->uid == 0 || who->uid == geteuid() || is_among(&config->admins, who);
}

gemmd_status check_is_admin(const struct config *config, const struct credentials *who,
                            const char *action, struct reason *why)
{
    if (is_admin(config, who))
        return GEMMD_OK;
    return REFUSE(why, GEMMD_DENIED,
                  "user %u may not %s: that is for root, the daemon's user, and its config's "
                  "admin_users and admin_groups",
                  who->uid, action);
}

gemmd_status check_may_connect(const struct config *config, const struct credentials *who,
                               struct reason *why)
{
    const struct users_and_groups *allowed = &config->allowed;

    if ((!allowed->users.ids && !allowed->groups.ids) || is_among(allowed, who) ||
        is_admin(config, who))
        return GEMMD_OK;
    return REFUSE(why, GEMMD_DENIED,
                  "user %u is in neither the daemon's allow_users nor its allow_groups", who->uid);
}

bool must_prove_gpu_access(const struct config *config, const struct credentials *who)
{
    return config->gpu_access == GPU_ACCESS_PROVEN && !is_admin(config, who) &&
           !is_among(&config->allowed, who);
}

/* An IPC handle states the size of its own memory. A wrong size would pass every check of extents,
 * and put other clients' memory within reach. */
bool may_import(const struct config *config, const struct credentials *who)
{
    return config->imports == IMPORTS_ALL ||
           (config->imports == IMPORTS_TRUSTED && is_admin(config, who));
}

static bool applies_to(const struct share_rule *rule, const struct credentials *who)
{
    return rule->is_for_group ? is_in_group(who, rule->id) : rule->id == who->uid;
}

void assign_share(const struct share_list *shares, Control__NewClient *new_client)
{
    for (size_t i = 0; i < shares->count; i++) {
        if (applies_to(&shares->rules[i], CREDENTIALS_OF(new_client))) {
            new_client->weight = (uint32_t)shares->rules[i].weight;
            new_client->is_latency_class = shares->rules[i].is_latency_class != 0;
            return;
        }
    }
}
