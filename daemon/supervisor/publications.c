#include "daemon/supervisor/publications.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/device/device.h"
#include "daemon/supervisor/deposit.h"
#include "daemon/supervisor/devices.h"
#include "daemon/supervisor/supervisor.h"

/* Each takes a descriptor for every device that it is on. */
#define MOST_FOR_A_USER 16384

/* So many fit a frame, however long their texts and on however many devices. */
#define PAGE_ROWS 256

/* How long a buffer that is not kept waits for its readers after a restart. */
#define AWAIT_MS 60000

/* An earlier daemon's readers were not counted, so they get all of that time. */
#define UNKNOWN_HANDLES UINT32_MAX

#define PUBLICATION_AT(at) CONTAINER_OF(at, struct publication, node)
#define COPY_AT(at) CONTAINER_OF(at, struct copy, node)

static struct list publications = {&publications, &publications};

gemmd_status publication_create(uint32_t uid, const char *name, struct publication **publication,
                                struct reason *why)
{
    static uint64_t last_serial;
    unsigned count = 0;

    LIST_FOR_EACH(node, &publications)
        count += PUBLICATION_AT(node)->uid == uid;
    if (count >= MOST_FOR_A_USER)
        return REFUSE(why, GEMMD_LIMIT, "a user may have at most %d published buffers",
                      MOST_FOR_A_USER);

    struct publication *made = malloc(sizeof *made);
    if (!made)
        return REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no memory for another name");
    *made = (struct publication){.serial = ++last_serial, .state = LOADING, .uid = uid};
    COPY_TEXT(made->name, name);
    list_init(&made->copies);
    list_append(&publications, &made->node);
    *publication = made;
    return GEMMD_OK;
}

bool publication_is_for(const struct publication *publication, const struct credentials *who)
{
    return publication->uid == who->uid || publication->audience == GEMMD_FOR_EVERYONE ||
           (publication->audience == GEMMD_FOR_GROUP && is_in_group(who, publication->gid));
}

struct publication *publication_named(uint32_t uid, const char *name)
{
    LIST_FOR_EACH(node, &publications) {
        struct publication *found = PUBLICATION_AT(node);

        if (found->uid == uid && found->state != WITHDRAWN && strcmp(found->name, name) == 0)
            return found;
    }
    return NULL;
}

struct publication *publication_numbered(uint64_t id)
{
    LIST_FOR_EACH(node, &publications) {
        if (PUBLICATION_AT(node)->id == id)
            return PUBLICATION_AT(node);
    }
    return NULL;
}

struct copy *copy_on(const struct publication *publication, const struct post *post)
{
    LIST_FOR_EACH(node, &publication->copies) {
        if (COPY_AT(node)->post == post)
            return COPY_AT(node);
    }
    return NULL;
}

gemmd_status copy_create(struct publication *publication, struct post *post, struct copy **copy,
                         struct reason *why)
{
    *copy = malloc(sizeof **copy);
    if (!*copy)
        return REFUSE(why, GEMMD_NO_MEMORY, "the daemon has no memory for another buffer");
    **copy = (struct copy){.post = post, .fd = -1};
    list_append(&publication->copies, &(*copy)->node);
    return GEMMD_OK;
}

void copy_arrive(const struct publication *publication, struct copy *copy, int fd)
{
    copy->fd = fd;
    copy->post->counters->published_bytes += allocation_bytes(publication->bytes);
    copy->post->counters->device_bytes += allocation_bytes(publication->bytes);
    deposit_put(publication, copy);
}

void copy_destroy(const struct publication *publication, struct copy *copy)
{
    if (copy->fd >= 0) {
        deposit_remove(copy);
        close(copy->fd);
        copy->post->counters->published_bytes -= allocation_bytes(publication->bytes);
        copy->post->counters->device_bytes -= allocation_bytes(publication->bytes);
    }
    list_remove(&copy->node);
    free(copy->why_failed);
    free(copy);
}

/* Lets go of what can never be opened again. */
static void prune(struct publication *publication)
{
    uint64_t handles = 0;

    if (publication->state == KEPT || publication->state == LOADING || publication->awaited_handles)
        return;
    LIST_FOR_EACH(node, &publication->copies)
        handles += COPY_AT(node)->handles;
    if (handles && publication->state == PUBLISHED)
        return;
    LIST_FOR_EACH(node, &publication->copies) {
        if (COPY_AT(node)->handles == 0)
            copy_destroy(publication, COPY_AT(node));
    }
    if (handles == 0) {
        list_remove(&publication->node);
        free(publication);
    }
}

