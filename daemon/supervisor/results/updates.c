#include "daemon/supervisor/results/updates.h"

#include <stdlib.h>

#include "daemon/base/log.h"
#include "daemon/supervisor/results/change.h"
#include "daemon/supervisor/results/push.h"
#include "daemon/supervisor/results/store.h"
#include "daemon/supervisor/supervisor.h"
#include "daemon/supervisor/workers/devices.h"
#include "daemon/tuning/flaw.h"

#define RETRY_MS 10000
#define PAGE_ENTRIES 2000
#define PAGE_BYTES (PROTOCOL_MAX_INLINE_BYTES / 2)

/* With neither an errand nor an entry, it only tries the store again. */
struct filing {
    struct list node;
    struct errand *errand;
    struct result_entry *entry; /* a new result or a fault */
    bool is_fault;
    Gemmd__Timing before;
    char before_solution[LONGEST_NAME + 1];

    struct amendment amendment;
    uv_work_t work;
    gemmd_status saved;
    struct reason why_unsaved;
};

static struct {
    struct list waiting;
    bool is_saving;
    struct reason trouble;
    uv_timer_t retry;
} registrar = {{&registrar.waiting, &registrar.waiting}};

static void file_waiting(void);

const char *registrar_trouble(void)
{
    return registrar.trouble.text;
}

static void submit(struct filing draft)
{
    struct filing *filing = malloc(sizeof *filing);
    struct reason why;

    if (filing) {
        *filing = draft;
        list_append(&registrar.waiting, &filing->node);
        file_waiting();
        return;
    }
    if (draft.entry)
        result_entry_free(draft.entry);
    if (draft.errand)
        errand_fail(draft.errand, REFUSE(&why, GEMMD_NO_MEMORY, "the daemon has no memory"), &why);
}

static void on_retry(uv_timer_t *timer)
{
    (void)timer;
    submit((struct filing){0});
}

static void note_outcome(gemmd_status status, const struct reason *why)
{
    if (status == GEMMD_OK && *registrar.trouble.text)
        log_line(LEVEL_INFO, "tuning results are being saved again");
    if (status != GEMMD_OK && !*registrar.trouble.text)
        log_line(LEVEL_WARNING, "tuning results are not being saved: %s", why->text);
    registrar.trouble = status == GEMMD_OK ? (struct reason){""} : *why;
    if (status != GEMMD_OK)
        uv_timer_start(&registrar.retry, on_retry, RETRY_MS, 0);
}

static void answer_with_page(struct errand *errand, Gemmd__Reply *reply)
{
    const Gemmd__ListTuning *wanted = errand->request->list_tuning;
    Gemmd__TuningList page = GEMMD__TUNING_LIST__INIT;
    Gemmd__Tuning *list[PAGE_ENTRIES];
    size_t bytes = 0;

    page.tunings = list;
    LIST_FOR_EACH(node, &result_table.entries) {
        const struct result_entry *entry = CONTAINER_OF(node, struct result_entry, node);

        if (entry->serial < wanted->page || (entry->is_shipped && !wanted->with_shipped))
            continue;
        if (page.n_tunings == PAGE_ENTRIES || bytes > PAGE_BYTES) {
            page.next_page = entry->serial;
            break;
        }
        list[page.n_tunings++] = entry->tuning;
        bytes += gemmd__tuning__get_packed_size(entry->tuning);
    }
    reply->body_case = GEMMD__REPLY__BODY_TUNING_LIST;
    reply->tuning_list = &page;
    errand_reply(errand, reply);
}

static void answer_with_result(struct filing *filing, Gemmd__Reply *reply)
{
    Gemmd__Tuned tuned = GEMMD__TUNED__INIT;

    filing->before.solution = filing->before_solution;
    tuned.tuning = filing->entry->tuning;
    tuned.before = &filing->before;
    reply->body_case = GEMMD__REPLY__BODY_TUNED;
    reply->tuned = &tuned;
    errand_reply(filing->errand, reply);
}

static void answer_with_counts(const struct filing *filing, Gemmd__Reply *reply)
{
    Gemmd__TuningChanged changed = GEMMD__TUNING_CHANGED__INIT;

    changed.added = filing->amendment.added;
    changed.replaced = filing->amendment.replaced;
    changed.kept = filing->amendment.kept;
    changed.removed = filing->amendment.forgotten;
    reply->body_case = GEMMD__REPLY__BODY_TUNING_CHANGED;
    reply->tuning_changed = &changed;
    errand_reply(filing->errand, reply);
}

static bool is_about(const struct filing *filing, Gemmd__Request__BodyCase kind)
{
    return filing->errand && filing->errand->request->body_case == kind;
}

static void conclude(struct filing *filing)
{
    Gemmd__Reply reply = GEMMD__REPLY__INIT;

    for (size_t i = 0; i < filing->amendment.count; i++)
        lessons_teach_change(filing->amendment.keys[i]);
    if (is_about(filing, GEMMD__REQUEST__BODY_LIST_TUNING))
        answer_with_page(filing->errand, &reply);
    else if (is_about(filing, GEMMD__REQUEST__BODY_TUNE))
        answer_with_result(filing, &reply);
    else if (filing->errand)
        answer_with_counts(filing, &reply);
    amendment_clear(&filing->amendment);
    free(filing);
}

