#include "daemon/supervisor/results/updates.h"

#include <stdlib.h>
#include <string.h>

#include "daemon/base/log.h"
#include "daemon/supervisor/config/state.h"
#include "daemon/supervisor/results/change.h"
#include "daemon/supervisor/results/push.h"
#include "daemon/supervisor/results/store.h"
#include "daemon/supervisor/workers/devices.h"
#include "daemon/tuning/flaw.h"

#define RETRY_MS 10000
#define PAGE_ENTRIES 2000
#define PAGE_BYTES (PROTOCOL_MAX_INLINE_BYTES / 2)

/* One queued update. With neither a request nor an entry, it only retries a failed save. */
struct update_job {
    struct list node;
    struct admin_request *pending;
    struct result_entry *entry; /* a new result or a fault */
    bool is_fault;
    Gemmd__Timing before; /* the solution that was in use until this result */
    char before_solution[MAX_TUNING_NAME_LENGTH + 1];

    struct table_change change;
    uv_work_t work;
    gemmd_status saved;
    struct reason why_unsaved;
};

static struct {
    struct list queued_jobs;
    bool is_saving;
    struct reason save_error;
    uv_timer_t retry;
} updates = {{&updates.queued_jobs, &updates.queued_jobs}};

static void run_queued_jobs(void);

const char *updates_save_error(void)
{
    return updates.save_error.text;
}

static void submit(struct update_job draft)
{
    struct update_job *job = malloc(sizeof *job);
    struct reason why;

    if (job) {
        *job = draft;
        list_append(&updates.queued_jobs, &job->node);
        run_queued_jobs();
        return;
    }
    if (draft.entry)
        result_entry_free(draft.entry);
    if (draft.pending)
        admin_request_fail(draft.pending, REFUSE(&why, GEMMD_NO_MEMORY, "the daemon has no memory"),
                           &why);
}

static void on_retry(uv_timer_t *timer)
{
    (void)timer;
    submit((struct update_job){0});
}

static void note_outcome(gemmd_status status, const struct reason *why)
{
    if (status == GEMMD_OK && *updates.save_error.text)
        log_line(LEVEL_INFO, "tuning results are being saved again");
    if (status != GEMMD_OK && !*updates.save_error.text)
        log_line(LEVEL_WARNING, "tuning results are not being saved: %s", why->text);
    updates.save_error = status == GEMMD_OK ? (struct reason){""} : *why;
    if (status != GEMMD_OK)
        uv_timer_start(&updates.retry, on_retry, RETRY_MS, 0);
}

static void reply_with_page(struct admin_request *pending, Gemmd__Reply *reply)
{
    const Gemmd__ListTuning *wanted = pending->request->list_tuning;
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
    admin_request_reply(pending, reply);
}

static void reply_with_result(struct update_job *job, Gemmd__Reply *reply)
{
    Gemmd__Tuned tuned = GEMMD__TUNED__INIT;

    job->before.solution = job->before_solution;
    tuned.tuning = job->entry->tuning;
    tuned.before = &job->before;
    reply->body_case = GEMMD__REPLY__BODY_TUNED;
    reply->tuned = &tuned;
    admin_request_reply(job->pending, reply);
}

static void reply_with_counts(const struct update_job *job, Gemmd__Reply *reply)
{
    Gemmd__TuningChanged changed = GEMMD__TUNING_CHANGED__INIT;

    changed.added = job->change.added;
    changed.replaced = job->change.replaced;
    changed.kept = job->change.kept;
    changed.removed = job->change.forgotten;
    reply->body_case = GEMMD__REPLY__BODY_TUNING_CHANGED;
    reply->tuning_changed = &changed;
    admin_request_reply(job->pending, reply);
}

static bool is_about(const struct update_job *job, Gemmd__Request__BodyCase kind)
{
    return job->pending && job->pending->request->body_case == kind;
}

static void finish_job(struct update_job *job)
{
    Gemmd__Reply reply = GEMMD__REPLY__INIT;

    for (size_t i = 0; i < job->change.count; i++)
        push_changed_result(job->change.keys[i]);
    if (is_about(job, GEMMD__REQUEST__BODY_LIST_TUNING))
        reply_with_page(job->pending, &reply);
    else if (is_about(job, GEMMD__REQUEST__BODY_TUNE))
        reply_with_result(job, &reply);
    else if (job->pending)
        reply_with_counts(job, &reply);
    change_clear(&job->change);
    free(job);
}

static void save(uv_work_t *work)
{
    struct update_job *job = CONTAINER_OF(work, struct update_job, work);

    job->saved = tuning_store_save(job->change.keys, job->change.count, &job->why_unsaved);
}

static void on_saved(uv_work_t *work, int status)
{
    struct update_job *job = CONTAINER_OF(work, struct update_job, work);

    (void)status;
    updates.is_saving = false;
    note_outcome(job->saved, &job->why_unsaved);
    finish_job(job);
    run_queued_jobs();
}

static gemmd_status forget(struct table_change *change, const Gemmd__ForgetTuning *wanted,
                           struct reason *why)
{
    const Gemmd__Device *model = NULL;

