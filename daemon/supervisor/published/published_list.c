/* The list of published buffers that `gemmctl buffers` shows, a page at a time. */
#include <math.h>
#include <stdlib.h>

#include "daemon/device/device.h"
#include "daemon/supervisor/published/readers.h"
#include "daemon/supervisor/supervisor.h"
#include "daemon/supervisor/workers/devices.h"

/* So many fit a frame, however long their texts and on however many devices. */
#define PAGE_ROWS 256

/* A row of the list, and what it points to. */
struct row {
    Gemmd__PublishedReport report;
    Gemmd__PublishedCopy copies[MAX_POSTS], *copy_list[MAX_POSTS];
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

static Gemmd__PublishedReport *describe(struct publication *publication, struct row *row)
{
    static const char *const states[] = {[LOADING] = "loading",
                                         [PUBLISHED] = "published",
                                         [KEPT] = "kept",
                                         [WITHDRAWN] = "withdrawn"};
    Gemmd__PublishedReport *report = &row->report;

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
    report->copies = row->copy_list;
    LIST_FOR_EACH(node, &memory_of(publication)->copies) {
        Gemmd__PublishedCopy *copy = &row->copies[report->n_copies];

        if (COPY_AT(node)->fd < 0)
            continue;
        gemmd__published_copy__init(copy);
        copy->device = COPY_AT(node)->post->name;
        copy->handles = handles_to(publication, COPY_AT(node)->post);
        report->copies[report->n_copies++] = copy;
    }
    return report;
}

static bool is_listed_for(const struct publication *publication, const struct credentials *asker)
{
    return !is_pack(publication) && publication->state != PREPARING &&
           (publication_is_for(publication, asker) || is_admin(&supervisor.config, asker));
}

void publications_send_list(struct errand *errand)
{
    struct row *rows = calloc(PAGE_ROWS, sizeof *rows);
    Gemmd__PublishedReport *reports[PAGE_ROWS];
    Gemmd__PublishedList list = GEMMD__PUBLISHED_LIST__INIT;
    Gemmd__Reply reply = GEMMD__REPLY__INIT;
    struct reason why;

    if (!rows) {
        errand_fail(errand, REFUSE(&why, GEMMD_NO_MEMORY, "no memory for a report"), &why);
        return;
    }
    for (struct list *node = publications_from(errand->request->list_published->page);
         node != &publications; node = node->next) {
        if (!is_listed_for(PUBLICATION_AT(node), &errand->asker))
            continue;
        if (list.n_published == PAGE_ROWS) {
            list.next_page = PUBLICATION_AT(node)->serial;
            break;
        }
        reports[list.n_published] = describe(PUBLICATION_AT(node), &rows[list.n_published]);
        list.n_published++;
    }
    list.published = reports;
    reply.body_case = GEMMD__REPLY__BODY_PUBLISHED_LIST;
    reply.published_list = &list;
    errand_reply(errand, &reply);
    free(rows);
}
