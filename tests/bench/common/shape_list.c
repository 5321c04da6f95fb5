#include "tests/bench/common/shape_list.h"

#include <stdlib.h>

#include "proto/words.h"
#include "tests/bench/common/harness.h"

#define COLUMN_COUNT 8

static bool parse_type(const char *name, struct shape *shape)
{
    static const struct word words[] = {{GEMMD_BF16, "bf16_r"}, {GEMMD_F16, "f16_r"},
                                        {GEMMD_E4M3, "f8_r"},   {GEMMD_F32, "f32_r"},
                                        {GEMMD_TF32, "xf32_r"}, {GEMMD_F64, "f64_r"},
                                        {GEMMD_I8, "i8_r"},     {GEMMD_F32_TERMS, "f32_terms"}};
    gemmd_problem *problem = &shape->problem;

    if (!word_parse(&(struct vocabulary){words, COUNT_OF(words)}, name, &shape->named_type))
        return false;
    problem->type = shape->named_type;
    if (problem->type == GEMMD_TF32 || problem->type == GEMMD_F32_TERMS) {
        problem->type = GEMMD_F32;
        problem->compute_a = problem->compute_b = shape->named_type;
    }
    if (problem->type == GEMMD_E4M3 || problem->type == GEMMD_I8)
        problem->d.type = problem->type == GEMMD_I8 ? GEMMD_I32 : GEMMD_BF16;
    return true;
}

static bool parse_size(const char *text, uint64_t *size)
{
    char *end;

    *size = strtoull(text, &end, 10);
    return !*end && *size > 0 && *size <= INT32_MAX;
}

bool shape_parse(char *line, struct shape *shape)
{
    gemmd_problem *problem = &shape->problem;
    char *cells[COLUMN_COUNT];

    *shape = (struct shape){0};
    COPY_TEXT(shape->line, line);
    for (int i = 0; i < COLUMN_COUNT; i++) {
        cells[i] = strsep(&line, ",");
        if (!cells[i])
            return false;
    }
    COPY_TEXT(shape->class, cells[0]);
    return !line && parse_type(cells[1], shape) &&
           word_parse(&transpose_words, cells[2], &problem->trans_a) &&
           word_parse(&transpose_words, cells[3], &problem->trans_b) &&
           parse_size(cells[4], &problem->m) && parse_size(cells[5], &problem->n) &&
           parse_size(cells[6], &problem->k) && parse_size(cells[7], &problem->batch);
}

size_t shape_list_read(const char *path, struct shape shapes[MAX_SHAPES])
{
    FILE *file = fopen(path, "re");
    char line[sizeof shapes->line];
    size_t count = 0;

    if (!file)
        give_up("cannot read %s: %m", path);
    for (int number = 1; fgets(line, sizeof line, file); number++) {
        line[strcspn(line, "\r\n")] = '\0';
        if (!line[0] || strcmp(line, SHAPE_COLUMNS) == 0)
            continue;
        if (count == MAX_SHAPES)
            give_up("%s has more than %d shapes", path, MAX_SHAPES);
        if (!shape_parse(line, &shapes[count++]))
            give_up("line %d of %s is not a valid " SHAPE_COLUMNS, number, path);
    }
    fclose(file);
    return count;
}
