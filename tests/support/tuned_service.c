#include "tests/support/tuned_service.h"

#include <stdlib.h>
#include <unistd.h>

#include "client-lib/src/plan.h"
#include "kernels/ops/problem_text.h"

void require_device(void)
{
    daemon_start(&service, device_under_test(), "");
    daemon_finish(&service);
}

void require_simulator(void)
{
    if (device_under_test() != ON_HIPSIM)
        skip();
}

void start_own_service(const char *config)
{
    daemon_prepare(&service, device_under_test(), config);
    service.keeps_log = true;
    daemon_launch(&service);
}

int finish_own_service(void **state)
{
    (void)state;
    return service.pid ? daemon_finish(&service) : 0;
}

void set_trouble(const char *trouble, const char *kernel, bool is_on)
{
    char name[256];

    snprintf(name, sizeof name, "%s%s", trouble, kernel);
    if (is_on)
        write_file(daemon_file(&service, name).text, "");
    else
        unlink(daemon_file(&service, name).text);
}

gemmd_problem problem_of_text(const char *text)
{
    struct problem_key key;
    gemmd_problem problem;
    struct reason why;

    if (key_from_text(text, &key, &why) != GEMMD_OK)
        fail_msg("%s", why.text);
    key_problem(&key, &problem);
    return problem;
}

static gemmd_plan plan_anew(const char *text, gemmd_plan_options options, gemmd_conn *own)
{
    gemmd_problem problem = problem_of_text(text);
    gemmd_plan plan;

    options.struct_size = sizeof options;
    assert_ok(daemon_connect(&service, own));
    assert_ok(gemmd_plan_create(*own, &problem, &options, &plan));
    return plan;
}

struct ranked ranking_of(const char *problem, gemmd_plan_options options)
{
    struct ranked ranked = {0};
    struct answer answer;
    gemmd_conn own;

    assert_ok(plan_explain(plan_anew(problem, options, &own), &answer));

    const Gemmd__Explanation *explanation = answer.reply->explanation;
    COPY_TEXT(ranked.basis, explanation->basis);
    ranked.count = explanation->n_candidates;
    for (size_t i = 0; i < min_u64(ranked.count, COUNT_OF(ranked.names)); i++) {
        COPY_TEXT(ranked.names[i].text, explanation->candidates[i]->solution);
        COPY_TEXT(ranked.flaws[i].text, explanation->candidates[i]->flaw);
        ranked.measured_ns[i] = explanation->candidates[i]->measured_ns;
    }
    answer_clear(&answer);
    assert_ok(gemmd_disconnect(own));
    return ranked;
}

static const Gemmd__DeviceReport *report_on_device(struct answer *answer)
{
    assert_ok(admin_get_report(service.socket.text, answer));
    return answer->reply->report->devices[service.kind != ON_CPU];
}

struct name solution_that_runs(const char *problem, gemmd_plan_options options)
{
    struct sample sample = make_sample(recipe_of(problem_of_text(problem), FILL_INTEGERS));
    struct answer before, after;
    struct placement placement;
    struct name name = {""};
    gemmd_ticket ticket;
    gemmd_queue queue;
    gemmd_conn own;
    gemmd_plan plan = plan_anew(problem, options, &own);
    const Gemmd__DeviceReport *earlier = report_on_device(&before);

    assert_ok(gemmd_queue_create(own, &queue));
    assert_ok(placement_create(own, &sample, GEMMD_DEVICE_BUFFER, &placement));
    assert_ok(gemmd_submit(queue, plan, placement.args, placement.arg_count, &ticket));
    assert_ok(gemmd_wait(queue, ticket, GEMMD_FOREVER));
    assert_ok(placement_fetch(&placement, &sample));

    const Gemmd__DeviceReport *later = report_on_device(&after);
    for (size_t i = 0; i < later->n_solutions; i++)
        if (later->solutions[i]->value != earlier->solutions[i]->value &&
            !strstr(later->solutions[i]->name, "copy"))
            COPY_TEXT(name.text, later->solutions[i]->name);
    judge_or_fail(&sample, name.text);
    answer_clear(&before);
    answer_clear(&after);
    sample_free(&sample);
    assert_ok(gemmd_disconnect(own));
    return name;
}

void make_up(struct made_up *result, const char *problem, const char *first, const char *second)
{
    const char *const solutions[] = {first, second};
    Gemmd__Tuning *tuning = &result->tuning;
    struct answer answer;
    const Gemmd__Device *device = report_on_device(&answer)->device;

    gemmd__tuning__init(tuning);
    COPY_TEXT(result->architecture.text, device->architecture);
    COPY_TEXT(result->chip.text, device->chip);
    COPY_TEXT(result->problem.text, problem);
    tuning->architecture = result->architecture.text;
    tuning->chip = result->chip.text;
    tuning->compute_units = device->compute_units;
    tuning->problem = result->problem.text;
    tuning->release = (char *)GEMMD_RELEASE;
    tuning->tuned_at = 1000;
    tuning->timings = result->list;
    for (size_t i = 0; i < COUNT_OF(solutions) && solutions[i]; i++) {
        gemmd__timing__init(result->list[tuning->n_timings++] = &result->timings[i]);
        result->timings[i].solution = (char *)solutions[i];
        result->timings[i].ns = i ? 1e6 : 1e3;
    }
    answer_clear(&answer);
}

gemmd_status put_results(struct made_up *results, size_t count, Gemmd__TuningChanged *changed)
{
    Gemmd__TuningList list = GEMMD__TUNING_LIST__INIT;
    Gemmd__Request request = {.body_case = GEMMD__REQUEST__BODY_PUT_TUNING, .put_tuning = &list};
    Gemmd__Tuning *tunings[64];
    struct answer answer;

    assert_true(count <= COUNT_OF(tunings));
    for (list.tunings = tunings; list.n_tunings < count; list.n_tunings++)
        tunings[list.n_tunings] = &results[list.n_tunings].tuning;
    TRY(daemon_ask(&service, request, GEMMD__REPLY__BODY_TUNING_CHANGED, &answer));
    if (changed)
        *changed = *answer.reply->tuning_changed;
    answer_clear(&answer);
    return GEMMD_OK;
}

struct recipe recipe_of_text(const char *text, enum fill fill)
{
    struct recipe recipe = recipe_of(problem_of_text(text), fill);

    FOR_EACH_ROLE(role)
        recipe.optional_roles |= problem_layout(&recipe.problem, role)->type ? ROLE_BIT(role) : 0;
    recipe.beta = recipe.problem.c.type != 0;
    return recipe;
}
