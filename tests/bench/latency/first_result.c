/* Prints the milliseconds to a checked result and its peak resident KiB, then stays until its
 * input ends. */
#include "tests/bench/latency/first_result.h"

#include <stdlib.h>
#include <string.h>

#include "proto/base/util.h"

#define BF16_ONE 0x3f80
#define BF16_SIDE 0x4300

static long status_kib(const char *name)
{
    FILE *status = fopen("/proc/self/status", "re");
    char line[256];
    long kib = -1;

    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, name, strlen(name)) == 0)
            kib = strtol(line + strlen(name), NULL, 10);
    if (status)
        fclose(status);
    return kib;
}

int main(void)
{
    static uint16_t data[3][SIDE * SIDE];
    gemmd_problem problem = {sizeof problem, GEMMD_OP_MATMUL, GEMMD_BF16,
                             .m = SIDE,      .n = SIDE,       .k = SIDE};

    for (size_t i = 0; i < COUNT_OF(data[0]); i++)
        data[0][i] = data[1][i] = BF16_ONE;

    int64_t start = monotonic_ns();
    compute_first_result(&problem, (uint16_t *)data);

    double ms = (double)(monotonic_ns() - start) / NS_PER_MS;
    for (size_t i = 0; i < COUNT_OF(data[2]); i++)
        if (data[2][i] != BF16_SIDE)
            return EXIT_FAILURE;
    printf("%f %ld\n", ms, status_kib("VmHWM:"));
    fflush(stdout);
    getchar();
    return EXIT_SUCCESS;
}
