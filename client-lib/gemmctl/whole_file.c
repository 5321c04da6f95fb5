#include "client-lib/gemmctl/whole_file.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client-lib/gemmctl/cli.h"
#include "proto/util.h"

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
