#include "tests/unit/launch_checks.h"

#include "kernels/hopper/matmul/panels.h"

struct seen seen;

static const struct call *current;
static step_check *check_particulars;

struct target target_of(uint32_t units)
{
    return (struct target){units, .workspace = WORKSPACE, .counters = COUNTERS,
                           .large_workspace = LARGE_WORKSPACE};
}

struct target capped_target(uint32_t max_blocks)
{
    struct target target = target_of(max_blocks);

    target.max_blocks = max_blocks;
    for (uint32_t size = 1; size <= MAX_CLUSTER_BLOCKS; size++)
        target.clusters_at_once[size] = (size > 2 ? 120 : 132) / size * max_blocks / 132;
    return target;
}

const struct call *imagine(struct recipe *recipe)
{
    static struct call call;
    struct reason why;

    if (problem_check(&recipe->problem, &why) != GEMMD_OK)
        fail_msg("%s", why.text);
    call_for_ranking(&recipe->problem, &call);
    FOR_EACH_ROLE_IN(role, recipe->problem.op == GEMMD_OP_MATMUL ? 0 : recipe->optional_roles) {
        assert_int_equal(operand_shape(&call.problem, role, &call.operands[role], &why), GEMMD_OK);
        call.roles |= ROLE_BIT(role);
    }
    FOR_EACH_ROLE_IN(role, call.roles)
        call.operands[role].tensor.address =
            role * SPACING + (uint64_t)recipe->misplace[role] *
                                 ceil_div(type_bits(call.operands[role].tensor.type), 8);
    return current = &call;
}

void check_range(uint64_t address, uint64_t bytes)
{
    uint64_t role = address / SPACING, start = role * SPACING, room = WORKSPACE_BYTES;

    if (role < ROLE_LIMIT) {
        start = current->operands[role].tensor.address;
        room = current->operands[role].extent_bytes;
    } else if (start != WORKSPACE) {
        assert_true(start == LARGE_WORKSPACE && seen.has_large_workspace);
        room = current->problem.op == GEMMD_OP_MATMUL ? MATMUL_WORKSPACE_BYTES
                                                      : hopper_rows_family.large_workspace_bytes;
    }
    assert_in_range(address, start, UINT64_MAX);
    assert_in_range(address - start + bytes, 1, room);
}

void check_tensor(const struct tensor *tensor, struct place size)
{
    struct place last = {size.row - 1, size.col - 1, size.batch - 1, size.outer - 1};

    check_range(tensor->address, (tensor_index(tensor, last) + 1) * type_bits(tensor->type) / 8);
}

static void check_map(const struct tensor_map_spec *map)
{
    uint64_t bytes = map->counts[0] * map->element_bytes;

    for (int i = 1; i < TENSOR_MAP_RANK; i++) {
        assert_int_equal(map->stride_bytes[i - 1] % 16, 0);
        bytes += (map->counts[i] - 1) * map->stride_bytes[i - 1];
    }
    assert_int_equal(map->address % 16, 0);
    assert_in_range(map->box[1], 1, 256);
    check_range(map->address, bytes);
}

static void check_grid(const struct step *step)
{
    assert_in_range(step->blocks, 1, INT32_MAX);
    assert_int_equal(step->blocks % step->cluster_blocks, 0);
    assert_in_range(step->threads, 1, step->kernel->threads);
    assert_in_range(step->dynamic_shared_bytes, 0, step->kernel->dynamic_shared_bytes);
}

static void check_steps(struct steps *steps)
{
    seen.has_large_workspace = steps->uses_large_workspace;
    for (const struct step *step = steps->steps; step < steps->steps + steps->count; step++) {
        for (uint32_t i = 0; i < step->map_count; i++)
            check_map(&step->maps[i]);
        if (step->kind == STEP_KERNEL)
            check_grid(step);
        check_particulars(step, steps->upload);
    }
}

struct steps *begin_steps(step_check *check)
{
    static _Alignas(64) char upload[MAX_UPLOAD_BYTES];
    static struct tensor_map_spec maps[MAX_UPLOAD_MAPS];
    static struct steps steps = {upload, maps, check_steps};

    check_particulars = check;
    memset(&seen, 0, sizeof seen);
    steps.count = 0;
    steps.uses_large_workspace = false;
    return &steps;
}

void lower_and_check(const struct solution *solution, const struct call *call,
                     const struct target *target, step_check *check)
{
    struct steps *steps = begin_steps(check);

    solution->lower(solution, call, target, steps);
    steps_drain(steps);
}

bool is_named(const struct step *step, const char *part)
{
    return strstr(step->kernel->name, part) != NULL;
}
