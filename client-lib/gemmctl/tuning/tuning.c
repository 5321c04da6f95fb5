/* gemmctl tuning list, export, import and forget. */
#include <inttypes.h>
#include <stdlib.h>

#include "client-lib/gemmctl/base/ask.h"
#include "client-lib/gemmctl/base/json.h"
#include "client-lib/gemmctl/base/table.h"
#include "client-lib/gemmctl/base/whole_file.h"
#include "client-lib/gemmctl/bench/bench.h"
#include "client-lib/gemmctl/tuning/tuning.h"
#include "proto/files/tuning_table.h"

#define BATCH_BYTES (FRAME_MAX_BODY_BYTES / 8)
#define MAX_WARNINGS 10

struct selection {
    bool json, with_shipped;
    struct stored_tunings stored;
    char **files;
};

static struct selection select_tunings(const struct command *self, int argc, char **argv,
                                       int wanted)
{
    struct selection out = {0};
    const struct flag flags[] = {
        {"shipped", 0, FLAG_SWITCH, &out.with_shipped, "also those that came with the daemon"},
        {"device", 0, FLAG_TEXT, &connect_options.device, "only for the model of this one"},
        JSON_FLAG(&out.json),
    };

    out.files = parse_flags(self, argc, argv, flags, COUNT_OF(flags), wanted);
    if (wanted && out.json && is_standard_output(*out.files))
        usage_error("--json needs a file to export to, since the YAML would share its output");

    Gemmd__Reply *reply = device_option() ? ask_for_report() : NULL;
    out.stored = ask_for_tunings(reply ? find_device(reply->report, device_option())->device : NULL,
                                 out.with_shipped);
    reply_free(reply);
    return out;
}

static void add_row(struct table *table, const Gemmd__Tuning *tuning)
{
    const Gemmd__Timing *chosen = NULL;
    time_t seconds = tuning->tuned_at;
    size_t flaws = 0;
    char date[32] = "";
    struct tm parts;

    for (size_t i = 0; i < tuning->n_timings; i++) {
        if (*tuning->timings[i]->flaw)
            flaws++;
        else if (!chosen)
            chosen = tuning->timings[i];
    }
    if (seconds > 0 && localtime_r(&seconds, &parts))
        strftime(date, sizeof date, "%F %R", &parts);
    table_add(table, "%s", tuning->architecture);
    table_add(table, "%s", tuning->chip);
    table_add(table, "%.0u", tuning->compute_units);
    table_add(table, "%s", chosen ? chosen->solution : "");
    table_add_ns(table, chosen ? chosen->ns : 0);
    table_add(table, "%.0zu", flaws);
    table_add(table, "%s", tuning->origin);
    table_add(table, "%s", date);
    table_add(table, "%s", tuning->problem);
}

int run_tuning_list(const struct command *self, int argc, char **argv)
{
    struct selection selection = select_tunings(self, argc, argv, 0);
    const struct stored_tunings *stored = &selection.stored;

    if (selection.json) {
        cJSON *root = cJSON_CreateObject(), *list = cJSON_AddArrayToObject(root, "tunings");

        for (size_t i = 0; i < stored->count; i++)
            json_add_fields(json_append(list), &stored->items[i]->base);
        json_print(root, false);
    } else {
        struct table table = {0};

        table_add_heading(&table, "ARCH|CHIP|>UNITS|SOLUTION|>TIME|>FLAWS|ORIGIN|TUNED|PROBLEM");
        for (size_t i = 0; i < stored->count; i++)
            add_row(&table, stored->items[i]);
        table_print(&table);
    }
    stored_tunings_free(&selection.stored);
    return EXIT_SUCCESS;
}

int run_tuning_export(const struct command *self, int argc, char **argv)
{
    struct selection selection = select_tunings(self, argc, argv, 1);
    struct stored_tunings *stored = &selection.stored;
    struct draft draft;
    struct reason why;

    draft_open(&draft, *selection.files);
    if (tuning_table_write(draft.file, stored->items, stored->count, &why) != GEMMD_OK)
        draft_abandon(&draft, why.text);
    draft_publish(&draft);
    if (selection.json) {
        cJSON *root = cJSON_CreateObject();

        json_add_count(root, "exported", stored->count);
        json_print(root, false);
    } else if (!is_standard_output(*selection.files)) {
        note("%zu exported to %s", stored->count, *selection.files);
    }
    stored_tunings_free(stored);
    return EXIT_SUCCESS;
}

static Gemmd__TuningList *read_table(const char *path)
{
    struct contents contents;
    Gemmd__TuningList *list;
    struct reason why;

    if (!read_whole(path, &contents))
        fatal("cannot read %s: %m", contents.name);
    /* libyaml reads UTF-16 by itself. */
    if (!is_utf16(&contents))
        clean_text(&contents);

    gemmd_status status =
        tuning_table_read(contents.name, contents.text, contents.bytes, &list, &why);
    free(contents.text);
    if (status != GEMMD_OK)
        fatal("%s", why.text);
    return list;
}