static void save(uv_work_t *work)
{
    struct filing *filing = CONTAINER_OF(work, struct filing, work);

    filing->saved =
        store_save(filing->amendment.keys, filing->amendment.count, &filing->why_unsaved);
}

static void on_saved(uv_work_t *work, int status)
{
    struct filing *filing = CONTAINER_OF(work, struct filing, work);

    (void)status;
    registrar.is_saving = false;
    note_outcome(filing->saved, &filing->why_unsaved);
    conclude(filing);
    file_waiting();
}

static gemmd_status forget(struct amendment *amendment, const Gemmd__ForgetTuning *wanted,
                           struct reason *why)
{
    const Gemmd__Device *model = NULL;

    if (*wanted->device)
        TRY(devices_model(wanted->device, &model, why));
    return amend_by_forgetting(amendment, model, wanted->problem, why);
}

static gemmd_status amend(struct filing *filing, struct reason *why)
{
    struct amendment *amendment = &filing->amendment;

    if (filing->entry)
        return (filing->is_fault ? amend_with_fault : amend_with_result)(amendment, filing->entry,
                                                                         why);
    if (is_about(filing, GEMMD__REQUEST__BODY_PUT_TUNING))
        return amend_by_import(amendment, filing->errand->request->put_tuning, why);
    if (is_about(filing, GEMMD__REQUEST__BODY_FORGET_TUNING))
        return forget(amendment, filing->errand->request->forget_tuning, why);
    return GEMMD_OK;
}

/* A repeat of an unsaved change alters nothing, but whoever asks wants it on the disk. */
static bool needs_saving(const struct filing *filing)
{
    bool repeats = *registrar.trouble.text && !is_about(filing, GEMMD__REQUEST__BODY_LIST_TUNING);

    return *store_path() && (filing->amendment.count || !filing->errand || repeats);
}

static void file_one(struct filing *filing)
{
    struct reason why;
    gemmd_status status = amend(filing, &why);

    if (status != GEMMD_OK) {
        if (filing->errand)
            errand_fail(filing->errand, status, &why);
        else
            log_line(LEVEL_WARNING, "dropping a tuning result: %s", why.text);
        amendment_clear(&filing->amendment);
        free(filing);
    } else if (needs_saving(filing)) {
        registrar.is_saving = true;
        uv_queue_work(&supervisor.loop, &filing->work, save, on_saved);
    } else {
        conclude(filing);
    }
}

static void file_waiting(void)
{
    for (struct list *node; !registrar.is_saving && (node = list_take(&registrar.waiting));)
        file_one(CONTAINER_OF(node, struct filing, node));
}

void registrar_take_errand(struct errand *errand)
{
    submit((struct filing){.errand = errand});
}

static struct result_entry *stamped(Gemmd__Tuning tuning, const struct post *post,
                                    const char *origin)
{
    const Gemmd__Device *device = post->news->start_result->devices[0];

    tuning.architecture = device->architecture;
    tuning.chip = device->chip;
    tuning.compute_units = device->compute_units;
    tuning.release = (char *)GEMMD_RELEASE;
    tuning.tuned_at = time(NULL);
    tuning.origin = (char *)origin;
    return result_entry_create(&tuning, false);
}

void registrar_take_result(const struct post *post, const Gemmd__Tuned *tuned,
                           struct errand *errand)
{
    struct filing filing = {.errand = errand, .before = *tuned->before};
    struct reason why;

    filing.entry = stamped(*tuned->tuning, post, errand ? ORIGIN_REQUESTED : ORIGIN_BACKGROUND);
    filing.before.flaw = (char *)flaw_name(flaw_named(tuned->before->flaw));
    COPY_TEXT(filing.before_solution, tuned->before->solution);
    if (filing.entry)
        submit(filing);
    else if (errand)
        errand_fail(errand, REFUSE(&why, GEMMD_NO_MEMORY, "no memory for the result"), &why);
}

void registrar_take_fault(const struct post *post, const char *problem, const char *solution)
{
    Gemmd__Timing timing = GEMMD__TIMING__INIT, *list = &timing;
    Gemmd__Tuning tuning = GEMMD__TUNING__INIT;

    timing.solution = (char *)solution;
    timing.flaw = (char *)flaw_name(FLAW_FAULTED);
    tuning.problem = (char *)problem;
    tuning.timings = &list;
    tuning.n_timings = 1;
    submit((struct filing){.entry = stamped(tuning, post, ORIGIN_BACKGROUND), .is_fault = true});
}

void registrar_open(void)
{
    struct reason why;

    uv_timer_init(&supervisor.loop, &registrar.retry);
    uv_unref((uv_handle_t *)&registrar.retry);
    if (supervisor.config.shipped_tuning)
        lessons_read_shipped();
    if (*supervisor.state_dir)
        note_outcome(store_open(supervisor.state_dir, &why), &why);
}

void registrar_close(void)
{
    struct reason why;

    if (*registrar.trouble.text)
        store_save(NULL, 0, &why);
    store_close();
}
