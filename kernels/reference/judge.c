#include "kernels/reference/judge.h"

#include <inttypes.h>
#include <string.h>

#include "proto/words.h"

static void judge_other_bytes(const struct judge *judge, gemmd_role role)
{
    const struct image *image = &judge->sample->images[role];
    struct reason *fault;
    uint64_t at = 0;

    if (!image->after || memcmp(image->after, image->before, image->bytes) == 0 ||
        !(fault = judge_fault(judge)))
        return;
    while (image->after[at] == image->before[at])
        at++;
    reason_set(fault, "byte %" PRId64 " from the start of %s is no element of it, but has changed",
               (int64_t)(at - image->offset), word_name(&role_words, role));
}

static void judge_copy(const struct judge *judge)
{
    const struct image *x = &judge->sample->images[GEMMD_ROLE_X];

    for (struct cell cell = {0}; cell.col < x->counts.col; cell.col++)
        judge_element(judge, GEMMD_ROLE_Y, cell, image_get(x, cell), 0);
}

bool sample_judge(struct sample *sample, struct verdict *verdict)
{
    static void (*const judges[])(const struct judge *) = {
        [GEMMD_OP_MATMUL] = judge_matmul,       [GEMMD_OP_SOFTMAX] = judge_softmax,
        [GEMMD_OP_LAYERNORM] = judge_norm,      [GEMMD_OP_RMSNORM] = judge_norm,
        [GEMMD_OP_TRANSFORM] = judge_transform, [GEMMD_OP_AMAX] = judge_amax,
        [GEMMD_OP_COPY] = judge_copy,
    };
    struct judge judge = {sample, verdict};

    *verdict = (struct verdict){0};
    judges[sample->recipe.problem.op](&judge);
    FOR_EACH_ROLE(role)
        judge_other_bytes(&judge, role);
    return verdict->wrong == 0;
}
