#include "client-lib/blas/settings.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "client-lib/blas/tally.h"

#define MIB 0x1p20
#define MAX_DEVICE_MIB 0x1p30

/* Beside a server's 16 cores, sending begins to pay a little under 2048 x 2048 x 2048. While
 * a byte is copied, a CPU of 1 TFLOP/s and 20 GB/s would have done 50 operations itself. */
static struct settings chosen = {
    .min_flops = 1.5e10, .min_flops_per_byte = 50, .device_bytes = UINT64_C(2) << 30};

/* The program is not ours to stop, so a mistake gets a line on standard error. */
static bool read_number(const char *variable, double least, double *number)
{
    const char *text = secure_getenv(variable);
    char *end;

    if (!text || !*text)
        return false;
    *number = strtod(text, &end);
    if (!*end && *number >= least)
        return true;
    fprintf(stderr, "gemmd-blas: %s is \"%.40s\" but must be a number, %g or more; it is ignored\n",
            variable, text, least);
    return false;
}

static void read_settings(void)
{
    double number;

    if (read_number(MIN_FLOPS_VARIABLE, 0, &number)) {
        chosen.min_flops = number;
        chosen.min_flops_per_byte = 0;
        chosen.accepts_cpu = number == 0;
    }
    if (read_number("GEMMD_BLAS_DEVICE_MIB", 1, &number))
        chosen.device_bytes = (uint64_t)(MIB * (number < MAX_DEVICE_MIB ? number : MAX_DEVICE_MIB));
}

const struct settings *settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, read_settings);
    return &chosen;
}