/* They may be a later release's, so they are kept for it. */
static size_t warn_of_unreadable(const Gemmd__TuningList *list)
{
    struct problem_key key;
    struct reason why;
    size_t count = 0;

    for (size_t i = 0; i < list->n_tunings; i++)
        if (key_from_text(list->tunings[i]->problem, &key, &why) != GEMMD_OK &&
            count++ < MAX_WARNINGS)
            note("this release cannot use the result for \"%.200s\": %s", list->tunings[i]->problem,
                 why.text);
    if (count > MAX_WARNINGS)
        note("nor can it use %zu more", count - MAX_WARNINGS);
    return count;
}

static gemmd_status put_tunings(const Gemmd__TuningList *list, Gemmd__TuningChanged *changed,
                                struct saving *saving)
{
    Gemmd__TuningList batch = GEMMD__TUNING_LIST__INIT;
    Gemmd__Reply *reply;

    for (size_t sent = 0; sent < list->n_tunings; sent += batch.n_tunings) {
        batch.tunings = list->tunings + sent;
        batch.n_tunings = 0;
        for (size_t bytes = 0; bytes < BATCH_BYTES && sent + batch.n_tunings < list->n_tunings;)
            bytes += gemmd__tuning__get_packed_size(batch.tunings[batch.n_tunings++]);

        gemmd_status status = try_asking(REQUEST(PUT_TUNING, put_tuning, &batch),
                                         GEMMD__REPLY__BODY_TUNING_CHANGED, &reply);
        if (status != GEMMD_OK && sent)
            note("only the first %zu of %zu were imported", sent, list->n_tunings);
        TRY(status);
        changed->added += reply->tuning_changed->added;
        changed->replaced += reply->tuning_changed->replaced;
        changed->kept += reply->tuning_changed->kept;
        changed->removed += reply->tuning_changed->removed;
        reply_free(reply);
        saving_add(saving, batch.n_tunings);
    }
    return GEMMD_OK;
}

int run_tuning_import(const struct command *self, int argc, char **argv)
{
    Gemmd__TuningChanged changed = GEMMD__TUNING_CHANGED__INIT;
    bool json = false;
    const struct flag flags[] = {JSON_FLAG(&json)};
    Gemmd__TuningList *list = read_table(*parse_flags(self, argc, argv, flags, COUNT_OF(flags), 1));
    size_t unreadable = warn_of_unreadable(list);
    struct saving saving = {0};
    gemmd_status status = put_tunings(list, &changed, &saving);

    gemmd__tuning_list__free_unpacked(list, NULL);
    must(status);
    if (!saving_succeeded(&saving))
        return EXIT_FAILURE;
    if (json) {
        cJSON *root = cJSON_CreateObject();

        json_add_fields(root, &changed.base);
        json_add_count(root, "unreadable", unreadable);
        json_print(root, false);
    } else {
        printf("%" PRIu64 " added, %" PRIu64 " replaced, %" PRIu64
               " no newer than the daemon's own.\n",
               changed.added, changed.replaced, changed.kept);
    }
    return EXIT_SUCCESS;
}

int run_tuning_forget(const struct command *self, int argc, char **argv)
{
    Gemmd__ForgetTuning forget = GEMMD__FORGET_TUNING__INIT;
    bool all = false, json = false;
    const struct flag own[] = {
        {"all", 0, FLAG_SWITCH, &all, "every problem's results"}, JSON_FLAG(&json), NO_YAML_FLAG};
    struct problem_text text;
    struct problem_key key;
    char **files;
    const struct bench_flags *flags =
        bench_flags_parse(self, argc, argv, TO_NAME, FLAG_GROUP(own), 0, &files);

    if (all == (flags->problem_flag != NULL))
        usage_error("tuning forget needs either a problem, in bench's flags, or --all");
    if (device_option() && !*device_option())
        usage_error("--device needs a value");
    if (device_option())
        forget.device = (char *)device_option();
    if (!all) {
        bench_name_problem(flags, &key, NULL);
        key_to_text(&key, &text);
        forget.problem = text.text;
    }

    Gemmd__Reply *reply =
        ask(REQUEST(FORGET_TUNING, forget_tuning, &forget), GEMMD__REPLY__BODY_TUNING_CHANGED);
    struct saving saving = {0};
    saving_add(&saving, 1);

    bool is_saved = saving_succeeded(&saving);
    if (is_saved && json)
        json_print_message(&reply->tuning_changed->base);
    else if (is_saved)
        printf("%" PRIu64 " removed.\n", reply->tuning_changed->removed);
    reply_free(reply);
    return is_saved ? EXIT_SUCCESS : EXIT_FAILURE;
}
