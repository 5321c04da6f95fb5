/* What Hopper's configurations load for each tile, and where wgmma then reads it. */
#include <inttypes.h>

#include "kernels/hopper/matmul/geometry.h"
#include "kernels/hopper/matmul/panels.h"
#include "kernels/ops/problem_text.h"
#include "tests/support/hopper_cards.h"
#include "tests/support/test.h"

extern const struct family hopper_matmul_family;

/* One operand of one launch. */
struct loading {
    const char *name;
    const struct launch_geometry *geometry;
    enum side side;
    struct operand_load load;
    uint64_t lines, tile_lines;
};

typedef void checker(const struct loading *loading);

static void check_config(const struct solution *solution, const struct call *call, checker *check)
{
    const struct target target = hopper_target(H200_BYTES_PER_NS);
    struct launch_geometry geometry;
    struct operand_path path;

    assert_true(operand_path_of(call, &path));

    const struct kernel_config config = config_for(solution->variant, &path);
    const struct place size = whole_size(&path.matmul);
    compute_geometry(&config, &path, size, &target, &geometry);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        uint64_t lines = lines_of(size, side);

        check(&(struct loading){
            solution->name, &geometry, side, operand_load_with_edge(&geometry, side, lines), lines,
            side == SIDE_A ? geometry.schedule.tile_rows : geometry.schedule.tile_cols});
    }
}

static void check_configs(const char *problem, const char *only, checker *check)
{
    const struct family *family = &hopper_matmul_family;
    struct problem_key key;
    struct reason why;
    struct call call;
    unsigned checked = 0;

    assert_int_equal(key_from_text(problem, &key, &why), GEMMD_OK);
    assert_int_equal(key_call(&key, NULL, &call, &why), GEMMD_OK);
    for (const struct solution *s = family->solutions;
         s < family->solutions + family->solution_count; s++) {
        if (s->variant && (!only || strcmp(s->name, only) == 0) && s->supports(s, &call)) {
            check_config(s, &call, check);
            checked++;
        }
    }
    assert_true(checked > 0);
}

static void check_many_sizes(checker *check)
{
    static const char *const kinds[] = {
        "type=bf16 trans_a=T", "type=f16 trans_b=T", "type=f8 d.type=bf16 trans_a=T",
        "type=bf16 trans_a=T activation=swish activation_mode=gated",
        "type=f8 d.type=bf16 trans_a=T scale_a_mode=block128 scale_b_mode=block128"};
    char problem[256];

    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        for (unsigned m = 1; m < 1100; m += 7) {
            snprintf(problem, sizeof problem, "matmul m=%u n=%u k=4096 %s", m, 1 + m * 37 % 1100,
                     kinds[kind]);
            check_configs(problem, NULL, check);
        }
    }
}

static uint64_t loaded_lines(const struct operand_load *load)
{
    return (uint64_t)load->first_up_box * load->box_lines;
}

static void finds_every_line(const struct loading *l)
{
    for (uint64_t start = 0; start < l->lines; start += l->tile_lines) {
        uint64_t from = min_u64(start, l->load.last_start);
        uint64_t skipped = start > from ? l->load.edge_bytes / LINE_BYTES : 0;

        if (from + skipped != start || skipped % (l->load.is_mn_major ? WGMMA_M : 8) ||
            from + loaded_lines(&l->load) < min_u64(start + l->tile_lines, l->lines))
            fail_msg("%s misses the tile at line %" PRIu64 " of %" PRIu64, l->name, start,
                     l->lines);
    }
}

static void stays_in_its_memory(const struct loading *l)
{
    const struct launch_config *launch = &l->geometry->launch;
    uint32_t last_stage = (launch->stages.value - 1) * launch->stage_bytes;

    assert_true(launch->stages.value >= 2);
    assert_in_range(last_stage + l->geometry->reach[l->side] + l->load.edge_bytes, 0,
                    l->geometry->shared_bytes);
}

/* Each of two multicasting blocks rounds its part up to 8 lines. */
static void asks_for_few_lines_past_the_edge(const struct loading *l)
{
    assert_in_range(l->load.last_start + loaded_lines(&l->load), l->lines, l->lines + 15);
}

static void has_four_stages(const struct loading *l)
{
    assert_int_equal(l->geometry->launch.stages.value, 4);
}

TEST(every_tile_finds_its_lines_where_it_reads)
{
    check_many_sizes(finds_every_line);
}

TEST(wgmma_reads_nothing_beyond_the_blocks_memory)
{
    check_many_sizes(stays_in_its_memory);
}

TEST(ragged_edges_are_drawn_back)
{
    static const char *const configs[] = {"hopper_128x128", "hopper_128x256_b2",
                                          "hopper_128x160_a2"};

    for (size_t i = 0; i < COUNT_OF(configs); i++) {
        check_configs("matmul m=2049 n=904 k=4096 type=bf16 trans_a=T", configs[i],
                      asks_for_few_lines_past_the_edge);
        check_configs("matmul m=200 n=136 k=4096 type=bf16 trans_a=T", configs[i],
                      asks_for_few_lines_past_the_edge);
    }
}

TEST(the_largest_tiles_have_four_stages)
{
    static const char *const configs[] = {"hopper_128x256", "hopper_256x160_a2"};

    for (size_t i = 0; i < COUNT_OF(configs); i++)
        check_configs("matmul m=4096 n=4096 k=4096 type=bf16 trans_a=T", configs[i],
                      has_four_stages);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_tile_finds_its_lines_where_it_reads),
        cmocka_unit_test(wgmma_reads_nothing_beyond_the_blocks_memory),
        cmocka_unit_test(ragged_edges_are_drawn_back),
        cmocka_unit_test(the_largest_tiles_have_four_stages),
    };

    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
