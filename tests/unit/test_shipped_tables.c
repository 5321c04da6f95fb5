/* A shipped result is passed over in silence once its solution is renamed or no longer takes its
 * problem, so that is caught here. */
#include "daemon/device/device.h"
#include "daemon/supervisor/results/table.h"
#include "daemon/tuning/catalogue.h"
#include "kernels/ops/problem_text.h"
#include "kernels/ops/solution.h"
#include "kernels/portable/matrix/chips.h"
#include "proto/files/tuning_table.h"
#include "tests/support/hopper_families.h"
#include "tests/support/test.h"

extern const struct family attention_sm_80_family;

static const struct family *const families[] = {HOPPER_FAMILIES, &portable_family,
                                                &matrix_sm_80_family, &attention_sm_80_family};

static const struct solution *solution_named(const char *name)
{
    for (size_t f = 0; f < COUNT_OF(families); f++)
        for (size_t i = 0; i < families[f]->solution_count; i++)
            if (strcmp(families[f]->solutions[i].name, name) == 0)
                return &families[f]->solutions[i];
    return NULL;
}

static void check_result(const Gemmd__Tuning *tuning)
{
    const struct solution *winner = solution_named(tuning->timings[0]->solution);
    struct problem_key key;
    struct reason why;
    struct call call;

    assert_int_equal(key_from_text(tuning->problem, &key, &why), GEMMD_OK);
    assert_int_equal(key_call(&key, NULL, &call, &why), GEMMD_OK);
    if (!winner || (winner->supports && !winner->supports(winner, &call)))
        fail_msg("%s cannot run %s", tuning->timings[0]->solution, tuning->problem);
    for (size_t i = 0; i < tuning->n_timings; i++)
        assert_string_equal(tuning->timings[i]->flaw, "");
}

static int enter_tables(void **state)
{
    (void)state;
    for (const struct shipped_table *table = shipped_tables; table->name; table++) {
        Gemmd__TuningList *list;
        struct reason why;

        if (tuning_table_read(table->name, table->text, strlen(table->text), &list, &why) !=
            GEMMD_OK)
            fail_msg("%s", why.text);
        for (size_t i = 0; i < list->n_tunings; i++)
            result_table_add(result_entry_create(list->tunings[i], true));
        gemmd__tuning_list__free_unpacked(list, NULL);
    }
    return 0;
}

/* With too many families or solutions, the daemon would refuse the GPU. */
TEST(all_that_hopper_runs_fits_one_catalogue)
{
    static struct device device = {.family_count = COUNT_OF(families)};
    static struct catalogue catalogue;
    struct reason why;

    assert_true(COUNT_OF(families) <= COUNT_OF(device.families));
    memcpy(device.families, families, sizeof families);
    if (catalogue_init(&catalogue, &device, &why) != GEMMD_OK)
        fail_msg("%s", why.text);
}

TEST(every_winner_exists_and_takes_its_problem)
{
    assert_false(list_is_empty(&result_table.entries));
    LIST_FOR_EACH(node, &result_table.entries)
        check_result(CONTAINER_OF(node, struct result_entry, node)->tuning);
}

/* Returns the chip whose result serves this one, or "none". */
static const char *lender_to(char *architecture, char *chip)
{
    Gemmd__Device device = {.architecture = architecture, .chip = chip, .compute_units = 132};
    const struct result_entry *entry =
        result_table_best_for(&device, "matmul m=4096 n=16 k=4096 type=bf16 trans_a=T");

    return entry ? entry->tuning->chip : "none";
}

TEST(a_chip_gets_its_own_table_or_else_one_of_its_architecture)
{
    assert_string_equal(lender_to("sm_90", "10de:2330"), "10de:2330");
    assert_string_equal(lender_to("sm_90", "10de:2335"), "10de:2335");
    assert_string_equal(lender_to("sm_90", "10de:2342"), "10de:2335");
    assert_string_equal(lender_to("sm_80", "10de:20b0"), "none");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_that_hopper_runs_fits_one_catalogue),
        cmocka_unit_test(every_winner_exists_and_takes_its_problem),
        cmocka_unit_test(a_chip_gets_its_own_table_or_else_one_of_its_architecture),
    };

    return cmocka_run_group_tests(tests, enter_tables, NULL);
}
