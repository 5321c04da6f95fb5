/* The lines of hipBLASLt's profile log and of PyTorch's TunableOp look like YAML, but several
 * releases of each write ones that a YAML parser refuses or misreads. */
#include "client-lib/gemmctl/bench/profile_line.h"

#include <stdlib.h>

#include "client-lib/gemmctl/base/cli.h"
#include "client-lib/gemmctl/base/text.h"

#define BLANKS " \t"

static char *trimmed(char *text)
{
    size_t length = strlen(text);

    while (length && strchr(BLANKS, text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, BLANKS);
}

/* Ends the pair that *rest starts with. The comma in a complex number's "(1, 0)" is part of it. */
static char *cut_pair(char **rest)
{
    char *pair = *rest, *end = pair + strcspn(pair, ",(");

    if (*end == '(')
        end = strchrnul(strchrnul(end, ')'), ',');
    *rest = *end ? end + 1 : NULL;
    *end = '\0';
    return pair;
}

/* hipBLASLt once wrote these four with no values: the name if it was on, and else nothing. They
 * fell into two pairs, such as "scaleC: scaleD, : ". */
static bool is_valueless(const char *word)
{
    WORDS(names, {0, ""}, {0, "scaleC"}, {0, "scaleD"}, {0, "swizzleA"}, {0, "swizzleB"});

    return word_parse(&names, word, &(uint32_t){0});
}

static void write_switch(FILE *out, const char *name)
{
    if (*name)
        fprintf(out, "%s: true, ", name);
}

static void write_pair(FILE *out, const char *key, const char *value, bool is_rowwise)
{
    int real_length = (int)strcspn(value, ",");
    const char *imaginary = value + real_length + 1;

    if (is_valueless(key) && is_valueless(value)) {
        write_switch(out, key);
        write_switch(out, value);
    } else if (strcmp(key, "grouped_gemm") == 0 && strchr(value, ':')) {
        fprintf(out, "%s: " MEMBERS_FOLLOW ", %s, ", key, value);
    } else if (*value == '(' && value[real_length]) {
        fprintf(out, "%s: %.*s, %si: %.*s, ", key, real_length - 1, value + 1, key,
                (int)strcspn(imaginary, ")"), imaginary);
    } else {
        fprintf(out, "%s: %s, ", key, value);
    }
    if (is_rowwise && strcmp(key, "scaleB") == 0)
        fputs("scaleA: vector, scaleB: vector, ", out);
}

static void write_pairs(FILE *out, char *pairs, bool is_rowwise)
{
    while (pairs) {
        char *value = cut_pair(&pairs), *key = strsep(&value, ":");

        if (value)
            write_pair(out, trimmed(key), trimmed(value), is_rowwise);
        else if (*trimmed(key))
            fprintf(out, "%s, ", key);
    }
}

bool starts_profile_entry(const char *text)
{
    if (*text++ != '-')
        return false;
    text += strspn(text, BLANKS);
    return *text == '{' && starts_with(text + 1 + strspn(text + 1, BLANKS), "function:");
}

/* Nothing in a comment counts, nor after a double quote, where a log has a client's name. */
static const char *find_entry(const char *line)
{
    for (const char *at = line; *at && !strchr("\"#", *at); at++)
        if (starts_profile_entry(at))
            return at;
    return NULL;
}

char *profile_line_as_yaml(const char *line)
{
    const char *entry = find_entry(line);

    if (!entry)
        return NULL;

    /* Anything nested, quoted or unfinished is left for the parser to judge. */
    const char *start = strchr(entry, '{') + 1, *end = start + strcspn(start, "{}[\"'#");
    if (*end != '}')
        return format_text("%*s%s", (int)strspn(line, " "), "", entry);

    /* Only the key before it in TunableOp's results says that the scales are vectors. */
    bool is_rowwise = memmem(line, (size_t)(entry - line), "_rw_1", strlen("_rw_1"));
    char *pairs = format_text("%.*s", (int)(end - start), start), *yaml = NULL;
    size_t bytes;
    FILE *out = open_memstream(&yaml, &bytes);

    if (!out)
        fatal("out of memory");
    fprintf(out, "%*s- {", (int)strspn(line, " "), "");
    write_pairs(out, pairs, is_rowwise);
    fputs(end, out);
    if (fclose(out) != 0)
        fatal("out of memory");
    free(pairs);
    return yaml;
}
