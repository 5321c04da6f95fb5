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

void contest_open(struct contest *contest, gemmd_conn conn, const struct peer *peer,
                  gemmd_problem problem, unsigned copies)
{
    *contest = (struct contest){peer, make_sample(problem), copies};
    must(gemmd_queue_create(conn, &contest->queue));
    must(gemmd_plan_create(conn, &contest->sample.recipe.problem, NULL, &contest->plan));
    contest->peer_plan = peer_plan(peer, &problem, 1);
    for (unsigned i = 0; i < copies; i++) {
        must(placement_create(conn, &contest->sample, GEMMD_DEVICE_BUFFER, &contest->ours[i]));
        place_theirs(&contest->sample, contest->theirs[i]);
    }
    CUDA_MUST(cudaDeviceSynchronize());
}

double contest_time_ours(const struct contest *contest, unsigned calls)
{
    int64_t start = monotonic_ns();
    gemmd_ticket last = 0;

    for (unsigned i = 0; i < calls; i++) {
        const struct placement *copy = &contest->ours[i % contest->copies];

        must(gemmd_submit(contest->queue, contest->plan, copy->args, copy->arg_count, &last));
    }
    must(gemmd_wait(contest->queue, last, GEMMD_FOREVER));
    return us_since(start) / calls;
}

static char *their_operand(const struct contest *contest, unsigned call, gemmd_role role)
{
    return contest->theirs[call % contest->copies][role] + contest->sample.images[role].offset;
}

void contest_launch_theirs(const struct contest *contest, unsigned calls)
{
    for (unsigned i = 0; i < calls; i++)
        peer_launch(contest->peer, &contest->peer_plan, 0, their_operand(contest, i, GEMMD_ROLE_A),
                    their_operand(contest, i, GEMMD_ROLE_B),
                    their_operand(contest, i, GEMMD_ROLE_D));
}

double contest_time_theirs(const struct contest *contest, unsigned calls)
{
    int64_t start = monotonic_ns();

    contest_launch_theirs(contest, calls);
    CUDA_MUST(cudaStreamSynchronize(contest->peer->stream));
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

void contest_judge(struct contest *contest)
{
    const struct image *d = &contest->sample.images[GEMMD_ROLE_D];
    unsigned char *judged = NULL;

    for (unsigned i = 0; i < contest->copies; i++) {
        must(placement_fetch(&contest->ours[i], &contest->sample));
        judge_unless_same(&contest->sample, &judged, "gemmd's");
    }
    for (unsigned i = 0; i < contest->copies; i++) {
        CUDA_MUST(cudaMemcpy(d->after, contest->theirs[i][GEMMD_ROLE_D], d->bytes,
                             cudaMemcpyDeviceToHost));
        judge_unless_same(&contest->sample, &judged, "cuBLASLt's");
    }
    free(judged);
}

void contest_close(struct contest *contest)
{
    contest_judge(contest);
    for (unsigned i = 0; i < contest->copies; i++) {
        placement_destroy(&contest->ours[i]);
        FOR_EACH_ROLE(role)
            CUDA_MUST(cudaFree(contest->theirs[i][role]));
    }
    must(gemmd_plan_destroy(contest->plan));
    must(gemmd_queue_destroy(contest->queue));
    sample_free(&contest->sample);
}
