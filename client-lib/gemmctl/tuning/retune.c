/* gemmctl retune: gathers problems, has the daemon tune each, and compares before with after. */
#include <stdlib.h>

#include "client-lib/gemmctl/base/json.h"
#include "client-lib/gemmctl/base/progress.h"
#include "client-lib/gemmctl/base/table.h"
#include "client-lib/gemmctl/base/text.h"
#include "client-lib/gemmctl/bench/problem_file.h"
#include "client-lib/gemmctl/monitor/snapshot.h"
#include "client-lib/gemmctl/tuning/tuning.h"

/* Each fault rules out one candidate, but a broken device would fault for ever. */
#define MAX_FAULTS 8

struct job {
    const char *device;
    char *problem;
    Gemmd__Reply *reply; /* NULL if it failed */
    char *error;
};

struct retuning {
    const Gemmd__Device *device; /* that new jobs are for */
    struct job *jobs;
    size_t count;
    struct text_set seen;
    struct saving saving;
    bool has_failed, has_group;
};

/* Devices of one model share their results, so one of them tunes for all. */
static void add_job(struct retuning *retuning, const struct problem_key *key)
{
    const Gemmd__Device *device = retuning->device;
    struct problem_text text;

    key_to_text(key, &text);

    char *identity = format_text("%s %s %u %s", device->architecture, device->chip,
                                 device->compute_units, text.text);
    if (text_set_add(&retuning->seen, identity)) {
        retuning->jobs = grow(retuning->jobs, retuning->count, sizeof *retuning->jobs);
        retuning->jobs[retuning->count++] =
            (struct job){device->name, format_text("%s", text.text)};
    }
    free(identity);
}

static gemmd_status add_listed(const struct bench *bench, void *context, struct reason *why)
{
    struct retuning *retuning = context;
    struct problem_key key;

    if (bench->recipe_count > 1) {
        if (!retuning->has_group)
            note("grouped products are passed over, since the daemon does not tune groups");
        retuning->has_group = true;
        return GEMMD_OK;
    }
    TRY(bench_key(bench, 0, &key, why));
    add_job(retuning, &key);
    return GEMMD_OK;
}

static void add_file(struct retuning *retuning, const char *path)
{
    retuning->has_failed |=
        !problem_file_read(path, &(struct problem_visitor){add_listed, retuning, TO_NAME});
}

static void add_known(struct retuning *retuning, const char *problem)
{
    struct problem_key key;
    struct reason why;

    if (key_from_text(problem, &key, &why) != GEMMD_OK)
        note("\"%s\" is passed over, since this release cannot read it: %s", problem, why.text);
    else if (!operation_table[key.settings[SETTING_op]]->only_moves_data)
        add_job(retuning, &key);
}

static void add_all_known(struct retuning *retuning, const struct device_snapshot *device)
{
    struct stored_tunings stored = ask_for_tunings(device->report->device, false);

    retuning->device = device->report->device;
    for (size_t i = 0; i < device->activity->n_problems; i++)
        add_known(retuning, device->activity->problems[i]->problem);
    if (device->activity->problem_count > device->activity->n_problems)
        note("of the problems that %s has seen, only the %zu busiest are taken", device->name,
             device->activity->n_problems);
    for (size_t i = 0; i < stored.count; i++)
        add_known(retuning, stored.items[i]->problem);
    stored_tunings_free(&stored);
}

static void add_everything(struct retuning *retuning, const struct snapshot *snapshot)
{
    FOR_EACH_DEVICE(device, snapshot) {
        if (device_is_ready(device->report) || device_option())
            add_all_known(retuning, device);
        if (device_is_ready(device->report) && !device->reply)
            retuning->has_failed = true;
    }
}

static gemmd_status run_job(struct job *job, size_t done, size_t total)
{
    Gemmd__Tune tune = GEMMD__TUNE__INIT;

    tune.device = (char *)job->device;
    tune.problem = job->problem;
    for (unsigned faults = 0;; faults++) {
        progress_show(done, total, job->problem);

        gemmd_status status =
            try_asking(REQUEST(TUNE, tune, &tune), GEMMD__REPLY__BODY_TUNED, &job->reply);
        progress_clear();
        if (status != GEMMD_DEVICE_ERROR || faults == MAX_FAULTS)
            return status;
        note("%s: %s; tuning it again", job->problem, gemmd_last_error());
    }
}

/* A reason that is the daemon's and not the problem's is printed once for a run of them. */
static void run_jobs(struct retuning *retuning)
{
    for (size_t i = 0; i < retuning->count; i++) {
        struct job *job = &retuning->jobs[i];

        if (run_job(job, i, retuning->count) == GEMMD_OK) {
            saving_add(&retuning->saving, 1);
            continue;
        }
        job->error = format_text("%s", gemmd_last_error());
        retuning->has_failed = true;
        if (i == 0 || !job[-1].error || strcmp(job[-1].error, job->error) != 0)
            note("%s: %s", job->problem, job->error);
    }
}

