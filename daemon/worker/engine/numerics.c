#include "daemon/worker/engine/numerics.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "daemon/base/log.h"
#include "daemon/worker/client/state.h"
#include "kernels/ops/inspection.h"
#include "proto/words.h"

/* Each answer costs a step, and a lane takes a request only while it has fewer than its depth of
 * those. So no answer is overwritten before it is read. */
#define ANSWERS_PER_LANE 16384
_Static_assert(ANSWERS_PER_LANE >= GEMMD_MAX_GROUP * ROLE_LIMIT + 1024, "a largest group fits");

struct probe {
    unsigned member;
    gemmd_role role;
    bool is_output;
    const uint64_t *answer;
    struct inspect_args args;
};

struct probes {
    struct problem_key key;
    bool has_key, is_group;
    const char *bad_scalar;
    size_t count;
    struct probe probes[];
};

static struct {
    _Alignas(LARGEST_PAGE_BYTES) uint64_t answers[MAX_LANES][ANSWERS_PER_LANE];
    uint64_t answers_address;
    unsigned next_answers[MAX_LANES];
    _Atomic uint32_t interval;
} numerics;

gemmd_status numerics_open(struct reason *why)
{
    return worker.device->ops->pin(worker.device, numerics.answers, sizeof numerics.answers,
                                   &numerics.answers_address, why);
}

void numerics_set_interval(uint32_t every)
{
    numerics.interval = every;
}

uint32_t numerics_interval(const struct client *client)
{
    uint32_t own = client->check_interval;

    return own ? own : numerics.interval;
}

static bool can_be_non_finite(const struct operand *operand)
{
    gemmd_type type = operand->tensor.type;

    return operand->extent_bytes && type_bits(type) >= 8 && type != GEMMD_BYTE &&
           type != GEMMD_I8 && type != GEMMD_I32;
}

/* A mask hides an element with minus infinity. */
static void add_probe(struct probes *probes, const struct call *call, unsigned member,
                      gemmd_role role, unsigned lane)
{
    uint64_t *answer = &numerics.answers[lane][numerics.next_answers[lane]++ % ANSWERS_PER_LANE];
    uint64_t address = numerics.answers_address + ((uintptr_t)answer - (uintptr_t)numerics.answers);

    probes->probes[probes->count++] = (struct probe){
        member, role, call->output_roles & ROLE_BIT(role), answer,
        inspection_of(&call->operands[role], role == GEMMD_ROLE_MASK ? FIND_NAN : FIND_NON_FINITE,
                      address)};
}

static void note_scalars(struct probes *probes, const struct call *call)
{
    for (gemmd_scalar key = GEMMD_SCALAR_ALPHA; key < GEMMD_SCALAR_CLAMP_MIN; key++)
        if (!isfinite(call_scalar(call, key)))
            probes->bad_scalar = word_name(&scalar_words, key);
}

static struct probes *plan_probes(const struct call *first, unsigned lane)
{
    size_t most = 0;

    for (const struct call *call = first; call; call = call->next)
        most += (size_t)__builtin_popcountll(call->roles);

    struct probes *probes = calloc(1, sizeof *probes + most * sizeof *probes->probes);
    if (!probes)
        return NULL;
    probes->is_group = first->next != NULL;
    probes->has_key = key_of_call(first, &probes->key);
    for (const struct call *call = first; call; call = call->next) {
        note_scalars(probes, call);
        FOR_EACH_ROLE_IN(role, call->roles) {
            if (can_be_non_finite(&call->operands[role]))
                add_probe(probes, call, call->member, (gemmd_role)role, lane);
        }
    }
    return probes;
}

static void launch(const struct probes *probes, bool outputs, struct feed *feed)
{
    for (size_t i = 0; probes && i < probes->count; i++)
        if (probes->probes[i].is_output == outputs)
            device_inspect(feed->device, feed->lane, &probes->probes[i].args, &feed->steps);
}

struct probes *numerics_before(struct client *client, const struct call *call, struct feed *feed)
{
    uint32_t interval = numerics_interval(client);

    if (!interval || call->problem.op == GEMMD_OP_COPY || ++client->unchecked < interval)
        return NULL;
    client->unchecked = 0;

    struct probes *probes = plan_probes(call, feed->lane);
    launch(probes, false, feed);
    return probes;
}

void numerics_after(struct probes *probes, struct feed *feed)
{
    launch(probes, true, feed);
}

static const struct probe *first_bad_output(const struct probes *probes)
{
    for (const struct probe *p = probes->probes; p < probes->probes + probes->count; p++)
        if (p->is_output && *p->answer)
            return p;
    return NULL;
}

static const struct probe *first_bad_input(const struct probes *probes, unsigned member)
{
    for (const struct probe *p = probes->probes; p < probes->probes + probes->count; p++)
        if (!p->is_output && p->member == member && *p->answer)
            return p;
    return NULL;
}

static void append_element(struct problem_text *out, const struct probe *probe)
{
    struct place place = found_place(&probe->args, *probe->answer);

    text_append(out, "%s at row %" PRIu64 ", column %" PRIu64, word_name(&role_words, probe->role),
                place.row, place.col);
    if (probe->args.batch > 1)
        text_append(out, ", batch %" PRIu64, place.batch);
    if (probe->args.outer_batch > 1)
        text_append(out, ", outer batch %" PRIu64, place.outer);
}

static void describe(const struct probes *probes, const struct probe *output, uint64_t ticket,
                     struct problem_text *out)
{
    const struct probe *input = first_bad_input(probes, output->member);

    *out->text = '\0';
    text_append(out, "request %" PRIu64, ticket);
    if (probes->is_group)
        text_append(out, ", product %u,", output->member);
    text_append(out, " wrote NaN or Inf, first to ");
    append_element(out, output);
    text_append(out, input || probes->bad_scalar ? "; its inputs were already bad: "
                                                 : "; its inputs were finite");
    if (input)
        append_element(out, input);
    else if (probes->bad_scalar)
        text_append(out, "%s", probes->bad_scalar);
}

static void log_finding(const struct probes *probes, const struct identity *who,
                        const char *finding)
{
    struct problem_text problem = {"alpha is 0"};

    if (probes->has_key)
        key_to_text(&probes->key, &problem);
    log_for_user(who->uid, LEVEL_WARNING, "client %" PRIu64 " (process %u, \"%s\"): %s (%s%s)",
                 who->id, who->pid, quotable(who->name).text, finding,
                 probes->is_group ? "a group that starts with " : "", problem.text);
}

void numerics_report(const struct probes *probes, struct client *client, uint64_t ticket)
{
    const struct probe *output = first_bad_output(probes);
    struct problem_text finding;

    count_up(&worker.counters->checked, 1);
    count_up(&client->usage.checked, 1);
    if (!output)
        return;
    count_up(&worker.counters->non_finite, 1);
    count_up(&client->usage.non_finite, 1);
    describe(probes, output, ticket, &finding);
    pthread_mutex_lock(&client->lock);
    COPY_TEXT(client->last_finding.text, finding.text);
    pthread_mutex_unlock(&client->lock);
    log_finding(probes, &client->identity, finding.text);
}
