#include "daemon/worker/client/client.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/random.h>

#define FIRST_BUCKET_COUNT 16
#define MAX_OBJECTS (1u << 18)

void object_init(struct object *object, const struct object_class *class)
{
    *object = (struct object){.class = class, .references = 1};
}

void object_hold(struct object *object)
{
    atomic_fetch_add_explicit(&object->references, 1, memory_order_relaxed);
}

void object_drop(struct object *object)
{
    if (object && atomic_fetch_sub(&object->references, 1) == 1)
        object->class->destroy(object);
}

static void destroy_client(struct object *object)
{
    struct client *client = (struct client *)object;

    account_refund(client->user->account, &client->charge);
    pthread_mutex_destroy(&client->lock);
    free(client->buckets);
    free(client);
}

struct client *client_create(struct user *user)
{
    static const struct object_class client_class = {"client", destroy_client};
    struct client *client = calloc(1, sizeof *client);
    struct object **buckets = calloc(FIRST_BUCKET_COUNT, sizeof(struct object *));

    if (!client || !buckets) {
        free(client);
        free(buckets);
        return NULL;
    }
    object_init(&client->object, &client_class);
    pthread_mutex_init(&client->lock, NULL);
    client->user = user;
    client->buckets = buckets;
    client->bucket_count = FIRST_BUCKET_COUNT;
    /* Random, so that a client cannot choose handles that all collide. */
    if (getrandom(&client->hash_multiplier, sizeof client->hash_multiplier, GRND_NONBLOCK) < 0)
        client->hash_multiplier = UINT64_C(0x9e3779b97f4a7c15);
    client->hash_multiplier |= 1;
    list_init(&client->queues);
    list_init(&client->slabs);
    return client;
}

void client_for_each(const struct client *client, void (*visit)(struct object *, void *context),
                     void *context)
{
    for (size_t i = 0; i < client->bucket_count; i++)
        for (struct object *object = client->buckets[i]; object; object = object->next_in_bucket)
            visit(object, context);
}

/* The link that points to the handle's object, or the NULL one at the end of its bucket. */
static struct object **find_link(const struct client *client, uint64_t handle)
{
    int shift = 64 - __builtin_ctzll(client->bucket_count);
    struct object **link = &client->buckets[handle * client->hash_multiplier >> shift];

    while (*link && (*link)->handle != handle)
        link = &(*link)->next_in_bucket;
    return link;
}

static void insert(struct client *client, struct object *object)
{
    object->next_in_bucket = NULL;
    *find_link(client, object->handle) = object;
    client->object_count++;
}

/* Without memory the buckets merely get longer. */
static void grow(struct client *client)
{
    struct object **buckets = calloc(2 * client->bucket_count, sizeof(struct object *));
    union charge wanted = client->charge;

    wanted.objects += client->bucket_count * sizeof(struct object *);
    if (!buckets ||
        account_adjust(client->user->account, &client->charge, &wanted, NULL) != GEMMD_OK) {
        free(buckets);
        return;
    }

    struct object *object = client_remove_all(client);
    free(client->buckets);
    client->buckets = buckets;
    client->bucket_count *= 2;
    for (struct object *next; object; object = next) {
        next = object->next_in_bucket;
        insert(client, object);
    }
}

gemmd_status client_check_new_handle(const struct client *client, uint64_t handle,
                                     struct reason *why)
{
    if (handle == 0 || *find_link(client, handle))
        return REFUSE(why, GEMMD_BAD_HANDLE,
                      "handle is %#" PRIx64 " but must be neither 0 nor in use", handle);
    if (client->object_count >= MAX_OBJECTS)
        return REFUSE(why, GEMMD_LIMIT, "a connection may have at most %u handles", MAX_OBJECTS);
    return GEMMD_OK;
}

void client_add(struct client *client, uint64_t handle, struct object *object)
{
    if (client->object_count >= client->bucket_count)
        grow(client);
    object->handle = handle;
    insert(client, object);
}

gemmd_status client_get(const struct client *client, const struct object_class *class,
                        uint64_t handle, struct object **object, struct reason *why)
{
    struct object *found = *find_link(client, handle);

    if (!found || found->class != class)
        return REFUSE(why, GEMMD_BAD_HANDLE, "this connection has no %s with handle %#" PRIx64,
                      class->name, handle);
    object_hold(found);
    *object = found;
    return GEMMD_OK;
}

struct object *client_remove(struct client *client, uint64_t handle)
{
    struct object **link = find_link(client, handle);
    struct object *found = *link;

    if (found) {
        *link = found->next_in_bucket;
        client->object_count--;
    }
    return found;
}

struct object *client_remove_all(struct client *client)
{
    struct object *all = NULL, *object;

    for (size_t i = 0; i < client->bucket_count; i++) {
        while ((object = client->buckets[i])) {
            client->buckets[i] = object->next_in_bucket;
            object->next_in_bucket = all;
            all = object;
        }
    }
    client->object_count = 0;
    return all;
}