void publication_withdraw(struct publication *publication)
{
    publication->state = WITHDRAWN;
    LIST_FOR_EACH(node, &publication->copies) {
        if (COPY_AT(node)->slot)
            deposit_put(publication, COPY_AT(node));
    }
    prune(publication);
}

static void stop_awaiting(uv_timer_t *timer)
{
    (void)timer;
    LIST_FOR_EACH(node, &publications) {
        if (PUBLICATION_AT(node)->awaited_handles) {
            PUBLICATION_AT(node)->awaited_handles = 0;
            prune(PUBLICATION_AT(node));
        }
    }
}

static void await_readers(struct publication *publication, uint64_t handles)
{
    static uv_timer_t timer;

    if (!timer.loop) {
        uv_timer_init(&supervisor.loop, &timer);
        uv_unref((uv_handle_t *)&timer);
    }
    publication->awaited_handles += handles;
    uv_timer_start(&timer, stop_awaiting, AWAIT_MS, 0);
}

gemmd_status publication_restore(const Control__Deposit *record, struct post *post,
                                 struct copy **copy, struct reason *why)
{
    struct publication *publication = publication_numbered(record->id);

    if (!publication) {
        TRY(publication_create(record->uid, record->name, &publication, why));
        publication->state = record->is_kept ? KEPT : PUBLISHED;
        publication->gid = record->gid;
        publication->audience = record->audience;
        publication->id = record->id;
        publication->bytes = record->bytes;
        COPY_TEXT(publication->description, record->description);
    }
    if (record->is_withdrawn)
        publication->state = WITHDRAWN;
    if (publication->state != KEPT)
        await_readers(publication, UNKNOWN_HANDLES);
    if (copy_on(publication, post))
        return REFUSE(why, GEMMD_INVALID, "the device has one already");
    return copy_create(publication, post, copy, why);
}

void publication_close_handle(struct publication *publication, const struct post *post)
{
    struct copy *copy = copy_on(publication, post);

    if (--copy->handles == 0 && publication->state != KEPT && !publication->awaited_handles)
        copy_destroy(publication, copy);
    prune(publication);
}

void publications_drop_claims(uint64_t client)
{
    LIST_FOR_EACH(node, &publications) {
        struct publication *publication = PUBLICATION_AT(node);

        if (publication->state == LOADING && publication->client == client)
            publication_withdraw(publication);
    }
}

void publications_forget_worker(const struct post *post)
{
    LIST_FOR_EACH(node, &publications) {
        struct publication *publication = PUBLICATION_AT(node);
        struct copy *copy = copy_on(publication, post);

        if (publication->state == LOADING && publication->origin == post)
            publication->state = WITHDRAWN;
        if (copy && copy->handles)
            await_readers(publication, copy->handles);
        if (copy)
            copy->handles = 0;
        if (copy && copy->fd < 0)
            copy_destroy(publication, copy);
        prune(publication);
    }
}

/* A row of the list, and what it points to. */
struct row {
    Gemmd__PublishedReport report;
    Gemmd__PublishedCopy copies[MAX_POSTS], *copy_list[MAX_POSTS];
};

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
    report->description = publication->description;
    report->client = publication->client;
    report->copies = row->copy_list;
    LIST_FOR_EACH(node, &publication->copies) {
        Gemmd__PublishedCopy *copy = &row->copies[report->n_copies];

        if (COPY_AT(node)->fd < 0)
            continue;
        gemmd__published_copy__init(copy);
        copy->device = COPY_AT(node)->post->name;
        copy->handles = COPY_AT(node)->handles;
        report->copies[report->n_copies++] = copy;
    }
    return report;
}

void publications_send_list(struct errand *errand)
{
    struct row *rows = calloc(PAGE_ROWS, sizeof *rows);
    Gemmd__PublishedReport *reports[PAGE_ROWS];
    Gemmd__PublishedList list = GEMMD__PUBLISHED_LIST__INIT;
    Gemmd__Reply reply = GEMMD__REPLY__INIT;
    bool sees_all = is_admin(&supervisor.config, &errand->asker);
    struct reason why;

    if (!rows) {
        errand_fail(errand, REFUSE(&why, GEMMD_NO_MEMORY, "no memory for a report"), &why);
        return;
    }
    LIST_FOR_EACH(node, &publications) {
        if (PUBLICATION_AT(node)->serial < errand->request->list_published->page ||
            !(sees_all || publication_is_for(PUBLICATION_AT(node), &errand->asker)))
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
