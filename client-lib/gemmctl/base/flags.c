#include "client-lib/gemmctl/base/flags.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "client-lib/gemmctl/base/cli.h"
#include "client-lib/gemmctl/base/text.h"

#define MAX_FLAGS 192
#define MAX_GROUPS 8
#define FIRST_LONG_CODE 256

static bool wants_help;

static const struct flag common_table[] = {
    {"socket", 0, FLAG_TEXT, &connect_options.socket, "the daemon's socket; else $GEMMD_SOCKET"},
    {"help", 'h', FLAG_SWITCH, &wants_help, "show this text"},
};
const struct flag_group common_flags = {common_table, COUNT_OF(common_table)};

/* clang-format off */
static const struct word truths[] = {
    {true, "true"}, {true, "1"}, {true, "yes"}, {true, "on"},
    {false, "false"}, {false, "0"}, {false, "no"}, {false, "off"}};
const struct vocabulary truth_words = {truths, COUNT_OF(truths)};

WORDS(type_synonyms,
      /* hipBLASLt's, and its tuning utility's. */
      {GEMMD_F32, "s"}, {GEMMD_F64, "d"}, {GEMMD_F16, "h"}, {GEMMD_F16, "half"}, {GEMMD_BF16, "b"},
      {GEMMD_I32, "i"}, {GEMMD_C32, "c"}, {GEMMD_C64, "z"}, {GEMMD_TF32, "x"},
      {GEMMD_E4M3, "f8_ocp"}, {GEMMD_E5M2, "bf8_ocp"}, {GEMMD_E5M2, "b8"},
      {GEMMD_E4M3_FNUZ, "f8n"}, {GEMMD_E5M2_FNUZ, "b8n"},
      /* NumPy's. */
      {GEMMD_F16, "float16"}, {GEMMD_BF16, "bfloat16"}, {GEMMD_F32, "float32"},
      {GEMMD_F64, "float64"}, {GEMMD_I4, "int4"}, {GEMMD_I8, "int8"},
      {GEMMD_C32, "complex64"}, {GEMMD_C64, "complex128"},
      /* How hipBLASLt says that a type is left to the default. */
      {0, "default"}, {0, "invalid"}, {0, "hipblaslt_datatype_invalid"});
/* clang-format on */

static gemmd_status must_be(const struct flag *flag, const char *text, const char *rule,
                            struct reason *why)
{
    return REFUSE(why, GEMMD_INVALID, "--%s is \"%.60s\" but must be %s", flag->name, text, rule);
}

static gemmd_status set_type(const struct flag *flag, const char *text, struct reason *why)
{
    /* The first type, byte, is not a number. */
    const struct vocabulary numeric = {type_words.words + 1, type_words.count - 1};
    size_t length = strlen(text);
    char bare[32];

    COPY_TEXT(bare, text);
    if (length > 2 && length < sizeof bare && strcmp(text + length - 2, "_r") == 0)
        bare[length - 2] = '\0';
    if (word_parse(&numeric, bare, flag->value) || word_parse(&type_synonyms, bare, flag->value))
        return GEMMD_OK;
    return must_be(flag, text, word_choices(&numeric).text, why);
}

static gemmd_status parse_count(const struct flag *flag, const char *text, uint64_t *count,
                                struct reason *why)
{
    char *end;

    errno = 0;
    *count = strtoull(text, &end, 10);
    /* Spreadsheets and data frames write 8 as 8.0. */
    end += strcmp(end, ".0") == 0 ? 2 : 0;
    if (!isdigit((unsigned char)*text) || *end || errno)
        return must_be(flag, text, "a whole number, 0 or more", why);
    return GEMMD_OK;
}

static gemmd_status set_number(const struct flag *flag, const char *text, struct reason *why)
{
    double *number = flag->value;
    char *end;

    *number = strtod(text, &end);
    return end == text || *end || isnan(*number) ? must_be(flag, text, "a number", why) : GEMMD_OK;
}

static gemmd_status too_often(const struct flag *flag, size_t max_count, struct reason *why)
{
    return REFUSE(why, GEMMD_INVALID, "--%s may be given at most %zu times", flag->name, max_count);
}

static gemmd_status append_count(const struct flag *flag, const char *text, struct reason *why)
{
    struct counts *counts = flag->value;

    if (counts->count == COUNT_OF(counts->values))
        return too_often(flag, counts->count, why);
    return parse_count(flag, text, &counts->values[counts->count++], why);
}

static gemmd_status append_text(const struct flag *flag, const char *text, struct reason *why)
{
    struct texts *texts = flag->value;

    if (texts->count == COUNT_OF(texts->values))
        return too_often(flag, texts->count, why);
    texts->values[texts->count++] = text;
    return GEMMD_OK;
}

