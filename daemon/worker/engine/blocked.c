#include "daemon/worker/engine/blocked.h"

#include "daemon/worker/engine/state.h"

/* Of one user's queues in one call. More are polled when the last call was long ago, as after a
 * sleep or a long step on the CPU, so that polling takes a small and steady part of the engine's
 * time. */
#define MIN_POLLED 4
#define MAX_POLLED 256
#define NS_PER_POLLED (4 * NS_PER_US)

void blocked_add(struct queue *queue)
{
    struct user *user = queue->client->user;

    if (list_is_empty(&user->blocked_queues))
        list_append(&engine.blocked_users, &user->blocked_node);
    list_remove(&queue->schedule.active_node);
    list_append(&user->blocked_queues, &queue->schedule.active_node);
}

bool blocked_is_empty(void)
{
    return list_is_empty(&engine.blocked_users);
}

static bool poll_user(struct user *user, uint64_t count, struct list *active, int64_t now_ns,
                      bool cancels_waits)
{
    const struct list *last = user->blocked_queues.previous;
    bool any = false;

    for (struct list *node = NULL; count > 0 && node != last; count--) {
        node = list_take(&user->blocked_queues);

        struct queue *queue = CONTAINER_OF(node, struct queue, schedule.active_node);
        bool is_active =
            queue_has_ring_entries(queue) || wait_is_over(queue->schedule.head, cancels_waits);

        queue_update_depth_counter(queue);
        queue->schedule.last_busy_ns = now_ns;
        list_append(is_active ? active : &user->blocked_queues, node);
        any |= is_active;
    }
    if (list_is_empty(&user->blocked_queues))
        list_remove(&user->blocked_node);
    return any;
}

bool blocked_poll(struct list *active, int64_t now_ns, bool cancels_waits)
{
    if (blocked_is_empty())
        return false;

    uint64_t count =
        min_u64(MIN_POLLED + (uint64_t)((now_ns - engine.last_blocked_poll_ns) / NS_PER_POLLED),
                MAX_POLLED);
    bool any = false;

    engine.last_blocked_poll_ns = now_ns;
    LIST_FOR_EACH(node, &engine.blocked_users)
        any |= poll_user(CONTAINER_OF(node, struct user, blocked_node), count, active, now_ns,
                         cancels_waits);
    return any;
}
