#include "client-lib/gemmctl/base/ask.h"

#include <stdlib.h>

#include "client-lib/gemmctl/base/cli.h"

gemmd_status try_asking(Gemmd__Request *request, Gemmd__Reply__BodyCase expected,
                        Gemmd__Reply **reply)
{
    static struct link link;
    static bool is_open;
    struct answer answer;

    if (!is_open) {
        must(link_open(&link, &connect_options, true, &answer));
        answer_clear(&answer);
        is_open = true;
    }
    *reply = NULL;
    TRY(link_call(&link, request, -1, expected, &answer));
    *reply = answer.reply;
    answer.reply = NULL;
    answer_clear(&answer);
    return GEMMD_OK;
}

Gemmd__Reply *ask(Gemmd__Request *request, Gemmd__Reply__BodyCase expected)
{
    Gemmd__Reply *reply;

    if (try_asking(request, expected, &reply) != GEMMD_OK)
        fatal("%s", gemmd_last_error());
    return reply;
}

Gemmd__Reply *ask_for_report(void)
{
    Gemmd__GetReport get = GEMMD__GET_REPORT__INIT;

    return ask(REQUEST(GET_REPORT, get_report, &get), GEMMD__REPLY__BODY_REPORT);
}

void reply_free(Gemmd__Reply *reply)
{
    answer_clear(&(struct answer){reply});
}

bool device_is_ready(const Gemmd__DeviceReport *device)
{
    return strcmp(device->state, "ready") == 0;
}

const Gemmd__DeviceReport *find_device(const Gemmd__Report *report, const char *name)
{
    struct word names[64];
    struct vocabulary choices = {names, min_u64(report->n_devices, COUNT_OF(names))};

    for (size_t i = 0; i < report->n_devices; i++) {
        const Gemmd__DeviceReport *device = report->devices[i];
        bool is_gpu = strcmp(device->device->name, "cpu") != 0;

        if (strcmp(name, device->device->name) == 0 ||
            (device->is_default && (!*name || (is_gpu && strcmp(name, "gpu") == 0))))
            return device;
        if (i < choices.count)
            names[i] = (struct word){0, device->device->name};
    }
    fatal("device is \"%.40s\" but must be one that the daemon has: %s", name,
          word_choices(&choices).text);
}

static bool holds_for(const Gemmd__Tuning *tuning, const Gemmd__Device *device)
{
    return strcmp(tuning->architecture, device->architecture) == 0 &&
           (!*tuning->chip || strcmp(tuning->chip, device->chip) == 0) &&
           (!tuning->compute_units || tuning->compute_units == device->compute_units);
}

struct stored_tunings ask_for_tunings(const Gemmd__Device *device, bool with_shipped)
{
    Gemmd__ListTuning list = GEMMD__LIST_TUNING__INIT;
    struct stored_tunings stored = {0};

    list.with_shipped = with_shipped;
    do {
        Gemmd__Reply *reply =
            ask(REQUEST(LIST_TUNING, list_tuning, &list), GEMMD__REPLY__BODY_TUNING_LIST);
        const Gemmd__TuningList *page = reply->tuning_list;

        stored.pages = grow(stored.pages, stored.page_count, sizeof(Gemmd__Reply *));
        stored.pages[stored.page_count++] = reply;
        for (size_t i = 0; i < page->n_tunings; i++) {
            if (device && !holds_for(page->tunings[i], device))
                continue;
            stored.items = grow(stored.items, stored.count, sizeof(Gemmd__Tuning *));
            stored.items[stored.count++] = page->tunings[i];
        }
        list.page = page->next_page;
    } while (list.page);
    return stored;
}

void stored_tunings_free(struct stored_tunings *stored)
{
    for (size_t i = 0; i < stored->page_count; i++)
        reply_free(stored->pages[i]);
    free(stored->pages);
    free(stored->items);
}

/* The daemon tries to save before it answers, and a save that succeeds takes in all earlier
 * changes. */
void saving_add(struct saving *saving, size_t count)
{
    Gemmd__Reply *reply = ask_for_report();

    saving->made += count;
    reason_set(&saving->trouble, "%s",
               *reply->report->store ? reply->report->store_trouble
                                     : "the daemon has no state folder");
    if (!*saving->trouble.text)
        saving->saved = saving->made;
    reply_free(reply);
}

bool saving_succeeded(const struct saving *saving)
{
    if (saving->saved == saving->made)
        return true;
    if (saving->saved)
        note("only the first %zu of %zu results were saved: %s", saving->saved, saving->made,
             saving->trouble.text);
    else
        note("nothing was saved: %s", saving->trouble.text);
    note("the change is in force, but is lost if the daemon stops before it can save");
    return false;
}

struct published_buffers ask_for_published(void)
{
    Gemmd__ListPublished list = GEMMD__LIST_PUBLISHED__INIT;
    struct published_buffers published = {0};

    do {
        Gemmd__Reply *reply =
            ask(REQUEST(LIST_PUBLISHED, list_published, &list), GEMMD__REPLY__BODY_PUBLISHED_LIST);
        const Gemmd__PublishedList *page = reply->published_list;

        published.pages = grow(published.pages, published.page_count, sizeof(Gemmd__Reply *));
        published.pages[published.page_count++] = reply;
        for (size_t i = 0; i < page->n_published; i++) {
            published.items =
                grow(published.items, published.count, sizeof(Gemmd__PublishedReport *));
            published.items[published.count++] = page->published[i];
        }
        list.page = page->next_page;
    } while (list.page);
    return published;
}

void published_buffers_free(struct published_buffers *published)
{
    for (size_t i = 0; i < published->page_count; i++)
        reply_free(published->pages[i]);
    free(published->pages);
    free(published->items);
}
