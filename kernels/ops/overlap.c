/* Both questions ask whether a sum of strides, each times a bounded whole number, can reach a
 * target. The search takes the largest stride first and tries only the multiples that leave the
 * rest within reach, so ordinary nested layouts need one or two tries a level. */
#include "kernels/ops/overlap.h"

#include <stdbool.h>

#define MAX_TERMS (2 * FOOTPRINT_AXES + 1)

/* stride * x for 0 <= x <= most */
struct term {
    int64_t stride, max_count;
};

struct equation {
    struct term terms[MAX_TERMS]; /* largest stride first, no two alike */
    int count;
    int64_t target;
};

static void add_term(struct equation *equation, int64_t stride, int64_t min_count,
                     int64_t max_count)
{
    int at = 0;

    equation->target -= stride * min_count;
    if (stride == 0 || min_count == max_count)
        return;
    while (at < equation->count && equation->terms[at].stride > stride)
        at++;
    if (at < equation->count && equation->terms[at].stride == stride) {
        equation->terms[at].max_count += max_count - min_count;
        return;
    }
    for (int i = equation->count++; i > at; i--)
        equation->terms[i] = equation->terms[i - 1];
    equation->terms[at] = (struct term){stride, max_count - min_count};
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_TERMS deep */
static enum overlap search(const struct term *terms, int count, int64_t target, int *tries_left)
{
    int64_t reach_of_rest = 0;

    if (count == 0 || target < 0)
        return target == 0 ? OVERLAPPING : APART;
    for (int i = 1; i < count; i++)
        reach_of_rest += terms[i].stride * terms[i].max_count;

    int64_t x =
        target / terms->stride < terms->max_count ? target / terms->stride : terms->max_count;
    for (; x >= 0 && target - x * terms->stride <= reach_of_rest; x--) {
        if (--*tries_left < 0)
            return TOO_INTRICATE;

        enum overlap found = search(terms + 1, count - 1, target - x * terms->stride, tries_left);
        if (found != APART)
            return found;
    }
    return APART;
}

static enum overlap solve(const struct equation *equation, int *tries_left)
{
    return search(equation->terms, equation->count, equation->target, tries_left);
}

/* Two different elements meet if their indices first differ on some axis, upwards. */
enum overlap overlap_within(const struct footprint *footprint, int *tries_left)
{
    for (int first = 0; first < FOOTPRINT_AXES; first++) {
        struct equation equation = {0};

        if (footprint->counts[first] < 2)
            continue;
        for (int axis = first; axis < FOOTPRINT_AXES; axis++) {
            int64_t last = (int64_t)footprint->counts[axis] - 1;

            add_term(&equation, (int64_t)footprint->strides[axis], axis == first ? 1 : -last, last);
        }

        enum overlap found = solve(&equation, tries_left);
        if (found != APART)
            return found;
    }
    return APART;
}

enum overlap overlap_between(const struct footprint *a, const struct footprint *b, int *tries_left)
{
    struct equation equation = {.target = (int64_t)b->start - (int64_t)a->start};

    add_term(&equation, 1, 1 - (int64_t)b->element_size, (int64_t)a->element_size - 1);
    for (int axis = 0; axis < FOOTPRINT_AXES; axis++) {
        add_term(&equation, (int64_t)a->strides[axis], 0, (int64_t)a->counts[axis] - 1);
        add_term(&equation, (int64_t)b->strides[axis], 1 - (int64_t)b->counts[axis], 0);
    }
    return solve(&equation, tries_left);
}
