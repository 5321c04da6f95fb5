/* A tuning table. What passes must suit the store, and be read again once it has been exported. */
#include "proto/files/tuning_table.h"
#include "tests/fuzz/fuzz.h"

static void export_and_import(const Gemmd__TuningList *list)
{
    Gemmd__TuningList *again;
    struct reason why;
    size_t bytes;
    char *text;
    FILE *file = open_memstream(&text, &bytes);

    REQUIRE(tuning_table_write(file, list->tunings, list->n_tunings, &why) == GEMMD_OK);
    fclose(file);
    REQUIRE(tuning_table_read("export", text, bytes, &again, &why) == GEMMD_OK);
    REQUIRE(again->n_tunings == list->n_tunings);
    gemmd__tuning_list__free_unpacked(again, NULL);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Gemmd__TuningList *list;
    struct reason why;

    if (tuning_table_read("input", (const char *)data, size, &list, &why) != GEMMD_OK)
        return 0;
    for (size_t i = 0; i < list->n_tunings; i++)
        REQUIRE(tuning_check(list->tunings[i], &why) == GEMMD_OK);
    export_and_import(list);
    gemmd__tuning_list__free_unpacked(list, NULL);
    return 0;
}