static bool find_word(const struct flag *flag, const char *text, uint32_t *number)
{
    return (flag->words && word_parse(flag->words, text, number)) ||
           (flag->synonyms && word_parse(flag->synonyms, text, number));
}

static bool is_off(const char *text)
{
    uint32_t is_on;

    return word_parse(&truth_words, text, &is_on) && !is_on;
}

static gemmd_status set_toggle(const struct flag *flag, const char *text, struct reason *why)
{
    if (!word_parse(&truth_words, text, &(uint32_t){0}))
        return must_be(flag, text, "1 or 0", why);
    *(bool *)flag->value = !is_off(text);
    return GEMMD_OK;
}

static gemmd_status take_unused_flag(const struct flag *flag, const char *text, struct reason *why)
{
    const char *fixed = flag->value ? flag->value : "0";

    if (is_off(text))
        return GEMMD_OK;
    if (flag->kind == FLAG_REFUSED)
        return REFUSE(why, GEMMD_INVALID, "hipblaslt-bench's --%s is not taken: %s", flag->name,
                      flag->help);
    if (flag->kind != FLAG_FIXED)
        note_once("--%s changes nothing here: %s", flag->name, flag->help);
    else if (strcmp(text, fixed) != 0)
        return REFUSE(why, GEMMD_INVALID, "--%s is \"%.60s\" but must be %s: %s", flag->name, text,
                      fixed, flag->help);
    return GEMMD_OK;
}

static gemmd_status set_flag(const struct flag *flag, const char *text, struct reason *why)
{
    switch (flag->kind) {
    case FLAG_TOGGLE:
        return set_toggle(flag, text, why);
    case FLAG_SWITCH:
        *(bool *)flag->value = true;
        return GEMMD_OK;
    case FLAG_TEXT:
        *(const char **)flag->value = text;
        return GEMMD_OK;
    case FLAG_TEXTS:
        return append_text(flag, text, why);
    case FLAG_COUNT:
        return parse_count(flag, text, flag->value, why);
    case FLAG_COUNTS:
        return append_count(flag, text, why);
    case FLAG_NUMBER:
        return set_number(flag, text, why);
    case FLAG_WORD:
        return find_word(flag, text, flag->value)
                   ? GEMMD_OK
                   : must_be(flag, text, word_choices(flag->words).text, why);
    case FLAG_TYPE:
        return set_type(flag, text, why);
    default:
        return take_unused_flag(flag, text, why);
    }
}

static bool is_toggle(const struct flag *flag)
{
    return flag->kind == FLAG_TOGGLE || flag->kind == FLAG_IDLE_TOGGLE ||
           flag->kind == FLAG_REFUSED;
}

bool flag_is_switch(const struct flag *flag)
{
    return flag->kind == FLAG_SWITCH || is_toggle(flag);
}

/* All the groups' flags, as getopt wants them. */
struct menu {
    struct option options[MAX_FLAGS + 1];
    const struct flag *flags[MAX_FLAGS];
    struct flag_group *groups[MAX_FLAGS];
    char letters[2 * MAX_FLAGS + 2];
    size_t count;
};

static int argument_of(const struct flag *flag)
{
    if (flag->kind == FLAG_SWITCH)
        return no_argument;
    return flag->implied || is_toggle(flag) ? optional_argument : required_argument;
}

static void add_to_menu(struct menu *menu, struct flag_group *group, const struct flag *flag)
{
    char *letters = menu->letters + strlen(menu->letters);
    size_t index = menu->count++;

    menu->flags[index] = flag;
    menu->groups[index] = group;
    menu->options[index] =
        (struct option){flag->name, argument_of(flag), NULL,
                        flag->letter ? flag->letter : FIRST_LONG_CODE + (int)index};
    letters[0] = flag->letter;
    letters[1] = flag->letter && argument_of(flag) == required_argument ? ':' : '\0';
}

static bool is_optional_value(const struct flag *flag, const char *word)
{
    uint32_t unused;

    if (is_toggle(flag))
        return word_parse(&truth_words, word, &unused);
    return flag->implied &&
           (isdigit((unsigned char)*word) || *word == '.' || find_word(flag, word, &unused));
}

/* getopt finds a value that may be left out only after an "=". */
static const char *take_value(const struct flag *flag, int argc, char **argv)
{
    if (optarg)
        return optarg;
    if (optind < argc && is_optional_value(flag, argv[optind]))
        return argv[optind++];
    return flag->implied ? flag->implied : "1";
}

