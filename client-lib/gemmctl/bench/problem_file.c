#include <ctype.h>
#include <stdlib.h>

#include "client-lib/gemmctl/bench/problem_reader.h"
#include "client-lib/gemmctl/bench/profile_line.h"

#define BLANKS " \t"
#define EN_DASH "\xe2\x80\x93"
#define EM_DASH "\xe2\x80\x94"

void reader_report(struct problem_reader *reader, struct file_line place, const char *mistake)
{
    char *message = format_text("%s:%zu: %s", place.file, place.line, mistake);

    if (text_set_add(&reader->reported, message))
        note("%s", message);
    reader->mistakes++;
    free(message);
}

static bool is_copy(const struct words *words)
{
    return words->count > 2 && strcmp(words->items[1], "-f") == 0 &&
           strcmp(words->items[2], "copy") == 0;
}

void reader_take(struct problem_reader *reader, struct file_line place, const struct words *words)
{
    const struct problem_visitor *visitor = reader->visitor;
    const struct bench_flags *flags;
    struct bench bench = {0};
    struct reason why;

    /* The daemon logs them, but there is nothing to choose for one. */
    if (is_copy(words))
        return;
    reader->found++;
    if (bench_flags_read(words, visitor->command_line, visitor->use, &flags, &why) != GEMMD_OK ||
        bench_from_flags(flags, &bench, &why) != GEMMD_OK ||
        visitor->visit(&bench, visitor->context, &why) != GEMMD_OK)
        reader_report(reader, place, why.text);
    bench_free(&bench);
}

static const char *next_word(const char *word)
{
    word += strcspn(word, BLANKS);
    return word + strspn(word, BLANKS);
}

/* Ours counts where it starts the line, and where the bench log and the profile log put it. */
static bool introduces_our_command(const char *line, const char *command)
{
    const char *word = command, *profile = strstr(line, ": profile: calls=");
    const char *bench = strstr(line, ": bench: ");

    while (word > line && !strchr(BLANKS, word[-1]))
        word--;
    return word == line + strspn(line, BLANKS "$") || (bench && bench < command) ||
           (profile && profile < command);
}

/* Nothing after a double quote is taken for a command: that is where a log shows the name that a
 * client chose for itself. */
static const char *find_program(const char *line, const char *name)
{
    const char *program = strstr(line, name);

    return program && program < strchrnul(line, '"') ? program : NULL;
}

/* A word processor turns hyphens into dashes. Such a command is reported, and not passed over. */
static bool is_meant_as_flag(const char *word)
{
    return *word == '-' || ((starts_with(word, EN_DASH) || starts_with(word, EM_DASH)) &&
                            isalpha((unsigned char)word[strlen(EN_DASH)]));
}

/* Where its last word before the flags starts. */
static const char *find_command(const char *line)
{
    const char *ours = find_program(line, "gemmctl"),
               *theirs = find_program(line, "hipblaslt-bench");

    if (ours && starts_with(next_word(ours), "bench") && introduces_our_command(line, ours))
        return next_word(ours);
    return theirs && is_meant_as_flag(next_word(theirs)) ? theirs : NULL;
}

/* Even its first flag may be on the next line. */
static bool may_start_command(const char *line)
{
    return line[strspn(line, BLANKS)] != '#' &&
           (find_program(line, "gemmctl") || find_program(line, "hipblaslt-bench"));
}

/* As in "matmul m=8". */
static bool is_problem_text(const char *line)
{
    size_t length = strcspn(line, BLANKS);
    const char *setting = next_word(line);
    uint32_t op;
    char word[16];

    copy_text(word, min_u64(length + 1, sizeof word), line);
    return word_parse(&op_words, word, &op) && setting[strcspn(setting, BLANKS "=")] == '=';
}

bool reader_take_line(struct problem_reader *reader, struct file_line place, const char *line)
{
    const char *command = find_command(line);
    struct words words = {0};
    struct reason why;

    line += strspn(line, BLANKS);
    if (*line == '#' || (!command && !is_problem_text(line)))
        return false;

    char *text = format_text("%.*s", (int)strcspn(line, "#"), line);
    if ((command ? words_split(&words, command, &why) : bench_words_of_text(text, &words, &why)))
        reader_report(reader, place, why.text);
    else
        reader_take(reader, place, &words);
    words_free(&words);
    free(text);
    return true;
}

/* A lone carriage return, as a progress bar leaves in a log, ends a line too. */
char *cut_line(char **rest)
{
    char *line = *rest, *end = line + strcspn(line, "\r\n");

    if (!*line)
        return NULL;
    *rest = end + (starts_with(end, "\r\n") ? 2 : *end != '\0');
    *end = '\0';
    return line;
}

static bool starts_with_flag(const char *line)
{
    line += strspn(line, BLANKS);
    return line[0] == '-' && isalpha((unsigned char)line[1 + (line[1] == '-')]);
}

