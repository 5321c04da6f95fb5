#include "client-lib/gemmctl/base/whole_file.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client-lib/gemmctl/base/cli.h"
#include "client-lib/gemmctl/base/text.h"
#include "proto/base/util.h"

#define NO_BREAK_SPACE "\xc2\xa0"
#define UTF8_MARK "\xef\xbb\xbf"

static bool read_stream(FILE *file, struct contents *contents)
{
    FILE *memory = open_memstream(&contents->text, &contents->bytes);
    char block[1 << 16];
    bool ok = memory != NULL;

    while (ok && !feof(file)) {
        size_t bytes = fread(block, 1, sizeof block, file);

        ok = !ferror(file) && fwrite(block, 1, bytes, memory) == bytes;
    }

    int error = errno;
    if (memory && fclose(memory) != 0)
        fatal("out of memory");
    if (!ok) {
        free(contents->text);
        contents->text = NULL;
    }
    errno = error;
    return ok;
}

bool read_whole(const char *path, struct contents *contents)
{
    bool is_input = strcmp(path, "-") == 0;
    FILE *file = is_input ? stdin : fopen(path, "rbe");

    *contents = (struct contents){is_input ? "standard input" : path};

    bool ok = file && read_stream(file, contents);
    int error = errno;
    if (file && !is_input)
        fclose(file);
    errno = error;
    return ok;
}

bool is_utf16(const struct contents *contents)
{
    return starts_with(contents->text, "\xff\xfe") || starts_with(contents->text, "\xfe\xff");
}

/* The length of a byte-order mark or a terminal's colour code; else 0. */
static size_t invisible_bytes(const char *at)
{
    if (starts_with(at, UTF8_MARK))
        return strlen(UTF8_MARK);
    if (!starts_with(at, "\033["))
        return 0;

    size_t length = 2 + strspn(at + 2, "0123456789;");
    return at[length] == 'm' ? length + 1 : 0;
}

/* A crash leaves null bytes in a log, and a web page no-break spaces in a command. */
void clean_text(struct contents *contents)
{
    const char *from = contents->text, *end = from + contents->bytes;
    char *to = contents->text;

    while (from < end) {
        if (starts_with(from, "```") && (to == contents->text || to[-1] == '\n')) {
            from += strcspn(from, "\r\n");
        } else if (invisible_bytes(from)) {
            from += invisible_bytes(from);
        } else if (!*from || starts_with(from, NO_BREAK_SPACE)) {
            from += *from ? strlen(NO_BREAK_SPACE) : 1;
            *to++ = ' ';
        } else {
            *to++ = *from++;
        }
    }
    *to = '\0';
    contents->bytes = (size_t)(to - contents->text);
}

bool is_standard_output(const char *path)
{
    struct stat named, output;

    return strcmp(path, "-") == 0 ||
           (stat(path, &named) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
            named.st_dev == output.st_dev && named.st_ino == output.st_ino);
}

void draft_abandon(struct draft *draft, const char *cause)
{
    if (*draft->temporary)
        unlink(draft->temporary);
    fatal("cannot write %s: %s", draft->file == stdout ? "to standard output" : draft->path, cause);
}

static mode_t mode_for(const char *path)
{
    mode_t mask = umask(0);
    struct stat existing;

    umask(mask);
    return stat(path, &existing) == 0 ? existing.st_mode & 0777 : 0666 & ~mask;
}

static FILE *open_temporary(struct draft *draft)
{
    if (!realpath(draft->path, draft->target))
        COPY_TEXT(draft->target, draft->path);
    snprintf(draft->temporary, sizeof draft->temporary, "%s.XXXXXX", draft->target);

    int fd = mkstemp(draft->temporary);
    if (fd < 0)
        *draft->temporary = '\0';
    return fd >= 0 && fchmod(fd, mode_for(draft->target)) == 0 ? fdopen(fd, "wb") : NULL;
}

void draft_open(struct draft *draft, const char *path)
{
    struct stat existing;

    *draft = (struct draft){.path = path};
    /* A pipe or a device cannot be replaced, only written to. To replace the file behind
     * /dev/stdout would lose what a shell's ">>" was to keep. */
    if (is_standard_output(path))
        draft->file = stdout;
    else if (stat(path, &existing) == 0 && !S_ISREG(existing.st_mode))
        draft->file = fopen(path, "wbe");
    else
        draft->file = open_temporary(draft);
    if (!draft->file)
        draft_abandon(draft, strerror(errno));
}

void draft_publish(struct draft *draft)
{
    bool replaces = *draft->temporary;

    if (fflush(draft->file) != 0 || (replaces && fsync(fileno(draft->file)) != 0) ||
        (draft->file != stdout && fclose(draft->file) != 0) ||
        (replaces && rename(draft->temporary, draft->target) != 0))
        draft_abandon(draft, strerror(errno));
}
