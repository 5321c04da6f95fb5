#include "client-lib/gemmctl/base/cli.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>

#include "client-lib/gemmctl/base/text.h"
#include "proto/base/util.h"

gemmd_connect_options connect_options = {.struct_size = sizeof connect_options};

/* A stream remembers that a write failed, but not why. */
static int output_error;

static void try_flushing(void)
{
    if (fflush(stdout) != 0)
        output_error = errno;
}

__attribute__((format(printf, 1, 0))) static void complain(const char *format, va_list args)
{
    char text[2 * PATH_MAX];

    vsnprintf(text, sizeof text, format, args);
    make_printable(text);
    try_flushing();
    fprintf(stderr, "gemmctl: %s\n", text);
}

void note(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    complain(format, args);
    va_end(args);
}

void note_once(const char *format, ...)
{
    static struct text_set written;
    char text[REASON_BYTES];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    if (text_set_add(&written, text))
        note("%s", text);
}

void usage_error(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    complain(format, args);
    va_end(args);
    exit(EXIT_USAGE);
}

void fatal(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    complain(format, args);
    va_end(args);
    exit(EXIT_FAILURE);
}

void print_sentence(const char *format, ...)
{
    char text[2 * PATH_MAX];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    print_wrapped(text, 0, output_width());
}

void flush_output(void)
{
    try_flushing();
    if (ferror(stdout))
        fatal("cannot write to standard output%s%s", output_error ? ": " : "",
              output_error ? strerror(output_error) : "");
}

void must(gemmd_status status)
{
    if (status != GEMMD_OK)
        fatal("%s", gemmd_last_error());
}

void *allocate(uint64_t count, size_t size)
{
    void *memory = calloc(max_u64(count, 1), size);

    if (!memory)
        fatal("out of memory");
    return memory;
}

char *format_text(const char *format, ...)
{
    va_list args;
    char *text;

    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    if (length < 0)
        fatal("out of memory");
    return text;
}

/* The room doubles whenever the count reaches a power of two. */
void *grow(void *array, size_t count, size_t size)
{
    if (count & (count - 1))
        return array;

    void *grown = reallocarray(array, max_u64(2 * count, 1), size);
    if (!grown)
        fatal("out of memory");
    return grown;
}

const char *device_option(void)
{
    static char numbered[32];

    if (!connect_options.device || !isdigit((unsigned char)*connect_options.device))
        return connect_options.device;
    snprintf(numbered, sizeof numbered, "gpu:%s", connect_options.device);
    return numbered;
}

gemmd_conn connect_to_device(void)
{
    gemmd_connect_options options = connect_options;
    gemmd_conn conn;

    options.device = device_option();
    must(gemmd_connect(&options, &conn));
    return conn;
}