/* Joins the next lines to a command, and counts them. It goes on after a backslash, and where a
 * mail or a web page has broken it before a flag. */
static size_t join_continued(char *line, char **rest)
{
    size_t joined = 0;

    for (char *end = line + strlen(line); **rest; joined++) {
        while (end > line && strchr(BLANKS, end[-1]))
            end--;

        bool has_backslash = end > line && end[-1] == '\\';
        if (!has_backslash && !starts_with_flag(*rest))
            break;
        end -= has_backslash;
        memset(end, ' ', (size_t)(*rest - end));
        line = cut_line(rest);
        end = line + strlen(line);
    }
    return joined;
}

/* hipBLASLt's profile log has a YAML entry to a line, among whatever else the program prints. */
static void read_lines(struct problem_reader *reader, const char *name, char *text)
{
    struct file_line place = {name, 1};
    struct csv_header header = {0};

    for (char *line; (line = cut_line(&text)); place.line++) {
        const char *start = line + strspn(line, BLANKS);
        size_t joined = may_start_command(line) ? join_continued(line, &text) : 0;
        char *profiled = profile_line_as_yaml(line);

        if (profiled || starts_with(start, "- {"))
            reader_take_yaml(reader, place, profiled ? profiled : line);
        else if (!reader_take_line(reader, place, line))
            reader_take_csv(reader, &header, place, line);
        free(profiled);
        place.line += joined;
    }
    reader_end_csv(reader, &header);
}

static bool has_yaml_heading(const char *line)
{
    static const char *const headings[] = {"Tests", "Definitions", "Bench", "include", "devices"};

    line += *line == '"' || *line == '\'';
    for (size_t i = 0; i < COUNT_OF(headings); i++) {
        const char *after = line + strlen(headings[i]);

        if (!starts_with(line, headings[i]))
            continue;
        after += strspn(after, "\"' ");
        if (*after != ':')
            return false;
        after += 1 + strspn(after + 1, BLANKS);
        return strchr("\r\n#[{&", *after) || starts_with(line, "include");
    }
    return false;
}

/* A log's lines often start with a bracket too, but then a word or a date follows. */
static bool opens_yaml_list(const char *line)
{
    return (*line == '-' && isspace((unsigned char)line[1])) || *line == '{' ||
           (*line == '[' && line[1 + strspn(line + 1, BLANKS "\r\n")] == '{');
}

/* Whether it is whole without the lines around it, or was meant to be. */
static bool is_logged_entry(const char *line)
{
    return starts_profile_entry(line) && strchr("\r\n", line[strcspn(line, "&*\r\n")]);
}

/* Whether it has one of hipBLASLt's headings, or is a list with nothing else at the margin. A
 * profile log is read line by line, so that a line cut short costs only itself. */
static bool is_yaml(const char *text)
{
    bool is_list = false, is_first = true, is_log = true;

    for (const char *line = text; *line;
         line += strcspn(line, "\r\n"), line += strspn(line, "\r\n")) {
        const char *start = line + strspn(line, BLANKS);

        if (has_yaml_heading(is_first ? start : line))
            return true;
        if (strchr("\r\n#%", *start) || starts_with(line, "---") || starts_with(line, "..."))
            continue;
        if (is_first)
            is_list = opens_yaml_list(start);
        else
            is_list &= opens_yaml_list(line) || strchr(BLANKS "]}", *line);
        is_log &= is_logged_entry(line);
        is_first = false;
    }
    return is_list && !is_log;
}

gemmd_status read_text_file(const char *path, struct contents *contents, struct reason *why)
{
    if (!read_whole(path, contents))
        return REFUSE(why, GEMMD_INVALID, "cannot read %s: %m", contents->name);
    if (is_utf16(contents)) {
        free(contents->text);
        return REFUSE(why, GEMMD_INVALID, "%s is in UTF-16, but must be in UTF-8", contents->name);
    }
    clean_text(contents);
    return GEMMD_OK;
}

bool problem_file_read(const char *path, const struct problem_visitor *visitor)
{
    struct problem_reader reader = {visitor};
    struct contents contents;
    struct reason why;

    if (read_text_file(path, &contents, &why) != GEMMD_OK) {
        note("%s", why.text);
        return false;
    }
    if (is_yaml(contents.text))
        reader_take_yaml(&reader, (struct file_line){contents.name, 1}, contents.text);
    else
        read_lines(&reader, contents.name, contents.text);
    if (!reader.found && !reader.mistakes)
        note("%s holds no problem: no bench command, no YAML list, no row of a hipBLASLt tuning "
             "file and no line like \"matmul m=8 n=8 k=8 type=f16\"",
             contents.name);
    text_set_free(&reader.reported);
    free(contents.text);
    return reader.found && !reader.mistakes;
}
