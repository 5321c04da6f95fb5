#include "daemon/worker/engine/joined_calls.h"

#include <string.h>

#include "daemon/merging/merge.h"
#include "daemon/worker/client/state.h"
#include "kernels/common/args.h"
#include "kernels/common/indices.h"

/* Roughly the time of one launch of pitched copies. */
#define COPIES_NS 3000.0

/* Members that follow each other in a join, and for which a part is the same. */
struct member_range {
    unsigned first, count;
};

static uint64_t area_address(const struct form *form)
{
    return form->gathering.area->allocation.address;
}

static uint64_t temporaries_address(const struct form *form)
{
    return area_address(form) + form_temporaries_offset(form);
}

/* The table has a row for each private operand, with an address for each member. */
static uint64_t table_entry_address(const struct joined_launch *launch, uint32_t index,
                                    unsigned member)
{
    return area_address(launch->form) +
           ((uint64_t)index * launch->count + member) * sizeof(uint64_t);
}

static uint64_t address_of(const struct joined_launch *launch, const struct form_operand *operand,
                           unsigned member)
{
    if (operand->kind == OPERAND_SHARED)
        return operand->place;
    if (operand->kind == OPERAND_PRIVATE)
        return launch->members[member]->addresses[operand->index];

    const struct form_temporary *temporary = &launch->form->temporaries[operand->index];
    return temporaries_address(launch->form) + launch->count * temporary->start_bytes +
           member * temporary->stride_bytes + operand->place;
}

static void begin_call(const struct form_part *part, struct call *call)
{
    *call = (struct call){part->problem, part->roles, part->output_roles};
    memcpy(call->scalars, part->scalars, sizeof call->scalars);
}

/* The operands start where this member's do. False if the call's problem has an invalid layout. */
static bool bind_operands(const struct joined_launch *launch, const struct form_part *part,
                          unsigned member, struct call *call)
{
    struct reason unused;

    FOR_EACH_ROLE_IN(role, call->roles) {
        struct operand *operand = &call->operands[role];

        if (operand_shape(&call->problem, role, operand, &unused) != GEMMD_OK)
            return false;
        operand->tensor.address = address_of(launch, &part->operands[role], member);
        operand->in_host_buffer = part->operands[role].in_host_buffer;
        if (part->operands[role].kind == OPERAND_SHARED)
            call_note_constant(call, role);
    }
    return true;
}

/* False unless each member's tokens follow the last one's as they follow each other. */
static bool take_all_tokens(const struct joined_launch *launch, const struct form_part *part,
                            unsigned count, gemmd_problem *problem)
{
    uint64_t tokens = *token_count(problem, part->weights);

    FOR_EACH_ROLE_IN(role, token_roles(part->roles, part->weights)) {
        const struct form_operand *operand = &part->operands[role];
        uint64_t stride_bytes = launch->form->temporaries[operand->index].stride_bytes;
        bool is_transposed = (role == GEMMD_ROLE_A && problem->trans_a) ||
                             (role == GEMMD_ROLE_B && problem->trans_b);

        if (tokens > 1 && tokens * operand->token_bytes != stride_bytes)
            return false;
        *problem_layout(problem, role) = (gemmd_layout){
            operand->type,
            (part->weights == GEMMD_ROLE_A) != is_transposed ? GEMMD_COL_MAJOR : GEMMD_ROW_MAJOR,
            stride_bytes / tokens / (type_bits(operand->type) / 8)};
    }
    *token_count(problem, part->weights) = tokens * count;
    return true;
}

/* For the choice of a solution, private operands are described as if they lay side by side. */
static void take_members_as_batch(const struct joined_launch *launch, const struct form_part *part,
                                  unsigned count, gemmd_problem *problem)
{
    problem->outer_batch = count;
    FOR_EACH_ROLE_IN(role, part->roles) {
        const struct form_operand *operand = &part->operands[role];
        uint64_t stride_bytes = 0;

        if (operand->kind == OPERAND_TEMPORARY)
            stride_bytes = launch->form->temporaries[operand->index].stride_bytes;
        else if (operand->kind == OPERAND_PRIVATE)
            stride_bytes = round_up(operand->extent_bytes, FORM_ALIGNMENT);
        problem_layout(problem, role)->outer_stride = stride_bytes / (type_bits(operand->type) / 8);
    }
}

static bool make_joined_call(const struct joined_launch *launch, const struct form_part *part,
                             struct member_range range, struct call *call)
{
    begin_call(part, call);
    if (part->is_batchable)
        take_members_as_batch(launch, part, range.count, &call->problem);
    else if (!part->weights || !take_all_tokens(launch, part, range.count, &call->problem))
        return false;
    return bind_operands(launch, part, range.first, call);
}

/* A call that no listed problem stands for, such as a product with no alpha, is not tuned. */
static struct choice choose_for(const struct call *call, struct problem_lookup *lookup)
{
    problems_find(call, lookup);
    return lookup->ref.serial ? problems_choose(lookup, call)
                              : catalogue_best(&worker.catalogue, call);
}

static void fail(struct joined_launch *launch)
{
    if (launch->sink->status == GEMMD_OK)
        launch->sink->status = REFUSE(&launch->sink->why, GEMMD_UNSUPPORTED,
                                      "no solution runs a request of the joined replays");
}

