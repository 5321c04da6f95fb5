/* hipBLASLt's "include: FILE" lines are not YAML: the file's text takes their place, so that its
 * anchors can be used. */
#include <stdlib.h>
#include <unistd.h>

#include "client-lib/gemmctl/bench/problem_reader.h"
#include "client-lib/gemmctl/bench/profile_line.h"

#define INCLUDE "include:"

/* A file's text is taken each time that it is named, since another may have defined its anchors
 * anew in between. A few files that name one another twice would multiply without end. */
#define MAX_INCLUDES 1000

struct splicing {
    struct problem_reader *reader;
    struct spliced *out;
    FILE *stream;
    size_t include_count;
};

/* A file whose text is being taken, and the one that included it. */
struct source {
    char *resolved; /* NULL for standard input */
    const struct source *includer;
};

static char *included_path(const char *line, const char *including)
{
    const char *name = line + strlen(INCLUDE), *slash = strrchr(including, '/');

    name += strspn(name, " \t");

    bool is_quoted = *name == '"' || *name == '\'';
    const char *end = is_quoted ? strchrnul(name + 1, *name) : strstr(name, " #");
    end = end ? end : name + strlen(name);
    name += is_quoted;
    while (end > name && strchr(" \t", end[-1]))
        end--;
    return format_text("%.*s%.*s", slash && *name != '/' ? (int)(slash + 1 - including) : 0,
                       including, (int)(end - name), name);
}

/* Most lists name these out of habit, and use nothing of theirs. They hold no problems. */
static bool is_upstreams_own(const char *path)
{
    WORDS(names, {0, "hipblaslt_common.yaml"}, {0, "matmul_common.yaml"}, {0, "known_bugs.yaml"});
    uint32_t unused;

    return word_parse(&names, basename(path), &unused);
}

static bool closes_circle(const struct source *source)
{
    for (const struct source *outer = source->includer; outer; outer = outer->includer)
        if (outer->resolved && strcmp(outer->resolved, source->resolved) == 0)
            return true;
    return false;
}

static void splice(struct splicing *splicing, struct file_line place, char *text,
                   const struct source *includer);

/* NOLINTNEXTLINE(misc-no-recursion) */
static void include(struct splicing *splicing, struct file_line place, const char *line,
                    const struct source *includer)
{
    char *path = included_path(line, place.file);
    struct contents contents;
    struct reason why;

    words_add(&splicing->out->paths, path);
    if (splicing->include_count++ >= MAX_INCLUDES) {
        reason_set(&why, "files are included more than %d times", MAX_INCLUDES);
        reader_report(splicing->reader, place, why.text);
    } else if (is_upstreams_own(path) && access(path, F_OK) != 0) {
        note_once("%s:%zu: there is no %s, so what it defines cannot be used", place.file,
                  place.line, path);
    } else if (read_text_file(path, &contents, &why) != GEMMD_OK) {
        reader_report(splicing->reader, place, why.text);
    } else {
        splice(splicing, (struct file_line){path, 1}, contents.text, includer);
        free(contents.text);
    }
}

static void add_line(struct splicing *splicing, struct file_line place, const char *line)
{
    struct spliced *out = splicing->out;
    char *profiled = profile_line_as_yaml(line);

    out->places = grow(out->places, out->line_count, sizeof *out->places);
    out->places[out->line_count++] = place;
    fprintf(splicing->stream, "%s\n", profiled ? profiled : line);
    free(profiled);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void splice(struct splicing *splicing, struct file_line place, char *text,
                   const struct source *includer)
{
    struct source source = {realpath(place.file, NULL), includer};
    bool is_circle = source.resolved && closes_circle(&source);

    for (char *line; !is_circle && (line = cut_line(&text)); place.line++) {
        bool marks_document = starts_with(line, "---") || starts_with(line, "...");

        if (starts_with(line, INCLUDE))
            include(splicing, place, line, &source);
        else if (!includer || !marks_document)
            add_line(splicing, place, line);
    }
    free(source.resolved);
}

void splice_includes(struct problem_reader *reader, struct file_line place, char *text,
                     struct spliced *spliced)
{
    *spliced = (struct spliced){0};

    struct splicing splicing = {reader, spliced, open_memstream(&spliced->text, &spliced->bytes)};
    if (!splicing.stream)
        fatal("out of memory");
    splice(&splicing, place, text, NULL);
    if (fclose(splicing.stream) != 0)
        fatal("out of memory");
}

void spliced_free(struct spliced *spliced)
{
    free(spliced->text);
    free(spliced->places);
    words_free(&spliced->paths);
}
