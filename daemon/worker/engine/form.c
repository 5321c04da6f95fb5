#include "daemon/worker/engine/form.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/merging/concat.h"
#include "daemon/worker/client/state.h"

/* With more tokens than these, a member's arithmetic and not the weights takes the time. */
#define MAX_MEMBER_TOKENS 16
#define MAX_JOINED_TOKENS 64

/* A joined request is not sliced, so it must not be much longer than a slice. */
#define MAX_PART_NS 1e6

/* A longer copy takes more time than its launch. */
#define MAX_COPIED_BYTES (UINT64_C(1) << 20)

#define MAX_AREA_BYTES (UINT64_C(64) << 20)

/* Any thread may drop a form's last reference. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct list forms = {&forms, &forms};

static void drop_form(struct form *form)
{
    pthread_mutex_lock(&lock);

    bool is_last = --form->references == 0;
    if (is_last)
        list_remove(&form->node);
    pthread_mutex_unlock(&lock);
    if (is_last)
        reaper_add(&form->free_job);
}

static void free_form(struct reaper_job *job)
{
    struct form *form = CONTAINER_OF(job, struct form, free_job);

    if (form->base != form)
        drop_form(form->base);
    account_refund(form->account, &(union charge){.graph_cache = form->charged_bytes});
    free(form->lookups);
    free(form);
}

struct form_area *form_take_area(struct form_member *member, struct user *user)
{
    struct form *base = member->form->base;
    uint64_t bytes = form_temporaries_offset(base) + base->max_members * base->temporary_bytes;

    return form_area_take(&base->area_place, &member->area_claim, user, allocation_bytes(bytes));
}

static void destroy_member(struct object *object)
{
    struct form_member *member = (struct form_member *)object;

    form_area_leave(&member->form->base->area_place, &member->area_claim);
    drop_form(member->form);
    account_refund(member->account, &(union charge){.graph_cache = member->charged_bytes});
    free(member);
}

static const struct object_class member_class = {"member of a form", destroy_member};

static void init_draft(struct form *form, struct account *account, uint64_t bytes)
{
    list_init(&form->node);
    list_init(&form->gathering.waiting);
    form->references = 1;
    form->account = account;
    form->charged_bytes = bytes;
    form->base = form;
    form->free_job.run = free_form;
}

/* The CPU gains nothing, since it runs one request at a time on all its threads. */
struct form_member *form_begin(const struct sequence *sequence)
{
    uint64_t lookup_bytes = sequence->count * sizeof(struct problem_lookup);
    uint64_t form_bytes = sizeof(struct form) + sequence->count * sizeof(struct form_part);
    uint64_t member_bytes = sizeof(struct form_member) + sequence->arg_count * sizeof(uint64_t);
    union charge charge = {.graph_cache = lookup_bytes + form_bytes + member_bytes};

    if (!sequence->temporary_count || !sequence->count || worker.device->memory_is_host ||
        account_charge(sequence->account, &charge, NULL) != GEMMD_OK)
        return NULL;

    struct problem_lookup *lookups = calloc(1, lookup_bytes);
    struct form *form = calloc(1, form_bytes);
    struct form_member *member = calloc(1, member_bytes);
    if (!lookups || !form || !member) {
        free(lookups);
        free(form);
        free(member);
        account_refund(sequence->account, &charge);
        return NULL;
    }
    init_draft(form, sequence->account, lookup_bytes + form_bytes);
    form->lookups = lookups;
    object_init(&member->object, &member_class);
    member->form = form;
    member->account = sequence->account;
    member->charged_bytes = member_bytes;
    return member;
}

/* The operand must have been given, as one with elements always is. */
static const struct resolved_arg *arg_of(const struct request *part, gemmd_role role)
{
    const struct resolved_arg *arg = part->args;

    while (arg->kind != GEMMD_ARG_OPERAND || arg->key != role)
        arg++;
    return arg;
}

static void describe_operand(struct form_member *member, const struct sequence *sequence,
                             const struct resolved_arg *arg, const struct operand *operand,
                             struct form_operand *described)
{
    const struct buffer *buffer = (const struct buffer *)arg->object;
    int temporary = sequence_find_temporary(sequence, buffer);

    described->extent_bytes = operand->extent_bytes;
    described->in_host_buffer = operand->in_host_buffer;
    if (buffer->is_read_only)
        return;
    if (temporary < 0) {
        described->kind = OPERAND_PRIVATE;
        described->place = operand->tensor.address % FORM_ALIGNMENT;
        described->index = member->form->private_count++;
        member->addresses[described->index] = operand->tensor.address;
        return;
    }

    uint64_t *stride_bytes = &member->form->temporaries[temporary].stride_bytes;
    described->kind = OPERAND_TEMPORARY;
    described->place = arg->value;
    described->index = (uint32_t)temporary;
    *stride_bytes =
        max_u64(*stride_bytes, round_up(arg->value + operand->extent_bytes, FORM_ALIGNMENT));
}

