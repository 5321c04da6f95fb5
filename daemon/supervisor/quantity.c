#include "daemon/supervisor/quantity.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Memory comes in powers of two, whichever way its unit is spelt. */
#define BYTE_UNITS(letter, shift)                                           \
    {letter, UINT64_C(1) << (shift)}, {letter "B", UINT64_C(1) << (shift)}, \
    {                                                                       \
        letter "iB", UINT64_C(1) << (shift)                                 \
    }

static const struct unit no_units[] = {{"", 1}, {0}};
static const struct unit percent_units[] = {{"%", 1}, {"", 1}, {0}};
static const struct unit time_units[] = {{"ms", 1}, {"s", 1000}, {"min", 60000}, {0}};
static const struct unit byte_units[] = {{"", 1},
                                         {"B", 1},
                                         BYTE_UNITS("K", 10),
                                         BYTE_UNITS("M", 20),
                                         BYTE_UNITS("G", 30),
                                         BYTE_UNITS("T", 40),
                                         {0}};

const struct quantity file_mode = {"an octal mode, such as 0660", 8, 0, 0777, no_units};
const struct quantity thread_count = {"a whole number up to 4096", 10, 0, 4096, no_units};
const struct quantity byte_size = {"a whole size, such as 512MiB or 4GiB", 10, 1, UINT64_C(1) << 56,
                                   byte_units};
const struct quantity byte_size_or_zero = {"a whole size, such as 0 or 512MiB", 10, 0,
                                           UINT64_C(1) << 56, byte_units};
const struct quantity duration_ms = {"a whole time up to a day, such as 250ms, 10s or 2min", 10, 1,
                                     86400000, time_units};
const struct quantity short_duration_ms = {"a whole time up to a second, such as 10ms", 10, 1, 1000,
                                           time_units};
const struct quantity percentage = {"a whole percentage from 1% to 100%", 10, 1, 100,
                                    percent_units};
const struct quantity interval_or_zero = {"N, for every Nth request, or 0 for none", 10, 0,
                                          UINT32_MAX, no_units};
const struct quantity result_count = {"a whole number from 1 to 1000000", 10, 1, 1000000, no_units};
const struct quantity share_weight = {"a whole number from 1 to 10000", 10, 1, 10000, no_units};
const struct quantity account_id = {"a user's or a group's number", 10, 0, UINT32_MAX - 1,
                                    no_units};

bool quantity_parse(const struct quantity *quantity, const char *text, uint64_t *value)
{
    char *rest;

    errno = 0;

    uint64_t number = strtoull(text, &rest, quantity->base);
    if (!isdigit((unsigned char)*text) || errno)
        return false;
    rest += strspn(rest, " ");
    for (const struct unit *unit = quantity->units; unit->name; unit++)
        if (strcasecmp(rest, unit->name) == 0)
            return !__builtin_mul_overflow(number, unit->factor, value) &&
                   *value >= quantity->least && *value <= quantity->most;
    return false;
}
