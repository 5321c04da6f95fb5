/* A choice of solution is kept for a class of calls, so every solution must take all the calls of a
 * class or none of them. */
#include <math.h>

#include "kernels/choice/call_class.h"
#include "kernels/portable/matrix/chips.h"
#include "tests/support/draw.h"
#include "tests/support/hopper_cards.h"
#include "tests/support/hopper_families.h"
#include "tests/support/tuned_service.h"
#include "tests/unit/launch_checks.h"

#define DRAWS 400

#define AS_MATRIX_FAMILY(chip, ...) &matrix_##chip##_family,
static const struct family *const families[] = {&cpu_family, &portable_family, HOPPER_FAMILIES,
                                                MATRIX_CHIP_LIST(AS_MATRIX_FAMILY)};

static bool takes(const struct solution *solution, const struct call *call)
{
    const struct target target = hopper_target(H200_BYTES_PER_NS);

    return solution->op == call->problem.op &&
           (!solution->supports || solution->supports(solution, call)) &&
           isfinite(solution->estimate_ns(solution, call, &target));
}

/* Returns whether they are of one class. */
static bool compare(const struct call *call, const struct call *other, const char *difference)
{
    const struct call_class class = call_class_of(call), others = call_class_of(other);

    if (memcmp(&class, &others, sizeof class) != 0)
        return false;
    for (size_t f = 0; f < COUNT_OF(families); f++) {
        for (size_t i = 0; i < families[f]->solution_count; i++) {
            const struct solution *solution = &families[f]->solutions[i];

            if (takes(solution, call) != takes(solution, other))
                fail_msg("%s tells two calls of a class apart by %s", solution->name, difference);
        }
    }
    return true;
}

/* Drawn problems are seldom as plain as the most specialised kernels need. */
static const char *const plain_problems[] = {
    "matmul m=2048 n=2048 k=2048 type=i8 d.type=i32 trans_a=T",
    "matmul m=128 n=128 k=65536 type=i8 d.type=i32 trans_a=T",
    "matmul m=2048 n=2048 k=2048 type=bf16 trans_a=T",
    "matmul m=2048 n=8 k=2048 type=bf16 trans_a=T c.type=bf16",
    "matmul m=2048 n=200 k=2048 type=f8 d.type=bf16 trans_a=T",
    "matmul m=128 n=128 k=128 type=f16",
    "matmul m=1024 n=1024 k=1024 type=f32",
    "attention m=1024 n=1024 k=128 type=f16 order=row",
    "attention m=1 n=1024 k=64 type=bf16 order=row",
    "softmax m=64 n=4096 type=bf16 order=row",
    "rmsnorm m=2 n=2048 type=bf16 order=row",
    "transform m=1024 n=1024 type=f32"};

/* Half of the drawn ones have no misplaced operand, since the fast kernels take few others. */
static struct recipe draw(uint64_t *random, unsigned number)
{
    static struct recipe (*const draws[])(uint64_t * random) = {
        draw_plain_matmul, draw_transform, draw_rows,   draw_attention,
        draw_rope,         draw_gather,    draw_argmax, draw_elementwise};
    static const gemmd_type types[] = {GEMMD_F32, GEMMD_F64, GEMMD_I8, GEMMD_I4, GEMMD_C32};

    if (number < COUNT_OF(plain_problems))
        return recipe_of_text(plain_problems[number], FILL_ZEROS);

    size_t kind = number % (COUNT_OF(draws) + COUNT_OF(types));
    struct recipe recipe = kind < COUNT_OF(draws)
                               ? draws[kind](random)
                               : draw_larger_matmul(random, types[kind - COUNT_OF(draws)]);

    if (below(random, 2))
        memset(recipe.misplace, 0, sizeof recipe.misplace);
    return recipe;
}

static unsigned compare_scalars(const struct call *call)
{
    static const double values[] = {-1, 0, 0.5, 1, 2, 1e-30, 1e30, INFINITY};
    unsigned alike = 0;

    for (size_t i = 0; i < SCALAR_COUNT * COUNT_OF(values); i++) {
        struct call other = *call;
        char difference[64];

        other.scalars[i % SCALAR_COUNT] = values[i / SCALAR_COUNT];
        snprintf(difference, sizeof difference, "scalar %zu being %g", i % SCALAR_COUNT,
                 values[i / SCALAR_COUNT]);
        alike += compare(call, &other, difference);
    }
    return alike;
}

TEST(no_solution_depends_on_more_of_the_scalars_than_their_class_has)
{
    uint64_t random = 1;
    unsigned alike = 0;

    for (unsigned i = 0; i < DRAWS; i++) {
        struct recipe recipe = draw(&random, i);

        alike += compare_scalars(imagine(&recipe));
    }
    assert_true(alike > DRAWS * SCALAR_COUNT);
}

TEST(nor_on_more_of_the_addresses)
{
    uint64_t random = 2;

    for (unsigned i = 0; i < DRAWS; i++) {
        struct recipe recipe = draw(&random, i);
        const struct call *call = imagine(&recipe);
        struct call other = *call;

        FOR_EACH_ROLE_IN(role, other.roles)
            other.operands[role].tensor.address += KEY_ALIGNMENT * below(&random, 64);
        assert_true(compare(call, &other, "their addresses"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_solution_depends_on_more_of_the_scalars_than_their_class_has),
        cmocka_unit_test(nor_on_more_of_the_addresses),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
