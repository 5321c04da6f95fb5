/* gemmctl explain. */
#include <stdlib.h>

#include "client-lib/gemmctl/base/json.h"
#include "client-lib/gemmctl/base/table.h"
#include "client-lib/gemmctl/bench/bench.h"
#include "client-lib/src/plan.h"

static const char *cut_of(const Gemmd__Candidate *candidate)
{
    if (candidate->streams_k)
        return "stream-K";
    return candidate->splits_k ? "split-K" : "";
}

static void print_explanation(const char *device, const Gemmd__Explanation *explanation)
{
    struct table table = {0};

    print_sentence("On %s: %s", device, explanation->problem);
    putchar('\n');
    table_add_heading(&table, ">RANK|SOLUTION|>PREDICTED|>MEASURED|>EXPECTED|CUT OF K|FLAW");
    for (size_t i = 0; i < explanation->n_candidates; i++) {
        const Gemmd__Candidate *candidate = explanation->candidates[i];

        table_add(&table, "%zu", i);
        table_add(&table, "%s", candidate->solution);
        table_add_ns(&table, candidate->predicted_ns);
        table_add_ns(&table, candidate->measured_ns);
        table_add_ns(&table, *candidate->flaw ? 0 : candidate->expected_ns);
        table_add(&table, "%s", cut_of(candidate));
        table_add(&table, "%s", candidate->flaw);
    }
    table_print(&table);
    if (explanation->n_candidates)
        printf("\nChoice: %s (%s)", explanation->candidates[0]->solution, explanation->basis);
    putchar('\n');
    print_sentence("Why: %s", explanation->why);
}

static void print_json(const char *device, const Gemmd__Explanation *explanation)
{
    cJSON *root = cJSON_CreateObject();

    cJSON_AddStringToObject(root, "device", device);
    cJSON_AddStringToObject(root, "choice",
                            explanation->n_candidates ? explanation->candidates[0]->solution : "");
    json_add_fields(root, &explanation->base);
    json_print(root, false);
}

int run_explain(const struct command *self, int argc, char **argv)
{
    bool json = false;
    const struct flag own[] = {JSON_FLAG(&json), NO_YAML_FLAG};
    gemmd_device_info device = {.struct_size = sizeof device};
    gemmd_plan_options options;
    struct problem_key key;
    gemmd_problem problem;
    struct answer answer;
    gemmd_plan plan;
    char **files;

    bench_name_problem(bench_flags_parse(self, argc, argv, TO_PLAN, FLAG_GROUP(own), 0, &files),
                       &key, &options);
    if (key.unaligned_roles)
        usage_error("explain cannot take \"unaligned=\": a plan is ranked for aligned operands");
    key_problem(&key, &problem);

    gemmd_conn conn = connect_to_device();
    must(gemmd_get_device(conn, &device));
    must(gemmd_plan_create(conn, &problem, &options, &plan));
    must(plan_explain(plan, &answer));
    (json ? print_json : print_explanation)(device.name, answer.reply->explanation);
    answer_clear(&answer);
    must(gemmd_disconnect(conn));
    return EXIT_SUCCESS;
}
