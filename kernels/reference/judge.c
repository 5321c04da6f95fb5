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

bool sample_judge(struct sample *sample, struct verdict *verdict)
{
    struct judge judge = {sample, verdict};

    *verdict = (struct verdict){0};
    reference_of(sample->recipe.problem.op)->judge(&judge);
    FOR_EACH_ROLE(role)
        judge_other_bytes(&judge, role);
    return verdict->wrong == 0;
}
