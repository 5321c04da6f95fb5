#include "daemon/supervisor/results/push.h"

#include <string.h>

#include "daemon/base/log.h"
#include "daemon/supervisor/results/change.h"
#include "daemon/supervisor/supervisor.h"
#include "daemon/supervisor/workers/devices.h"
#include "proto/tuning_table.h"

void lessons_read_shipped(void)
{
    for (const struct shipped_table *table = shipped_tables; table->name; table++) {
        Gemmd__TuningList *list;
        struct reason why;

        if (tuning_table_read(table->name, table->text, strlen(table->text), &list, &why)) {
            log_line(LEVEL_WARNING, "passing over a shipped tuning table: %s", why.text);
            continue;
        }
        for (size_t i = 0; i < list->n_tunings; i++) {
            struct result_entry *entry = entry_from_table(list->tunings[i], true);

            if (entry)
                result_table_add(entry);
        }
        gemmd__tuning_list__free_unpacked(list, NULL);
    }
}

/* With no entry, the worker is to forget the problem. */
static void teach(struct post *post, const char *problem, const struct result_entry *entry)
{
    Gemmd__Tuning nothing = GEMMD__TUNING__INIT;
    Control__TuningUpdate lesson = CONTROL__TUNING_UPDATE__INIT;
    Control__ToWorker order = CONTROL__TO_WORKER__INIT;

    nothing.problem = (char *)problem;
    lesson.tuning = entry ? entry->tuning : &nothing;
    lesson.is_own = entry && !entry->is_shipped &&
                    tuning_is_of_model(entry->tuning, post->news->start_result->devices[0]);
    order.body_case = CONTROL__TO_WORKER__BODY_TUNING_UPDATE;
    order.tuning_update = &lesson;
    child_send(post->worker, &order, -1);
}

static void name_problem(struct post *post, const char *problem)
{
    Gemmd__Tune tune = GEMMD__TUNE__INIT;
    Gemmd__Request request = GEMMD__REQUEST__INIT;

    tune.problem = (char *)problem;
    request.body_case = GEMMD__REQUEST__BODY_TUNE;
    request.tune = &tune;
    post_ask(post, &request);
}

void lessons_teach_all(struct post *post)
{
    const struct text_list *named = &supervisor.config.tune_at_start;

    if (supervisor.config.tuning == TUNING_OFF)
        return;
    LIST_FOR_EACH(node, &result_table.entries) {
        const struct result_entry *entry = CONTAINER_OF(node, struct result_entry, node);

        if (result_table_best_for(post->news->start_result->devices[0], entry->tuning->problem) ==
            entry)
            teach(post, entry->tuning->problem, entry);
    }
    for (size_t i = 0; i < named->count; i++)
        name_problem(post, named->texts[i]);
}

void lessons_teach_change(const Gemmd__Tuning *key)
{
    for (struct post *post = devices.posts; post < devices.posts + devices.count; post++)
        if (supervisor.config.tuning != TUNING_OFF && post->state == POST_READY && post->worker &&
            strcmp(post->news->start_result->devices[0]->architecture, key->architecture) == 0)
            teach(post, key->problem,
                  result_table_best_for(post->news->start_result->devices[0], key->problem));
}
