#include "daemon/supervisor/results/push.h"

#include <string.h>

#include "daemon/supervisor/config/state.h"
#include "daemon/supervisor/results/table.h"
#include "daemon/supervisor/workers/devices.h"

/* With no entry, the worker is to forget the problem. */
static void push_result(struct worker_slot *slot, const char *problem,
                        const struct result_entry *entry)
{
    Gemmd__Tuning nothing = GEMMD__TUNING__INIT;
    Control__TuningUpdate update = CONTROL__TUNING_UPDATE__INIT;
    Control__ToWorker message = CONTROL__TO_WORKER__INIT;

    nothing.problem = (char *)problem;
    update.tuning = entry ? entry->tuning : &nothing;
    update.is_own = entry && !entry->is_shipped &&
                    tuning_is_of_model(entry->tuning, slot->start_result->devices[0]);
    message.body_case = CONTROL__TO_WORKER__BODY_TUNING_UPDATE;
    message.tuning_update = &update;
    child_send(slot->worker, &message, -1);
}

static void request_tuning(struct worker_slot *slot, const char *problem)
{
    Gemmd__Tune tune = GEMMD__TUNE__INIT;
    Gemmd__Request request = GEMMD__REQUEST__INIT;

    tune.problem = (char *)problem;
    request.body_case = GEMMD__REQUEST__BODY_TUNE;
    request.tune = &tune;
    worker_slot_send_admin_request(slot, &request);
}

void push_all_results(struct worker_slot *slot)
{
    const struct text_list *named = &supervisor.config.tune_at_start;

    if (supervisor.config.tuning == TUNING_OFF)
        return;
    LIST_FOR_EACH(node, &result_table.entries) {
        const struct result_entry *entry = CONTAINER_OF(node, struct result_entry, node);

        if (result_table_best_for(slot->start_result->devices[0], entry->tuning->problem) == entry)
            push_result(slot, entry->tuning->problem, entry);
    }
    for (size_t i = 0; i < named->count; i++)
        request_tuning(slot, named->texts[i]);
}

void push_changed_result(const Gemmd__Tuning *key)
{
    for (struct worker_slot *slot = devices.slots; slot < devices.slots + devices.count; slot++)
        if (supervisor.config.tuning != TUNING_OFF && slot->state == SLOT_READY && slot->worker &&
            strcmp(slot->start_result->devices[0]->architecture, key->architecture) == 0)
            push_result(slot, key->problem,
                        result_table_best_for(slot->start_result->devices[0], key->problem));
}
