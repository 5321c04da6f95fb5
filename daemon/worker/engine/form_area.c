#include "daemon/worker/engine/form_area.h"

#include <stdlib.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/worker/client/state.h"
#include "daemon/worker/client/user.h"

/* A user has not asked for this memory, so it must not take much of what they may have. */
#define MAX_USER_BYTES (UINT64_C(256) << 20)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool charge(struct user *user, uint64_t bytes)
{
    if (user->form_area_bytes + bytes > MAX_USER_BYTES ||
        account_charge(user->account, &(union charge){.device_memory = bytes}, NULL) != GEMMD_OK)
        return false;
    user->form_area_bytes += bytes;
    return true;
}

static void refund(struct user *user, uint64_t bytes)
{
    user->form_area_bytes -= bytes;
    account_refund(user->account, &(union charge){.device_memory = bytes});
}

static void allocate_area(struct reaper_job *job)
{
    struct form_area *area = CONTAINER_OF(job, struct form_area, allocate_job);
    struct payer payer = {area->user->uid, area->user->device_memory_is_auto};
    struct reason why;

    if (budget_allocate(payer, area->bytes, &area->allocation, &why) == GEMMD_OK) {
        close(area->allocation.fd);
        area->is_allocated = true;
    } else {
        log_line(LEVEL_WARNING, "some replays may not be joined: %s", why.text);
        refund(area->user, area->bytes);
        area->was_refused = true;
    }
    object_drop(&area->object);
}

static void free_area(struct reaper_job *job)
{
    struct form_area *area = CONTAINER_OF(job, struct form_area, free_job);

    if (area->is_allocated) {
        worker.device->ops->free(worker.device, &area->allocation);
        budget_refund(area->user->uid, GEMMD_DEVICE_BUFFER, area->bytes);
        refund(area->user, area->bytes);
    }
    free(area);
}

static void destroy_area(struct object *object)
{
    reaper_add(&((struct form_area *)object)->free_job);
}

static const struct object_class area_class = {"area of a form", destroy_area};

static struct form_area *ask_for_area(struct user *user, uint64_t bytes)
{
    if (!charge(user, bytes))
        return NULL;

    struct form_area *area = calloc(1, sizeof *area);
    if (!area) {
        refund(user, bytes);
        return NULL;
    }
    object_init(&area->object, &area_class);
    area->allocate_job.run = allocate_area;
    area->free_job.run = free_area;
    area->user = user;
    area->bytes = bytes;
    object_hold(&area->object);
    reaper_add(&area->allocate_job);
    return area;
}

static void give_up_area(struct area_place *place)
{
    object_drop(&place->area->object);
    *place = (struct area_place){0};
}

/* After a refusal each other member may try once, since its user may have more room. */
struct form_area *form_area_take(struct area_place *place, struct area_claim *claim,
                                 struct user *user, uint64_t bytes)
{
    pthread_mutex_lock(&lock);
    if (place->area && place->area->was_refused) {
        place->payer->was_refused = true;
        give_up_area(place);
    }
    if (!place->area && !claim->was_refused && (place->area = ask_for_area(user, bytes)))
        place->payer = claim;

    struct form_area *area = place->area && place->area->is_allocated ? place->area : NULL;
    if (area)
        object_hold(&area->object);
    pthread_mutex_unlock(&lock);
    return area;
}

void form_area_leave(struct area_place *place, const struct area_claim *claim)
{
    pthread_mutex_lock(&lock);
    if (place->payer == claim)
        give_up_area(place);
    pthread_mutex_unlock(&lock);
}
