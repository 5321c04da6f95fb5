/* The overlap search against marking every byte. */
#include "kernels/ops/overlap.h"
#include "kernels/reference/sample.h"
#include "tests/support/test.h"

#define SPACE 4096
#define TRIALS 20000

static struct footprint draw(uint64_t *random)
{
    uint64_t bytes = UINT64_C(1) << random_next(random) % 3;
    struct footprint footprint = {random_next(random) % 64 * bytes, bytes};

    for (int axis = 0; axis < FOOTPRINT_AXES; axis++) {
        footprint.counts[axis] = 1 + random_next(random) % 3;
        footprint.strides[axis] = random_next(random) % 60 * bytes;
    }
    return footprint;
}

/* Returns whether any byte was marked twice. */
static bool mark(const struct footprint *f, bool *bytes)
{
    struct cell counts = {f->counts[0], f->counts[1], f->counts[2], f->counts[3]}, cell = {0};
    bool twice = false;

    do {
        uint64_t at = f->start + cell.row * f->strides[0] + cell.col * f->strides[1] +
                      cell.batch * f->strides[2] + cell.outer * f->strides[3];

        twice |= bytes[at];
        memset(bytes + at, true, f->element_size);
    } while (cell_advance(&cell, counts));
    return twice;
}

TEST(both_answers_are_exact)
{
    uint64_t random = 1;
    unsigned self_overlaps = 0, meetings = 0;

    for (int trial = 0; trial < TRIALS; trial++) {
        struct footprint a = draw(&random), b = draw(&random);
        bool in_a[SPACE] = {0}, in_b[SPACE] = {0}, meet = false, twice = mark(&a, in_a);

        mark(&b, in_b);
        for (int i = 0; i < SPACE; i++)
            meet |= in_a[i] && in_b[i];
        assert_int_equal(overlap_within(&a, &(int){OVERLAP_TRIES}), twice ? OVERLAPPING : APART);
        assert_int_equal(overlap_between(&a, &b, &(int){OVERLAP_TRIES}),
                         meet ? OVERLAPPING : APART);
        self_overlaps += twice;
        meetings += meet;
    }
    assert_in_range(self_overlaps, TRIALS / 10, TRIALS * 9 / 10);
    assert_in_range(meetings, TRIALS / 10, TRIALS * 9 / 10);
}

TEST(large_regular_layouts_are_decided)
{
    const uint64_t tokens = 1 << 20, row = 24576;
    struct footprint q = {0, 2, {512, 32, tokens, 128}, {tokens * row, 256, row, 2}}, k = q;

    k.start = 8192;
    assert_int_equal(overlap_within(&q, &(int){OVERLAP_TRIES}), APART);
    assert_int_equal(overlap_between(&q, &k, &(int){OVERLAP_TRIES}), APART);
    k.start = 8190;
    assert_int_equal(overlap_between(&q, &k, &(int){OVERLAP_TRIES}), OVERLAPPING);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_answers_are_exact),
        cmocka_unit_test(large_regular_layouts_are_decided),
    };

    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
