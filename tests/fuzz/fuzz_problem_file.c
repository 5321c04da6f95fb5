/* The logs, lists, YAML and tuning files that `gemmctl retune` reads. */
#include "client-lib/gemmctl/base/cli.h"
#include "client-lib/gemmctl/bench/problem_file.h"
#include "tests/fuzz/fuzz.h"

static gemmd_status take_problem(const struct bench *bench, void *context, struct reason *why)
{
    (void)bench;
    (void)context;
    (void)why;
    return GEMMD_OK;
}

static void read_problems(const char *path, FILE *file)
{
    (void)file;
    problem_file_read(path, &(struct problem_visitor){take_problem, NULL, TO_NAME});
}

/* An include would open whatever path the fuzzer had made up, and ranges multiply out to as much
 * work as they ask for. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!memmem(data, size, "nclude", 6) && !memmem(data, size, "..", 2))
        read_as_file(data, size, read_problems);
    return 0;
}
