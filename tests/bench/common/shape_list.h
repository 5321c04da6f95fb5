/* Reading a list such as shapes.csv, whose columns mean what they do in BLAS. */
#ifndef TESTS_BENCH_COMMON_SHAPE_LIST_H
#define TESTS_BENCH_COMMON_SHAPE_LIST_H

#include <stdbool.h>
#include <stddef.h>

#include <gemmd/types.h>

#define SHAPE_COLUMNS "class,type,transA,transB,m,n,k,batch"
#define MAX_SHAPES 1024

struct shape {
    char line[128];
    char class[32];
    gemmd_type named_type; /* TF32 for xf32_r */
    gemmd_problem problem;
};

/* Parses one line, and overwrites its commas. */
bool shape_parse(char *line, struct shape *shape);

/* Returns how many there are. Exits if the file is wrong. */
size_t shape_list_read(const char *path, struct shape shapes[MAX_SHAPES]);

#endif
