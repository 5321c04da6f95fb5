#include "client-lib/gemmctl/cli.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#include "proto/util.h"

#define MAX_FLAGS 128
#define FIRST_LONG_CODE 256

gemmd_connect_options connect_options = {.struct_size = sizeof connect_options};

static bool wants_help;

static const struct flag common_flags[] = {
    {"socket", 0, FLAG_TEXT, &connect_options.socket, "the daemon's socket; else $GEMMD_SOCKET"},
    {"help", 'h', FLAG_SWITCH, &wants_help, "show this text"},
};

__attribute__((format(printf, 1, 0))) static void complain(const char *format, va_list args)
{
    fputs("gemmctl: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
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

gemmd_conn connect_to_device(void)
{
    gemmd_connect_options options = connect_options;
    char numbered[32];
    gemmd_conn conn;

    if (options.device && isdigit((unsigned char)*options.device)) {
        snprintf(numbered, sizeof numbered, "gpu:%s", options.device);
        options.device = numbered;
    }
    must(gemmd_connect(&options, &conn));
    return conn;
}

static void set_word(const struct flag *flag, const struct vocabulary *words, const char *given,
                     const char *word)
{
    if (!word_parse(words, word, flag->value))
        usage_error("--%s is \"%s\" but must be %s", flag->name, given, word_choices(words).text);
}

static void set_type(const struct flag *flag, const char *text)
{
    /* The first type, byte, is not a number. */
    const struct vocabulary numeric = {type_words.words + 1, type_words.count - 1};
    size_t length = strlen(text);
    char bare[32];

    COPY_TEXT(bare, text);
    if (length > 2 && length < sizeof bare && strcmp(text + length - 2, "_r") == 0)
        bare[length - 2] = '\0';
    set_word(flag, &numeric, text, bare);
}

static uint64_t parse_count(const struct flag *flag, const char *text)
{
    char *end;

    errno = 0;

    uint64_t count = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno)
        usage_error("--%s is \"%s\" but must be a whole number, 0 or more", flag->name, text);
    return count;
}

static void append_count(const struct flag *flag, const char *text)
{
    struct counts *counts = flag->value;

    if (counts->count == COUNT_OF(counts->values))
        usage_error("--%s may be given at most %zu times", flag->name, counts->count);
    counts->values[counts->count++] = parse_count(flag, text);
}

static void set_flag(const struct flag *flag, const char *text)
{
    char *end = NULL;
    switch (flag->kind) {
    case FLAG_SWITCH:
        *(bool *)flag->value = true;
        break;
    case FLAG_TEXT:
        *(const char **)flag->value = text;
        break;
    case FLAG_COUNT:
        *(uint64_t *)flag->value = parse_count(flag, text);
        break;
    case FLAG_COUNTS:
        append_count(flag, text);
        break;
    case FLAG_NUMBER:
        *(double *)flag->value = strtod(text, &end);
        if (end == text || *end || isnan(*(double *)flag->value))
            usage_error("--%s is \"%s\" but must be a number", flag->name, text);
        break;
    case FLAG_WORD:
        set_word(flag, flag->words, text, text);
        break;
    case FLAG_TYPE:
        set_type(flag, text);
        break;
    case FLAG_REFUSED:
        usage_error("--%s is one of hipblaslt-bench's flags that gemmd does not take", flag->name);
    }
}

static void print_help(const struct command *command, const struct flag *flags, size_t count)
{
    static const char *const placeholders[] = {
        [FLAG_SWITCH] = "",   [FLAG_TEXT] = " TEXT", [FLAG_COUNT] = " N",  [FLAG_COUNTS] = " N",
        [FLAG_NUMBER] = " X", [FLAG_WORD] = " WORD", [FLAG_TYPE] = " TYPE"};
    char left[64];

    printf("Usage: gemmctl %s %s\n%s.\n\n", command->name, command->arguments, command->summary);
    for (const struct flag *flag = flags; flag < flags + count; flag++) {
        if (flag->kind == FLAG_REFUSED)
            continue;
        snprintf(left, sizeof left, "%c%c%c --%s%s", flag->letter ? '-' : ' ',
                 flag->letter ? flag->letter : ' ', flag->letter ? ',' : ' ', flag->name,
                 placeholders[flag->kind]);
        printf("  %-32s %s%s%s\n", left, flag->help, flag->words ? ": " : "",
               flag->words ? word_choices(flag->words).text : "");
    }
}

static void describe_to_getopt(const struct flag *flags, size_t count, struct option *options,
                               char *letters)
{
    *letters++ = ':';
    for (size_t i = 0; i < count; i++) {
        int takes = flags[i].kind == FLAG_SWITCH ? no_argument : required_argument;

        options[i] = (struct option){
            flags[i].name, flags[i].kind == FLAG_REFUSED ? optional_argument : takes, NULL,
            flags[i].letter ? flags[i].letter : FIRST_LONG_CODE + (int)i};
        if (flags[i].letter)
            *letters++ = flags[i].letter;
        if (flags[i].letter && takes == required_argument)
            *letters++ = ':';
    }
}

char **parse_flags(const struct command *command, int argc, char **argv, const struct flag *flags,
                   size_t flag_count, int wanted)
{
    struct flag all[MAX_FLAGS];
    struct option options[MAX_FLAGS + 1] = {{0}};
    char letters[2 * MAX_FLAGS + 2] = "";
    size_t count = flag_count + COUNT_OF(common_flags);

    memcpy(all, flags, flag_count * sizeof *flags);
    memcpy(all + flag_count, common_flags, sizeof common_flags);
    describe_to_getopt(all, count, options, letters);
    for (int code; (code = getopt_long(argc, argv, letters, options, NULL)) != -1;) {
        if (code == '?' || code == ':')
            usage_error("%s %s; try 'gemmctl %s --help'", argv[optind - 1],
                        code == ':' ? "needs a value" : "is not an option", command->name);
        for (size_t i = 0; i < count; i++)
            if (options[i].val == code)
                set_flag(&all[i], optarg);
    }
    if (wants_help) {
        print_help(command, all, count);
        exit(EXIT_SUCCESS);
    }
    if (argc - optind != wanted)
        usage_error("%s takes %d file%s but was given %d: gemmctl %s %s", command->name, wanted,
                    wanted == 1 ? "" : "s", argc - optind, command->name, command->arguments);
    return argv + optind;
}
