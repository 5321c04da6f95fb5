#include "daemon/worker/client/user.h"

#include <stdlib.h>

static struct user *users;

struct user *user_of(uint32_t uid)
{
    struct user *user = users;

    while (user && user->uid != uid)
        user = user->next;
    if (user)
        return user;

    struct account *account = account_of(uid);
    if (!account || !(user = malloc(sizeof *user)))
        return NULL;
    *user = (struct user){users, uid, account};
    list_init(&user->sessions_awaiting_pool);
    list_init(&user->blocked_queues);
    return users = user;
}

struct user *user_of_connection(const Control__NewClient *new_client)
{
    struct user *user = user_of(new_client->uid);

    if (!user)
        return NULL;
    account_set_limits(user->account,
                       &(union charge){.device_memory = new_client->device_memory_per_user,
                                       .pinned_memory = new_client->pinned_memory_per_user,
                                       .descriptors = new_client->descriptors_per_user,
                                       .plans = new_client->plans_per_user});
    user->device_memory_is_auto = new_client->device_memory_is_auto;
    user->pinned_memory_is_auto = new_client->pinned_memory_is_auto;
    return user;
}
