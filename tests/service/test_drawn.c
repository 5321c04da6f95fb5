/* Problems drawn at random from a fixed seed. $GEMMD_TEST_DRAWS sets how many of each kind. */
#include <stdlib.h>

#include "tests/support/draw.h"
#include "tests/support/service.h"

static long draws(void)
{
    const char *chosen = getenv("GEMMD_TEST_DRAWS");

    if (chosen)
        return strtol(chosen, NULL, 10);
    return service.kind == ON_HIPSIM ? 60 : 250;
}

static void check_drawn(struct recipe (*draw)(uint64_t *), uint64_t random)
{
    for (long i = 0; i < draws(); i++)
        check_recipe(draw(&random));
}

static struct recipe draw_in_f32(uint64_t *random)
{
    return draw_matmul(random, GEMMD_F32);
}

static struct recipe draw_in_another(uint64_t *random)
{
    static const gemmd_type families[] = {GEMMD_F64, GEMMD_F64, GEMMD_I8,
                                          GEMMD_I8,  GEMMD_C32, GEMMD_C64};

    return draw_matmul(random, families[below(random, COUNT_OF(families))]);
}

static struct recipe draw_with_integer_weights(uint64_t *random)
{
    if (below(random, 2))
        return draw_matmul(random, GEMMD_I4);
    if (service.kind != ON_GPU)
        return draw_weights_by_tokens(random, 70, 20, 300);
    return draw_weights_by_tokens(random, 300, below(random, 3) ? 16 : 150,
                                  below(random, 3) ? 1100 : 4500);
}

TEST(plain_products)
{
    check_drawn(draw_plain_matmul, 1);
}

TEST(products_that_sum_in_f32)
{
    check_drawn(draw_in_f32, 2);
}

TEST(f64_integer_and_complex_products)
{
    check_drawn(draw_in_another, 3);
}

TEST(products_with_integer_weights)
{
    check_drawn(draw_with_integer_weights, 14);
}

TEST(transforms)
{
    check_drawn(draw_transform, 4);
}

TEST(row_operations)
{
    check_drawn(draw_rows, 5);
}

TEST(attentions)
{
    check_drawn(draw_attention, 6);
}

TEST(ropes)
{
    check_drawn(draw_rope, 7);
}

TEST(gathers)
{
    check_drawn(draw_gather, 8);
}

TEST(argmaxes)
{
    check_drawn(draw_argmax, 9);
}

TEST(elementwise_operations)
{
    /* They are quick, and there are many functions. */
    for (uint64_t seed = 10; seed < 14; seed++)
        check_drawn(draw_elementwise, seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SERVICE_TEST(plain_products),
        SERVICE_TEST(products_that_sum_in_f32),
        SERVICE_TEST(f64_integer_and_complex_products),
        SERVICE_TEST(products_with_integer_weights),
        SERVICE_TEST(transforms),
        SERVICE_TEST(row_operations),
        SERVICE_TEST(attentions),
        SERVICE_TEST(ropes),
        SERVICE_TEST(gathers),
        SERVICE_TEST(argmaxes),
        SERVICE_TEST(elementwise_operations),
    };

    return RUN_SERVICE_TESTS(tests, "");
}
