#include "tests/bench/cost_model/survey.h"

#include <stdlib.h>

#include "kernels/ops/problem_check.h"
#include "tests/bench/common/harness.h"

enum column {
    RANK,
    SOLUTION,
    MICROSECONDS,
    IS_WRONG,
    COLUMN_COUNT
};

extern const struct family hopper_matmul_family, hopper_wide_family;

static const struct solution *solution_named(const char *name)
{
    static const struct family *const families[] = {&hopper_matmul_family, &hopper_wide_family};

    for (size_t f = 0; f < COUNT_OF(families); f++)
        for (size_t i = 0; i < families[f]->solution_count; i++)
            if (strcmp(families[f]->solutions[i].name, name) == 0)
                return &families[f]->solutions[i];
    return NULL;
}

/* Leaves the shape's columns in the line. */
static bool cut_last_columns(char *line, char *cells[COLUMN_COUNT])
{
    for (int i = COLUMN_COUNT - 1; i >= 0; i--) {
        if (!(cells[i] = strrchr(line, ',')))
            return false;
        *cells[i]++ = '\0';
    }
    return true;
}

static struct surveyed_shape *add_shape(struct survey *survey, char *line,
                                        const struct target *target)
{
    struct surveyed_shape *added = &survey->shapes[survey->count];
    struct reason why;

    if (survey->count++ == MAX_SHAPES || !shape_parse(line, &added->shape))
        return NULL;

    gemmd_problem problem = added->shape.problem;
    problem.struct_size = sizeof problem;
    problem.op = GEMMD_OP_MATMUL;
    problem.a.batch_stride = problem.m * problem.k;
    problem.b.batch_stride = problem.n * problem.k;
    problem.d.batch_stride = problem.m * problem.n;
    if (problem_check(&problem, &why) != GEMMD_OK)
        return NULL;
    call_imagine(&problem, &added->call);
    added->target = *target;
    return added;
}

static void add_time(struct surveyed_shape *shape, const struct solution *solution, double us)
{
    if (us > 0 && shape->count < MAX_SURVEYED_SOLUTIONS &&
        solution->supports(solution, &shape->call)) {
        shape->solutions[shape->count] = solution;
        shape->ns[shape->count++] = us * NS_PER_US;
    }
}

void survey_read(struct survey *survey, const char *path, const struct target *target)
{
    FILE *file = fopen(path, "re");
    struct surveyed_shape *shape = NULL;
    char line[256], *cells[COLUMN_COUNT];

    if (!file)
        give_up("cannot read %s: %m", path);
    for (int number = 1; fgets(line, sizeof line, file); number++) {
        if (!cut_last_columns(line, cells))
            give_up("line %d of %s has too few columns for a survey", number, path);

        const struct solution *solution = solution_named(cells[SOLUTION]);
        if (!solution)
            continue;
        if (!shape || strcmp(shape->shape.line, line) != 0)
            shape = add_shape(survey, line, target);
        if (!shape)
            give_up("line %d of %s has an invalid shape, or one too many", number, path);
        add_time(shape, solution, strtod(cells[MICROSECONDS], NULL));
    }
    fclose(file);
}
