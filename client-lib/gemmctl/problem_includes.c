/* hipBLASLt's "include: FILE" lines are not YAML: the file's text takes their place, so that its
 * anchors can be used. */
#include <stdlib.h>
#include <unistd.h>

#include "client-lib/gemmctl/problem_reading.h"

#define INCLUDE "include:"

struct splicing {
    struct problem_reading *reading;
    struct spliced *out;
    FILE *stream;
    struct text_set included; /* each file is taken once, which also ends a circle */
};

static char *included_path(const char *line, const char *including)
{
    const char *name = line + strlen(INCLUDE), *slash = strrchr(including, '/');

    name += strspn(name, " \t\"'");
    return format_text("%.*s%.*s", slash && *name != '/' ? (int)(slash + 1 - including) : 0,
                       including, (int)strcspn(name, " \t\"'"), name);
}

/* Most lists name these out of habit, and use nothing of theirs. They hold no problems. */
static bool is_upstreams_own(const char *path)
{
    WORDS(names, {0, "hipblaslt_common.yaml"}, {0, "matmul_common.yaml"}, {0, "known_bugs.yaml"});
    uint32_t unused;

    return word_parse(&names, basename(path), &unused);
}

static bool is_first_visit(struct splicing *splicing, const char *path)
{
    char resolved[PATH_MAX];

    return !realpath(path, resolved) || text_set_add(&splicing->included, resolved);
}

static void splice(struct splicing *splicing, struct file_line place, char *text, bool is_included);

/* NOLINTNEXTLINE(misc-no-recursion) */
static void include(struct splicing *splicing, struct file_line place, const char *line)
{
    char *path = included_path(line, place.file);
    struct contents contents;
    struct reason why;

    words_add(&splicing->out->paths, path);
    if (is_upstreams_own(path) && access(path, F_OK) != 0) {
        note("%s:%zu: there is no %s, so what it defines cannot be used", place.file, place.line,
             path);
    } else if (read_text_file(path, &contents, &why) != GEMMD_OK) {
        reading_report(splicing->reading, place, why.text);
    } else {
        if (is_first_visit(splicing, path))
            splice(splicing, (struct file_line){path, 1}, contents.text, true);
        free(contents.text);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void splice(struct splicing *splicing, struct file_line place, char *text, bool is_included)
{
    struct spliced *out = splicing->out;

    for (char *line; (line = cut_line(&text)); place.line++) {
        bool marks_document = strncmp(line, "---", 3) == 0 || strncmp(line, "...", 3) == 0;

        if (strncmp(line, INCLUDE, strlen(INCLUDE)) == 0) {
            include(splicing, place, line);
        } else if (!is_included || !marks_document) {
            out->places = grow(out->places, out->line_count, sizeof *out->places);
            out->places[out->line_count++] = place;
            fprintf(splicing->stream, "%s\n", line);
        }
    }
}

void splice_includes(struct problem_reading *reading, struct file_line place, char *text,
                     struct spliced *spliced)
{
    *spliced = (struct spliced){0};

    struct splicing splicing = {reading, spliced, open_memstream(&spliced->text, &spliced->bytes)};
    if (!splicing.stream)
        fatal("out of memory");
    is_first_visit(&splicing, place.file);
    splice(&splicing, place, text, false);
    if (fclose(splicing.stream) != 0)
        fatal("out of memory");
    text_set_free(&splicing.included);
}

void spliced_free(struct spliced *spliced)
{
    free(spliced->text);
    free(spliced->places);
    words_free(&spliced->paths);
}
