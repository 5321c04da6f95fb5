/* Hopper's batched family. */
#include "tests/support/draw.h"
#include "tests/support/service.h"

static void check_batch(struct recipe recipe, gemmd_buffer_kind kind)
{
    struct sample sample = make_sample(recipe);
    struct placement placement;

    assert_ok(placement_create(conn, &sample, kind, &placement));
    check_placed(&sample, &placement, "hopper_batched", 0);
    placement_destroy(&placement);
    sample_free(&sample);
}

TEST(drawn_sizes_in_every_layout)
{
    uint64_t random = 1;

    require_hopper();
    for (unsigned i = 0; i < 150; i++)
        check_batch(draw_small_matrices(&random, 17),
                    i % 8 ? GEMMD_DEVICE_BUFFER : GEMMD_HOST_BUFFER);
}

/* Their blocks find the leftovers of other tiles in shared memory. */
TEST(more_tiles_than_the_gpu_holds_at_once)
{
    uint64_t random = 2;

    require_hopper();
    for (unsigned checked = 0; checked < 12;) {
        struct recipe recipe = draw_small_matrices(&random, 3000);
        const gemmd_problem *p = &recipe.problem;

        if (p->m * p->n * (p->k + 32) * p->batch * p->outer_batch > 200000000)
            continue;
        check_batch(recipe, GEMMD_DEVICE_BUFFER);
        checked++;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(drawn_sizes_in_every_layout),
        SERVICE_TEST(more_tiles_than_the_gpu_holds_at_once),
    };

    return RUN_SERVICE_TESTS(tests, "tuning: manual\n");
}