struct comparison {
    const Gemmd__Timing *before, *after;
    double speedup; /* 0 unless both have a time */
};

static struct comparison compare(const struct job *job)
{
    static const Gemmd__Timing none = GEMMD__TIMING__INIT;
    const Gemmd__Tuned *tuned = job->reply ? job->reply->tuned : NULL;
    struct comparison out = {&none, &none};

    if (tuned && tuned->before)
        out.before = tuned->before;
    if (tuned && tuned->tuning && tuned->tuning->n_timings)
        out.after = tuned->tuning->timings[0];
    out.speedup = out.after->ns > 0 ? out.before->ns / out.after->ns : 0;
    return out;
}

static void add_timing(struct table *table, const Gemmd__Timing *timing)
{
    table_add(table, "%s", timing->solution);
    if (*timing->flaw)
        table_add(table, "%s", timing->flaw);
    else
        table_add_ns(table, timing->ns);
}

static void print_table(const struct retuning *retuning)
{
    size_t changed = 0, failed = 0;
    struct table table = {0};

    table_add_heading(&table, "DEVICE|BEFORE|>TIME|AFTER|>TIME|>SPEEDUP|PROBLEM");
    for (const struct job *job = retuning->jobs; job < retuning->jobs + retuning->count; job++) {
        struct comparison result = compare(job);

        table_add(&table, "%s", job->device);
        add_timing(&table, result.before);
        add_timing(&table, result.after);
        if (result.speedup > 0)
            table_add(&table, "%.2fx", result.speedup);
        else
            table_add(&table, "%s", job->error ? "failed" : "");
        table_add(&table, "%s", job->problem);
        changed += strcmp(result.before->solution, result.after->solution) != 0;
        failed += job->error != NULL;
    }
    table_print(&table);
    printf("\n%zu tuned, %zu changed, %zu failed.\n", retuning->count - failed, changed, failed);
}

static void print_json(const struct retuning *retuning)
{
    cJSON *root = cJSON_CreateObject(), *list = cJSON_AddArrayToObject(root, "results");

    for (size_t i = 0; i < retuning->count; i++) {
        const struct job *job = &retuning->jobs[i];
        struct comparison result = compare(job);
        cJSON *object = json_append(list);

        cJSON_AddStringToObject(object, "device", job->device);
        cJSON_AddStringToObject(object, "problem", job->problem);
        if (job->error) {
            cJSON_AddStringToObject(object, "error", job->error);
            continue;
        }
        json_add_fields(object, &job->reply->tuned->base);
        json_add_fields(cJSON_AddObjectToObject(object, "after"), &result.after->base);
        cJSON_AddNumberToObject(object, "speedup", result.speedup);
    }
    json_print(root, false);
}

static void retuning_free(struct retuning *retuning)
{
    for (size_t i = 0; i < retuning->count; i++) {
        free(retuning->jobs[i].problem);
        free(retuning->jobs[i].error);
        reply_free(retuning->jobs[i].reply);
    }
    free(retuning->jobs);
    text_set_free(&retuning->seen);
}

/* The one that a client would get. */
static const Gemmd__Device *chosen_device(const Gemmd__Report *report)
{
    const char *name = device_option() ? device_option() : getenv("GEMMD_DEVICE");

    return find_device(report, name ? name : "")->device;
}

int run_retune(const struct command *self, int argc, char **argv)
{
    struct retuning retuning = {0};
    struct texts named = {0};
    struct problem_key key;
    bool json = false;
    const struct flag own[] = {
        {"file", 0, FLAG_TEXTS, &named, "a log or a list of problems; - is standard input"},
        {"yaml", 0, FLAG_TEXTS, &named, "the same"},
        JSON_FLAG(&json)};
    char **files;
    const struct bench_flags *flags =
        bench_flags_parse(self, argc, argv, TO_NAME, FLAG_GROUP(own), ANY_FILES, &files);
    bool has_files = *files || named.count, has_problem = flags->problem_flag;

    if (has_files && has_problem)
        usage_error("the file gives the problems, so --%s cannot join it", flags->problem_flag);
    if (has_problem)
        bench_name_problem(flags, &key, NULL);

    struct snapshot snapshot =
        snapshot_take(has_files || has_problem ? 0 : LIST_PROBLEMS, MAX_LISTED);
    if (has_files || has_problem)
        retuning.device = chosen_device(snapshot.report);
    else
        add_everything(&retuning, &snapshot);
    if (has_problem)
        add_job(&retuning, &key);
    for (size_t i = 0; i < named.count; i++)
        add_file(&retuning, named.values[i]);
    for (; *files; files++)
        add_file(&retuning, *files);
    run_jobs(&retuning);
    if (json)
        print_json(&retuning);
    else if (retuning.count)
        print_table(&retuning);
    else if (!retuning.has_failed)
        puts("There is nothing to tune.");
    retuning.has_failed |= !saving_succeeded(&retuning.saving);
    retuning_free(&retuning);
    snapshot_free(&snapshot);
    return retuning.has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