/* Whether each token's results depend on that token and on published operands alone, and the
 * tokens lie in temporaries. */
static bool takes_more_tokens(const struct form_part *part, const struct call *call,
                              gemmd_role weights)
{
    struct concat unused;

    if (call->problem.op != GEMMD_OP_MATMUL || call->problem.batch != 1 ||
        call->problem.outer_batch != 1 ||
        *token_count(&call->problem, weights) > MAX_MEMBER_TOKENS ||
        !concat_begin(&unused, call, weights, MAX_AREA_BYTES))
        return false;
    FOR_EACH_ROLE_IN(role, call->roles) {
        bool has_tokens = token_roles(call->roles, weights) & ROLE_BIT(role);

        if (part->operands[role].kind != (has_tokens ? OPERAND_TEMPORARY : OPERAND_SHARED) ||
            (has_tokens && type_bits(part->operands[role].type) % 8))
            return false;
    }
    return true;
}

static void describe_product(struct form_part *part, const struct call *call, gemmd_role weights)
{
    part->weights = weights;
    FOR_EACH_ROLE_IN(role, token_roles(call->roles, weights)) {
        const struct tensor *tensor = &call->operands[role].tensor;

        part->operands[role].token_bytes =
            (weights == GEMMD_ROLE_A ? tensor->col_stride : tensor->row_stride) *
            (type_bits(tensor->type) / 8);
    }
}

/* An operand that spans the whole batch, such as a maximum, would mix the members. */
static bool is_batchable(const struct call *call)
{
    const struct op_descriptor *op = operation_of(&call->problem);

    if (call->problem.op == GEMMD_OP_MATMUL || op->only_moves_data ||
        !(op->sizes & SIZE_BIT(GEMMD_SIZE_OUTER_BATCH)) || call->problem.outer_batch != 1)
        return false;
    FOR_EACH_ROLE_IN(role, call->roles) {
        const struct tensor *tensor = &call->operands[role].tensor;

        if ((operand_flags(&call->problem, role) & UNBATCHED) || tensor->swizzle_run ||
            type_bits(tensor->type) % 8)
            return false;
    }
    return true;
}

static bool is_plain_copy(const struct call *call)
{
    const gemmd_problem *problem = &call->problem;

    return problem->op == GEMMD_OP_COPY ||
           (problem->op == GEMMD_OP_ELEMENTWISE && problem->function == GEMMD_FN_COPY &&
            !problem->activation && call_has(call, GEMMD_ROLE_A));
}

/* 0 unless the input and the output lie alike, with no gaps, in whole units of a pitched copy. */
static uint64_t copied_bytes(const struct call *call)
{
    if (!is_plain_copy(call))
        return 0;

    const struct operand *output = &call->operands[__builtin_ctzll(call->output_roles)];
    struct tensor input = call->operands[__builtin_ctzll(call->roles & ~call->output_roles)].tensor;
    if ((input.address | output->tensor.address | output->extent_bytes) % PITCHED_COPY_UNIT ||
        output->extent_bytes > MAX_COPIED_BYTES ||
        operand_bytes(output) != (double)output->extent_bytes)
        return 0;
    input.address = output->tensor.address;
    return memcmp(&input, &output->tensor, sizeof input) == 0 ? output->extent_bytes : 0;
}

static void describe_call(struct form_member *member, const struct sequence *sequence,
                          const struct request *request, const struct call *call,
                          struct form_part *part)
{
    part->problem = call->problem;
    part->roles = call->roles;
    part->output_roles = call->output_roles;
    part->is_batchable = is_batchable(call);
    part->copied_bytes = copied_bytes(call);
    memcpy(part->scalars, call->scalars, sizeof part->scalars);
    FOR_EACH_ROLE_IN(role, call->roles) {
        const struct operand *operand = &call->operands[role];
        struct form_operand *described = &part->operands[role];

        described->type = operand->tensor.type;
        described->place = operand->extent_bytes ? operand->tensor.address : PLACEHOLDER_ADDRESS;
        if (operand->extent_bytes)
            describe_operand(member, sequence, arg_of(request, role), operand, described);
        if (described->kind == OPERAND_PRIVATE)
            part->private_roles |= ROLE_BIT(role);
    }
    for (gemmd_role weights = GEMMD_ROLE_A; weights <= GEMMD_ROLE_B; weights++)
        if (takes_more_tokens(part, call, weights))
            describe_product(part, call, weights);
}