static void lower(struct joined_launch *launch, const struct call *call, struct choice choice,
                  const struct problem_lookup *lookup)
{
    if (choice.index == NO_SOLUTION) {
        fail(launch);
        return;
    }

    const struct solution *solution = worker.catalogue.solutions[choice.index];
    const struct target target =
        catalogue_target(&worker.catalogue, &worker.device->targets[launch->sink->slot]);
    solution->lower(solution, call, &target, &launch->sink->steps);
    launch->estimate_ns += choice.estimate_ns;
    if (!lookup)
        return;
    problems_charge(lookup->ref, call_own_flops(call), (uint64_t)choice.estimate_ns);
    count_up(&worker.counters->solution_runs[choice.index], 1);
}

static bool add_as_one_call(struct joined_launch *launch, const struct form_part *part,
                            struct member_range range, struct problem_lookup *lookup)
{
    struct call call;

    if (!make_joined_call(launch, part, range, &call))
        return false;

    struct choice choice = choose_for(&call, lookup);
    if (choice.index == NO_SOLUTION ||
        (part->private_roles & ~worker.catalogue.solutions[choice.index]->roles_by_table))
        return false;
    FOR_EACH_ROLE_IN(role, part->private_roles)
        call.operands[role].tensor.outer_stride =
            SEQUENCES_BY_TABLE |
            table_entry_address(launch, part->operands[role].index, range.first);
    lower(launch, &call, choice, lookup);
    return true;
}

static void add_as_pitched_copies(struct joined_launch *launch, const struct form_part *part)
{
    const struct form_operand *input =
        &part->operands[__builtin_ctzll(part->roles & ~part->output_roles)];
    const struct form_operand *output = &part->operands[__builtin_ctzll(part->output_roles)];
    const struct target *target = &worker.device->targets[launch->sink->slot];
    struct pitched_copies copies = {0};

    for (unsigned member = 0; member < launch->count; member++) {
        copies.copies[copies.count++] = (struct pitched_copy){
            address_of(launch, input, member), address_of(launch, output, member),
            .line_units = (uint32_t)(part->copied_bytes / PITCHED_COPY_UNIT), .lines = 1};
        if (copies.count < MAX_PITCHED_COPIES && member + 1 < launch->count)
            continue;
        merge_copier(worker.device)->copy_pitched(&copies, target, &launch->sink->steps);
        launch->estimate_ns += COPIES_NS;
        copies.count = 0;
    }
}

static void add_for_range(struct joined_launch *launch, unsigned index, struct member_range range)
{
    const struct form *variant = launch->members[range.first]->form;
    const struct form_part *part = &variant->parts[index];
    struct problem_lookup *lookup = &variant->lookups[index];
    struct call call;

    if (!part->roles || (range.count > 1 && add_as_one_call(launch, part, range, lookup)))
        return;
    begin_call(part, &call);
    for (unsigned member = range.first; member < range.first + range.count; member++) {
        if (bind_operands(launch, part, member, &call))
            lower(launch, &call, choose_for(&call, lookup), lookup);
        else
            fail(launch);
    }
}

static struct member_range range_from(const struct joined_launch *launch, unsigned index,
                                      unsigned first)
{
    const struct form_member *const *members = launch->members;
    unsigned end = part_may_differ(&launch->form->parts[index]) ? first + 1 : launch->count;

    while (end < launch->count && members[end]->form == members[first]->form)
        end++;
    return (struct member_range){first, end - first};
}

void joined_calls_add_part(struct joined_launch *launch, unsigned index)
{
    if (launch->form->parts[index].copied_bytes) {
        add_as_pitched_copies(launch, &launch->form->parts[index]);
        return;
    }
    for (unsigned first = 0; first < launch->count;) {
        struct member_range range = range_from(launch, index, first);

        add_for_range(launch, index, range);
        first += range.count;
    }
}

static void upload_table(const struct joined_launch *launch)
{
    struct steps *steps = &launch->sink->steps;
    uint64_t *entry = steps->upload;
    const struct copy_args upload = {(uintptr_t)steps->upload, area_address(launch->form),
                                     form_table_bytes(launch->form, launch->count)};

    for (unsigned index = 0; index < launch->form->private_count; index++)
        for (unsigned member = 0; member < launch->count; member++)
            *entry++ = launch->members[member]->addresses[index];
    steps_add(steps, STEP_UPLOAD, &upload, sizeof upload);
    steps_drain(steps);
}

/* The fill is neither tuned nor listed. Only its size varies, so one cache serves every form. */
static void zero_temporaries(struct joined_launch *launch)
{
    static struct choice_cache cache;
    uint64_t bytes = launch->count * launch->form->temporary_bytes;
    const gemmd_problem fill = {sizeof fill,     GEMMD_OP_ELEMENTWISE,       GEMMD_F32,
                                .m = 1,          .n = bytes / sizeof(float), .batch = 1,
                                .outer_batch = 1};
    const struct arguments arguments = {
        .roles_given = ROLE_BIT(GEMMD_ROLE_D),
        .scalars_given = SCALAR_BIT(GEMMD_SCALAR_CONSTANT_A),
        .bindings[GEMMD_ROLE_D] = {temporaries_address(launch->form), bytes}};
    struct reason unused;
    struct call call;

    if (call_bind(&fill, arguments.roles_given, &arguments, &call, &unused) == GEMMD_OK)
        lower(launch, &call, choose(&cache, &worker.catalogue, &call), NULL);
    else
        fail(launch);
}

void joined_calls_begin(struct joined_launch *launch)
{
    if (launch->form->private_count)
        upload_table(launch);
    zero_temporaries(launch);
}
