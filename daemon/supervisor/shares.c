#include "daemon/supervisor/shares.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>

_Static_assert(sizeof(gid_t) == sizeof(uint32_t), "the kernel fills the message's own array");

/* They are those that the peer had when it connected, whatever has become of it since. */
bool read_credentials(int socket, Control__Adopt *adopt)
{
    struct ucred peer;
    socklen_t size = sizeof peer;

    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return false;
    adopt->pid = (uint32_t)peer.pid;
    adopt->uid = peer.uid;
    adopt->gid = peer.gid;

    /* Asked with no room, it says how much it needs. Some sandboxes' kernels cannot say at all. */
    size = 0;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, NULL, &size) == 0 || errno != ERANGE)
        return true;
    adopt->groups = malloc(size);
    if (!adopt->groups || getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, adopt->groups, &size) != 0)
        return false;
    adopt->n_groups = size / sizeof(gid_t);
    return true;
}

static bool applies_to(const struct share_rule *rule, const Control__Adopt *adopt)
{
    if (!rule->is_for_group)
        return rule->id == adopt->uid;
    for (size_t i = 0; i < adopt->n_groups; i++)
        if (rule->id == adopt->groups[i])
            return true;
    return rule->id == adopt->gid;
}

void grant_share(const struct share_list *shares, Control__Adopt *adopt)
{
    for (size_t i = 0; i < shares->count; i++) {
        if (applies_to(&shares->rules[i], adopt)) {
            adopt->weight = (uint32_t)shares->rules[i].weight;
            adopt->is_urgent = shares->rules[i].is_urgent != 0;
            return;
        }
    }
}
