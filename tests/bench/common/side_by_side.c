#include "tests/bench/common/side_by_side.h"

#include <stdlib.h>

static void place_theirs(const struct sample *sample, char **operands)
{
    FOR_EACH_ROLE(role) {
        const struct image *image = &sample->images[role];

        if (!image->before)
            continue;
        CUDA_MUST(cudaMalloc((void **)&operands[role], image->bytes));
        CUDA_MUST(cudaMemcpy(operands[role], image->before, image->bytes, cudaMemcpyHostToDevice));
    }
}

void side_by_side_open(struct side_by_side *pair, gemmd_conn conn, const struct peer *peer,
                       gemmd_problem problem, unsigned copies)
{
    *pair = (struct side_by_side){peer, make_sample(problem), copies};
    must(gemmd_queue_create(conn, &pair->queue));
    must(gemmd_plan_create(conn, &pair->sample.recipe.problem, NULL, &pair->plan));
    pair->peer_plan = peer_plan(peer, &problem, 1);
    for (unsigned i = 0; i < copies; i++) {
        must(placement_create(conn, &pair->sample, GEMMD_DEVICE_BUFFER, &pair->ours[i]));
        place_theirs(&pair->sample, pair->theirs[i]);
    }
    CUDA_MUST(cudaDeviceSynchronize());
}

double side_by_side_time_ours(const struct side_by_side *pair, unsigned calls)
{
    int64_t start = monotonic_ns();
    gemmd_ticket last = 0;

    for (unsigned i = 0; i < calls; i++) {
        const struct placement *copy = &pair->ours[i % pair->copies];

        must(gemmd_submit(pair->queue, pair->plan, copy->args, copy->arg_count, &last));
    }
    must(gemmd_wait(pair->queue, last, GEMMD_FOREVER));
    return us_since(start) / calls;
}

static char *their_operand(const struct side_by_side *pair, unsigned call, gemmd_role role)
{
    return pair->theirs[call % pair->copies][role] + pair->sample.images[role].offset;
}

void side_by_side_launch_theirs(const struct side_by_side *pair, unsigned calls)
{
    for (unsigned i = 0; i < calls; i++)
        peer_launch(pair->peer, &pair->peer_plan, 0, their_operand(pair, i, GEMMD_ROLE_A),
                    their_operand(pair, i, GEMMD_ROLE_B), their_operand(pair, i, GEMMD_ROLE_D));
}

double side_by_side_time_theirs(const struct side_by_side *pair, unsigned calls)
{
    int64_t start = monotonic_ns();

    side_by_side_launch_theirs(pair, calls);
    CUDA_MUST(cudaStreamSynchronize(pair->peer->stream));
    return us_since(start) / calls;
}

/* The copies have the same inputs, so one judgement serves all that have the same bytes. */
static void judge_unless_same(struct sample *sample, unsigned char **judged, const char *whose)
{
    const struct image *d = &sample->images[GEMMD_ROLE_D];

    if (*judged && memcmp(*judged, d->after, d->bytes) == 0)
        return;
    if (!*judged && !(*judged = malloc(d->bytes)))
        give_up("out of memory");
    memcpy(*judged, d->after, d->bytes);
    judge_or_exit(sample, whose);
}

void side_by_side_judge(struct side_by_side *pair)
{
    const struct image *d = &pair->sample.images[GEMMD_ROLE_D];
    unsigned char *judged = NULL;

    for (unsigned i = 0; i < pair->copies; i++) {
        must(placement_fetch(&pair->ours[i], &pair->sample));
        judge_unless_same(&pair->sample, &judged, "gemmd's");
    }
    for (unsigned i = 0; i < pair->copies; i++) {
        CUDA_MUST(
            cudaMemcpy(d->after, pair->theirs[i][GEMMD_ROLE_D], d->bytes, cudaMemcpyDeviceToHost));
        judge_unless_same(&pair->sample, &judged, "cuBLASLt's");
    }
    free(judged);
}

void side_by_side_close(struct side_by_side *pair)
{
    side_by_side_judge(pair);
    for (unsigned i = 0; i < pair->copies; i++) {
        placement_destroy(&pair->ours[i]);
        FOR_EACH_ROLE(role)
            CUDA_MUST(cudaFree(pair->theirs[i][role]));
    }
    must(gemmd_plan_destroy(pair->plan));
    must(gemmd_queue_destroy(pair->queue));
    sample_free(&pair->sample);
}
