#include <stdlib.h>

#include "proto/files/tuning_table.h"
#include "tests/support/test.h"

/* Format 1 as it was first released. Every later release must read it. */
#define TABLE                                                      \
    "# Tuning results, for 'gemmctl tuning import'.\n"             \
    "---\n"                                                        \
    "format: 1\n"                                                  \
    "devices:\n"                                                   \
    "- architecture: sm_90\n"                                      \
    "  chip: \"10de:2335\"\n"                                      \
    "  compute_units: 132\n"                                       \
    "  problems:\n"                                                \
    "  - problem: matmul m=8 n=8 k=8 type=f16 unaligned=a,b\n"     \
    "    chosen: wide\n"                                           \
    "    timings_us: {wide: 12.345, tall: 12.001, odd: faulted}\n" \
    "    release: \"0.1.0\"\n"                                     \
    "    date: 2026-01-31T12:00:00Z\n"                             \
    "- architecture: gfx942\n"                                     \
    "  problems:\n"                                                \
    "  - problem: amax m=1 n=1 type=f32\n"                         \
    "    timings_us: {only: wrong}\n"

#define NOON 1769860800
#define ENTRY(rest) "format: 1\ndevices:\n- architecture: x\n  problems:\n  - problem: p\n    " rest

static Gemmd__TuningList *read_text(const char *text)
{
    Gemmd__TuningList *list;
    struct reason why;

    if (tuning_table_read("table", text, strlen(text), &list, &why) != GEMMD_OK)
        fail_msg("%s", why.text);
    return list;
}

static char *written(Gemmd__Tuning *const *tunings, size_t count)
{
    struct reason why;
    size_t bytes;
    char *text;
    FILE *file = open_memstream(&text, &bytes);

    assert_int_equal(tuning_table_write(file, tunings, count, &why), GEMMD_OK);
    fclose(file);
    return text;
}

static void assert_rewrites_as(const char *text, const char *wanted)
{
    Gemmd__TuningList *list = read_text(text);
    char *again = written(list->tunings, list->n_tunings);

    assert_contains(again, wanted);
    free(again);
    gemmd__tuning_list__free_unpacked(list, NULL);
}

TEST(a_table_is_read_and_written_again)
{
    Gemmd__TuningList *list = read_text(TABLE);
    const Gemmd__Tuning *first = list->tunings[0], *second = list->tunings[1];

    assert_int_equal(list->n_tunings, 2);
    assert_string_equal(first->chip, "10de:2335");
    assert_int_equal(first->compute_units, 132);
    assert_int_equal(first->tuned_at, NOON);
    assert_true(first->n_timings == 3 && first->timings[0]->ns == 12345);
    assert_string_equal(first->timings[2]->flaw, "faulted");
    assert_true(!*second->chip && !second->compute_units && !second->tuned_at);
    gemmd__tuning_list__free_unpacked(list, NULL);
    assert_rewrites_as(TABLE, TABLE);
    assert_rewrites_as("format: 1\n", "devices: []\n");
}

TEST(joined_tables_are_grouped_by_device)
{
    assert_rewrites_as(TABLE TABLE, "12:00:00Z\n  - problem: matmul");
}

TEST(any_text_survives)
{
    static char *const texts[] = {"null", "~", "a: b, {c}", "# \"x\"\\", " 1.5", "\xe7\x9f\xa9"};
    Gemmd__Timing timing = GEMMD__TIMING__INIT, *timings[] = {&timing};
    Gemmd__Tuning tuning = GEMMD__TUNING__INIT, *tunings[] = {&tuning};

    timing.ns = 0.1;
    tuning.timings = timings;
    tuning.n_timings = 1;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        tuning.architecture = tuning.problem = timing.solution = texts[i];

        char *text = written(tunings, 1);
        Gemmd__TuningList *list = read_text(text);
        assert_string_equal(list->tunings[0]->architecture, texts[i]);
        assert_string_equal(list->tunings[0]->problem, texts[i]);
        assert_string_equal(list->tunings[0]->timings[0]->solution, texts[i]);
        gemmd__tuning_list__free_unpacked(list, NULL);
        free(text);
    }
}

TEST(a_table_that_another_tool_has_saved)
{
    assert_rewrites_as("\xef\xbb\xbf"
                       "devices:\r\n- architecture: x\r\n  chip: null\r\n  problems:\r\n"
                       "  - chosen: b\r\n    date: 2026-01-31 13:00:00+01:00\r\n    problem: p\r\n"
                       "    timings_us:\r\n      a: 1.0e+1\r\n      b: 11\r\nformat: 1\r\n",
                       "{b: 11.000, a: 10.000}\n    date: 2026-01-31T12:00:00Z\n");
}

TEST(a_later_minor_format_may_add_keys_and_flaws)
{
    assert_rewrites_as("format: 1.3\nsigned: [x]\ndevices:\n- architecture: x\n  clock: 2\n"
                       "  problems: [{problem: p, watts: {a: 1}, timings_us: {a: 2, b: hot}}]\n",
                       "{a: 2.000, b: hot}");
}

TEST(mistakes_are_named_with_their_line)
{
    static const char *const cases[][2] = {
        {"", "table is empty"},
        {"- 1\n", "table:1: this is not a table of tuning results"},
        {"format: one\n", "table:1: format is \"one\""},
        {"results: {}\nformat: 2\n", "table:2: format 2 is from a newer gemmd"},
        {"format: 1\ndevices: 3\n", "table:2: devices must be a list"},
        {"format: 1\n\n# \xff\n", "table:3: this is not YAML"},
        {"format: 1\ndevices:\n- chip: x\n", "table:3: a device has no architecture"},
        {"format: 1\ndevices:\n- architecture: x\n  chp: y\n", "table:4: a device has the unknown"},
        {ENTRY("release: x\n"), "table:5: an entry has no timings_us"},
        {ENTRY("problem: q\n"), "table:6: problem is given twice"},
        {ENTRY("timings_us: {a: 1}\n  compute_units: -1\n"), "table:7: compute_units is \"-1\""},
        {ENTRY("timings_us: {a: 1,5}\n"), "table:6: 5 has \"\""},
        {ENTRY("timings_us: {}\n"), "table:5: this entry cannot be stored: it must have 1 to"},
        {ENTRY("timings_us: {a: 0}\n"), "table:5: this entry cannot be stored: the time of a"},
        {ENTRY("timings_us: {a: nan}\n"), "table:6: a has \"nan\""},
        {ENTRY("timings_us: {a: -1}\n"), "table:6: a has \"-1\""},
        {ENTRY("timings_us: {\"a\\0\": 1}\n"), "table:6: a key holds a null"},
        {ENTRY("timings_us: {a: wrong}\n    chosen: a\n"), "table:7: chosen is \"a\""},
        {ENTRY("timings_us: {a: 1}\n    date: 01/02/2026\n"), "table:7: date is"},
    };
    Gemmd__TuningList *list;
    struct reason why;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_not_equal(
            tuning_table_read("table", cases[i][0], strlen(cases[i][0]), &list, &why), GEMMD_OK);
        assert_contains(why.text, cases[i][1]);
        assert_null(list);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_is_read_and_written_again),
        cmocka_unit_test(joined_tables_are_grouped_by_device),
        cmocka_unit_test(any_text_survives),
        cmocka_unit_test(a_table_that_another_tool_has_saved),
        cmocka_unit_test(a_later_minor_format_may_add_keys_and_flaws),
        cmocka_unit_test(mistakes_are_named_with_their_line),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