    if (*wanted->device)
        TRY(devices_model(wanted->device, &model, why));
    return change_forget(change, model, wanted->problem, why);
}

static gemmd_status apply_change(struct update_job *job, struct reason *why)
{
    struct table_change *change = &job->change;

    if (job->entry)
        return (job->is_fault ? change_add_fault : change_add_result)(change, job->entry, why);
    if (is_about(job, GEMMD__REQUEST__BODY_PUT_TUNING))
        return change_import(change, job->pending->request->put_tuning, why);
    if (is_about(job, GEMMD__REQUEST__BODY_FORGET_TUNING))
        return forget(change, job->pending->request->forget_tuning, why);
    return GEMMD_OK;
}

/* A repeat of an unsaved change alters nothing, but whoever asks wants it on the disk. */
static bool needs_saving(const struct update_job *job)
{
    bool repeats = *updates.save_error.text && !is_about(job, GEMMD__REQUEST__BODY_LIST_TUNING);

    return *tuning_store_path() && (job->change.count || !job->pending || repeats);
}

static void run_job(struct update_job *job)
{
    struct reason why;
    gemmd_status status = apply_change(job, &why);

    if (status != GEMMD_OK) {
        if (job->pending)
            admin_request_fail(job->pending, status, &why);
        else
            log_line(LEVEL_WARNING, "dropping a tuning result: %s", why.text);
        change_clear(&job->change);
        free(job);
    } else if (needs_saving(job)) {
        updates.is_saving = true;
        uv_queue_work(&supervisor.loop, &job->work, save, on_saved);
    } else {
        finish_job(job);
    }
}

static void run_queued_jobs(void)
{
    for (struct list *node; !updates.is_saving && (node = list_take(&updates.queued_jobs));)
        run_job(CONTAINER_OF(node, struct update_job, node));
}

void updates_submit_request(struct admin_request *pending)
{
    submit((struct update_job){.pending = pending});
}

static struct result_entry *entry_for_device(Gemmd__Tuning tuning, const struct worker_slot *slot,
                                             const char *origin)
{
    const Gemmd__Device *device = slot->start_result->devices[0];

    tuning.architecture = device->architecture;
    tuning.chip = device->chip;
    tuning.compute_units = device->compute_units;
    tuning.release = (char *)GEMMD_RELEASE;
    tuning.tuned_at = time(NULL);
    tuning.origin = (char *)origin;
    return result_entry_create(&tuning, false);
}

void updates_submit_result(const struct worker_slot *slot, const Gemmd__Tuned *tuned,
                           struct admin_request *pending)
{
    struct update_job job = {.pending = pending, .before = *tuned->before};
    struct reason why;

    job.entry =
        entry_for_device(*tuned->tuning, slot, pending ? ORIGIN_REQUESTED : ORIGIN_BACKGROUND);
    job.before.flaw = (char *)flaw_name(flaw_named(tuned->before->flaw));
    COPY_TEXT(job.before_solution, tuned->before->solution);
    if (job.entry)
        submit(job);
    else if (pending)
        admin_request_fail(pending, REFUSE(&why, GEMMD_NO_MEMORY, "no memory for the result"),
                           &why);
}

void updates_submit_fault(const struct worker_slot *slot, const char *problem, const char *solution)
{
    Gemmd__Timing timing = GEMMD__TIMING__INIT, *list = &timing;
    Gemmd__Tuning tuning = GEMMD__TUNING__INIT;

    timing.solution = (char *)solution;
    timing.flaw = (char *)flaw_name(FLAW_FAULTED);
    tuning.problem = (char *)problem;
    tuning.timings = &list;
    tuning.n_timings = 1;
    submit((struct update_job){.entry = entry_for_device(tuning, slot, ORIGIN_BACKGROUND),
                               .is_fault = true});
}

static void read_shipped_tables(void)
{
    for (const struct shipped_table *table = shipped_tables; table->name; table++) {
        Gemmd__TuningList *list;
        struct reason why;

        if (tuning_table_read(table->name, table->text, strlen(table->text), &list, &why)) {
            log_line(LEVEL_WARNING, "passing over a shipped tuning table: %s", why.text);
            continue;
        }
        for (size_t i = 0; i < list->n_tunings; i++) {
            struct result_entry *entry = result_entry_from_file(list->tunings[i], true);

            if (entry)
                result_table_add(entry);
        }
        gemmd__tuning_list__free_unpacked(list, NULL);
    }
}

void updates_open(void)
{
    struct reason why;

    uv_timer_init(&supervisor.loop, &updates.retry);
    uv_unref((uv_handle_t *)&updates.retry);
    if (supervisor.config.shipped_tuning)
        read_shipped_tables();
    if (*supervisor.state_dir)
        note_outcome(tuning_store_open(supervisor.state_dir, &why), &why);
}

void updates_close(void)
{
    struct reason why;

    if (*updates.save_error.text)
        tuning_store_save(NULL, 0, &why);
    tuning_store_close();
}