static gemmd_status not_understood(int code, char **argv, struct reason *why)
{
    const char *word = argv[optind - 1];

    if (code == ':')
        return REFUSE(why, GEMMD_INVALID, "%.60s needs a value", word);
    if (optopt >= FIRST_LONG_CODE)
        return REFUSE(why, GEMMD_INVALID, "%.*s takes no value", (int)strcspn(word, "="), word);
    if (optopt)
        return REFUSE(why, GEMMD_INVALID, "-%c is not an option", optopt);
    return REFUSE(why, GEMMD_INVALID, "%.60s is not an option", word);
}

gemmd_status flags_read(int argc, char **argv, struct flag_group *groups, size_t group_count,
                        int *rest, struct reason *why)
{
    struct menu menu = {.letters = ":"};

    for (struct flag_group *group = groups; group < groups + group_count; group++)
        for (size_t i = 0; i < group->count; i++)
            add_to_menu(&menu, group, &group->flags[i]);
    optind = 0; /* starts getopt afresh */
    for (int code; (code = getopt_long(argc, argv, menu.letters, menu.options, NULL)) != -1;) {
        size_t i = 0;

        while (i < menu.count && menu.options[i].val != code)
            i++;
        if (i == menu.count)
            return not_understood(code, argv, why);

        const char *value = take_value(menu.flags[i], argc, argv);
        menu.groups[i]->given = menu.flags[i]->name;
        if (!menu.groups[i]->is_ignored)
            TRY(set_flag(menu.flags[i], value, why));
    }
    *rest = optind;
    return GEMMD_OK;
}

const struct flag *flag_named(const struct flag_group *group, const char *name)
{
    for (size_t i = 0; i < group->count; i++)
        if (strcmp(group->flags[i].name, name) == 0)
            return &group->flags[i];
    return NULL;
}

static void print_flag(const struct flag *flag)
{
    static const char *const placeholders[] = {
        [FLAG_SWITCH] = "",    [FLAG_TEXT] = " TEXT", [FLAG_TEXTS] = " TEXT",
        [FLAG_COUNT] = " N",   [FLAG_COUNTS] = " N",  [FLAG_NUMBER] = " X",
        [FLAG_WORD] = " WORD", [FLAG_TYPE] = " TYPE", [FLAG_TOGGLE] = ""};
    char left[64];

    if (flag->kind >= COUNT_OF(placeholders))
        return;
    snprintf(left, sizeof left, "%c%c%c --%s%s", flag->letter ? '-' : ' ',
             flag->letter ? flag->letter : ' ', flag->letter ? ',' : ' ', flag->name,
             flag->implied && !flag->words ? " [N]" : placeholders[flag->kind]);

    char *help = format_text("%s%s%s", flag->help, flag->words ? ": " : "",
                             flag->words ? word_choices(flag->words).text : "");
    /* Shell completion and the manual read this through a pipe, and need a flag on one line. */
    printf("  %-32s ", left);
    print_wrapped(help, max_u64(strlen(left), 32) + 3,
                  isatty(STDOUT_FILENO) ? output_width() : SIZE_MAX);
    free(help);
}

static void print_help(const struct command *command, const struct flag_group *groups, size_t count)
{
    printf("Usage: gemmctl %s %s\n%s.\n\n", command->name, command->arguments, command->summary);
    for (const struct flag_group *group = groups; group < groups + count; group++)
        for (size_t i = 0; i < group->count && !group->is_ignored; i++)
            print_flag(&group->flags[i]);
}

char **parse_flag_groups(const struct command *command, int argc, char **argv,
                         struct flag_group *groups, size_t group_count, int wanted)
{
    struct flag_group all[MAX_GROUPS];
    struct reason why;
    int rest;

    memcpy(all, groups, group_count * sizeof *groups);
    all[group_count] = common_flags;
    if (flags_read(argc, argv, all, group_count + 1, &rest, &why) != GEMMD_OK)
        usage_error("%s; try 'gemmctl %s --help'", why.text, command->name);
    memcpy(groups, all, group_count * sizeof *groups);
    if (wants_help) {
        print_help(command, all, group_count + 1);
        flush_output();
        exit(EXIT_SUCCESS);
    }
    if (wanted == 0 && rest < argc)
        usage_error("%s takes only options, but was given \"%s\"", command->name, argv[rest]);
    if (wanted != ANY_FILES && argc - rest != wanted)
        usage_error("%s takes %d file%s but was given %d: gemmctl %s %s", command->name, wanted,
                    wanted == 1 ? "" : "s", argc - rest, command->name, command->arguments);
    return argv + rest;
}

char **parse_flags(const struct command *command, int argc, char **argv, const struct flag *flags,
                   size_t flag_count, int wanted)
{
    return parse_flag_groups(command, argc, argv, &(struct flag_group){flags, flag_count}, 1,
                             wanted);
}
