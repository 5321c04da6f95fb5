#include "daemon/supervisor/published/listing.h"

#include <math.h>
#include <stdlib.h>

#include "daemon/device/device.h"
#include "daemon/supervisor/config/state.h"
#include "daemon/supervisor/published/readers.h"
#include "daemon/supervisor/workers/devices.h"

/* So many fit a frame, however long their texts and on however many devices. */
#define PAGE_ITEMS 256

/* A row of the list, and what it points to. */
struct item {
    Gemmd__PublishedReport report;
    Gemmd__PublishedCopy copies[MAX_WORKER_SLOTS], *copy_list[MAX_WORKER_SLOTS];
};

/* A pack's memory is shared among the parts that are left, so that the rows add up to all of it. */
static uint64_t memory_taken_by(const struct publication *publication)
{
    const struct publication *pack = publication->pack;

    if (!pack)
        return publication->id ? allocation_bytes(publication->bytes) : 0;
    return (uint64_t)llround((double)allocation_bytes(pack->bytes) *
                             (double)part_bytes_of(publication) / (double)pack->part_bytes);
}

static Gemmd__PublishedReport *describe(struct publication *publication, struct item *item)
{
    static const char *const states[] = {[LOADING] = "loading",
                                         [PUBLISHED] = "published",
                                         [KEPT] = "kept",
                                         [WITHDRAWN] = "withdrawn"};
    Gemmd__PublishedReport *report = &item->report;

    gemmd__published_report__init(report);
    report->id = publication->id;
    report->name = publication->name;
    report->uid = publication->uid;
    report->gid = publication->gid;
    report->audience = (char *)word_name(&audience_words, publication->audience);
    report->state = (char *)states[publication->state];
    report->bytes = publication->bytes;
    report->memory_bytes = memory_taken_by(publication);
    report->description = publication->description;
    report->client = publication->client;
    report->copies = item->copy_list;
    LIST_FOR_EACH(node, &backing_publication(publication)->copies) {
        Gemmd__PublishedCopy *copy = &item->copies[report->n_copies];

        if (COPY_AT(node)->fd < 0)
            continue;
        gemmd__published_copy__init(copy);
        copy->device = COPY_AT(node)->slot->name;
        copy->handles = publication_count_handles(publication, COPY_AT(node)->slot);
        report->copies[report->n_copies++] = copy;
    }
    return report;
}

static bool is_listed_for(const struct publication *publication,
                          const struct credentials *requester)
{
    return !is_pack(publication) && publication->state != PREPARING &&
           (publication_is_visible_to(publication, requester) ||
            is_admin(&supervisor.config, requester));
}

void publications_send_list(struct admin_request *pending)
{
    struct item *items = calloc(PAGE_ITEMS, sizeof *items);
    Gemmd__PublishedReport *reports[PAGE_ITEMS];
    Gemmd__PublishedList list = GEMMD__PUBLISHED_LIST__INIT;
    Gemmd__Reply reply = GEMMD__REPLY__INIT;
    struct reason why;

    if (!items) {
        admin_request_fail(pending, REFUSE(&why, GEMMD_NO_MEMORY, "no memory for a report"), &why);
        return;
    }
    for (struct list *node = publications_from(pending->request->list_published->page);
         node != &publications; node = node->next) {
        if (!is_listed_for(PUBLICATION_AT(node), &pending->requester))
            continue;
        if (list.n_published == PAGE_ITEMS) {
            list.next_page = PUBLICATION_AT(node)->serial;
            break;
        }
        reports[list.n_published] = describe(PUBLICATION_AT(node), &items[list.n_published]);
        list.n_published++;
    }
    list.published = reports;
    reply.body_case = GEMMD__REPLY__BODY_PUBLISHED_LIST;
    reply.published_list = &list;
    admin_request_reply(pending, &reply);
    free(items);
}
