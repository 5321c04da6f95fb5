/* A CreatePlan. What passes must survive being written as text, and be priced by every GPU
 * solution. If it is small it runs, on operands of just their extents, past which the sanitizer
 * objects. */
#include "daemon/worker/requests/plan.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/hopper_families.h"

#define MAX_FUZZED_BYTES (1 << 20)

extern const struct family attention_gfx942_family;

static void price_on_gpus(const struct call *call)
{
    static const struct family *const families[] = {
        &portable_family,       &hopper_matmul_family,   &hopper_narrow_family,
        &hopper_rows_family,    &hopper_scaled_family,   &hopper_gemv_family,
        &hopper_tokens_family,  &hopper_wide_family,     &hopper_attention_family,
        &hopper_batched_family, &attention_gfx942_family};
    struct target target = {132, .memory_bytes_per_ns = 3350, .bus_bytes_per_ns = 50};

    for (uint16_t size = 1; size <= MAX_CLUSTER_BLOCKS; size++)
        target.clusters_at_once[size] = 120 / size;
    for (size_t f = 0; f < COUNT_OF(families); f++) {
        for (size_t i = 0; i < families[f]->solution_count; i++) {
            const struct solution *solution = &families[f]->solutions[i];

            if (solution->op == call->problem.op &&
                (!solution->supports || solution->supports(solution, call)))
                REQUIRE(solution->estimate_ns(solution, call, &target) >= 0);
        }
    }
}

static void check_text(const struct problem_key *key)
{
    struct problem_text text;
    struct problem_key read;
    struct reason why;

    key_to_text(key, &text);
    REQUIRE(key_from_text(text.text, &read, &why) == GEMMD_OK);
    REQUIRE(keys_equal(key, &read));
}

static void run_if_small(const struct problem_key *key)
{
    uint64_t addresses[ROLE_LIMIT] = {0};
    struct reason why;
    struct call call;

    if (key_call(key, NULL, &call, &why) != GEMMD_OK || call_is_empty(&call) || !is_brief(&call))
        return;
    FOR_EACH_ROLE_IN(role, call.roles) {
        if (call.operands[role].extent_bytes > MAX_FUZZED_BYTES)
            return;
    }
    FOR_EACH_ROLE_IN(role, call.roles)
        addresses[role] = (uintptr_t)calloc(max_u64(call.operands[role].extent_bytes, 1), 1);
    if (key_call(key, addresses, &call, &why) == GEMMD_OK)
        run_on_cpu(&call);
    for (size_t role = 0; role < ROLE_LIMIT; role++)
        free((void *)addresses[role]);
}

static void try_problem(const gemmd_problem *problem)
{
    struct problem_key key;
    struct reason why;
    struct call call;

    call_for_ranking(problem, &call);
    price_on_gpus(&call);
    if (key_of_problem(problem, 0, &key, &why) == GEMMD_OK) {
        check_text(&key);
        run_if_small(&key);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Gemmd__CreatePlan *create = gemmd__create_plan__unpack(NULL, size, data);
    struct reason why;
    struct plan *plan;

    become_cpu_worker();
    if (!create)
        return 0;
    if (plan_create(account_of(0), create, &plan, &why) == GEMMD_OK) {
        try_problem(&plan->problem);
        object_drop(&plan->object);
    }
    gemmd__create_plan__free_unpacked(create, NULL);
    return 0;
}
