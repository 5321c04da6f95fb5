/* gemmctl's readers exit at a mistake. Here they return, and leak what the exit would have freed.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/fuzz/fuzz.h"

static jmp_buf way_out;

__attribute__((format(printf, 1, 2), noreturn)) void __wrap_fatal(const char *format, ...);

/* The message is made, since its arguments may be at fault too. */
void __wrap_fatal(const char *format, ...)
{
    char text[1024];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    longjmp(way_out, 1);
}

void read_as_file(const uint8_t *data, size_t size, void (*read)(const char *path, FILE *file))
{
    FILE *file = fdopen(memfd_create("input", MFD_CLOEXEC), "rb");
    char path[32];

    REQUIRE(file && pwrite(fileno(file), data, size, 0) == (ssize_t)size);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    if (setjmp(way_out) == 0)
        read(path, file);
    fclose(file);
}