static void add_time(struct form_member *member, const struct form_part *part,
                     const struct solution *solution, double estimate_ns)
{
    member->form->estimate_ns += estimate_ns;
    /* Several tokens that turn out not to fill their temporary run once for each member. */
    if (!part->weights || *token_count(&part->problem, part->weights) > 1)
        member->longest_other_ns = fmax(member->longest_other_ns, estimate_ns);
    if (part->weights) {
        member->product_ns += estimate_ns;
        member->max_tokens =
            max_u64(member->max_tokens, *token_count(&part->problem, part->weights));
        return;
    }
    if (!part->copied_bytes &&
        (!part->is_batchable || (part->private_roles & ~solution->roles_by_table)))
        member->separate_ns += estimate_ns;
}

/* What a plan has asked for, such as reproducible bits, is had only alone. */
bool form_add_part(struct form_member *member, const struct sequence *sequence,
                   const struct request *part, const struct call *call, struct choice choice)
{
    const struct plan *plan = part->submit.plan;
    struct form_part *described = &member->form->parts[member->form->part_count++];

    if (!call)
        return true;
    if (part->submit.is_group || part->submit.is_transfer_bound || !plan->follows_tuning ||
        plan->pinned >= 0 || choice.estimate_ns > MAX_PART_NS)
        return false;
    describe_call(member, sequence, part, call, described);
    add_time(member, described, plan->catalogue.solutions[choice.index], choice.estimate_ns);
    member->form->flops += part->flops;
    return true;
}

static void place_temporaries(struct form *form)
{
    for (unsigned i = 0; i < GEMMD_MAX_TEMPORARIES; i++) {
        form->temporaries[i].start_bytes = form->temporary_bytes;
        form->temporary_bytes += round_up(form->temporaries[i].stride_bytes, TEMPORARY_ALIGNMENT);
    }
}

static unsigned most_members(const struct form_member *member)
{
    uint64_t table_bytes = form_table_bytes(member->form, 1);
    uint64_t by_memory =
        min_u64(MAX_UPLOAD_BYTES / max_u64(table_bytes, 1),
                (MAX_AREA_BYTES - MAX_UPLOAD_BYTES) / max_u64(member->form->temporary_bytes, 1));
    uint64_t by_time = min_u64(MAX_JOINED_TOKENS / member->max_tokens,
                               (uint64_t)(MAX_PART_NS / fmax(member->longest_other_ns, 1)));

    return (unsigned)min_u64(MAX_FORM_MEMBERS, min_u64(by_memory, by_time));
}

/* The parts decide the temporaries' places and the number of private operands too. */
static struct form *find_equal(const struct form *draft)
{
    LIST_FOR_EACH(node, &forms) {
        struct form *form = CONTAINER_OF(node, struct form, node);

        if (form->hash == draft->hash && form->part_count == draft->part_count &&
            memcmp((const char *)form->parts, (const char *)draft->parts,
                   draft->part_count * sizeof *draft->parts) == 0)
            return form;
    }
    return NULL;
}

static bool are_alike(const struct form_part *part, const struct form_part *other)
{
    return part_may_differ(part)
               ? part->problem.op == other->problem.op
               : memcmp((const char *)part, (const char *)other, sizeof *part) == 0;
}

/* A variant's parts run on its base's table and temporaries, so those must be laid out alike. */
static bool is_variant_of(const struct form *draft, const struct form *base)
{
    if (draft->part_count != base->part_count || draft->private_count != base->private_count ||
        memcmp(draft->temporaries, base->temporaries, sizeof base->temporaries) != 0)
        return false;
    for (unsigned i = 0; i < draft->part_count; i++)
        if (!are_alike(&draft->parts[i], &base->parts[i]))
            return false;
    return true;
}

static void add_new_form(struct form *draft)
{
    LIST_FOR_EACH(node, &forms) {
        struct form *form = CONTAINER_OF(node, struct form, node);

        if (form->base == form && is_variant_of(draft, form)) {
            draft->base = form;
            form->references++;
            break;
        }
    }
    list_append(&forms, &draft->node);
}

static uint64_t hash_of(const struct form *form)
{
    uint64_t hash = 0;

    for (const struct form_part *part = form->parts; part < form->parts + form->part_count;
         part++) {
        FOR_EACH_ROLE_IN(role, part->roles)
            hash = hash_mix(hash_mix(hash, part->operands[role].place),
                            part->operands[role].extent_bytes);
    }
    return hash;
}

bool form_finish(struct form_member *member)
{
    struct form *draft = member->form;

    if (!member->max_tokens || member->product_ns < member->separate_ns)
        return false;
    place_temporaries(draft);
    draft->max_members = most_members(member);
    if (draft->max_members < 2)
        return false;
    draft->hash = hash_of(draft);
    pthread_mutex_lock(&lock);

    struct form *equal = find_equal(draft);
    if (equal)
        equal->references++;
    else
        add_new_form(draft);
    pthread_mutex_unlock(&lock);
    if (equal) {
        member->form = equal;
        drop_form(draft);
    }
    return true;
}
