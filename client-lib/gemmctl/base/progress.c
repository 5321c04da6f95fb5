#include "client-lib/gemmctl/base/progress.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define BAR_WIDTH 20
#define DEFAULT_COLUMNS 80
#define ERASE_LINE "\r\033[K"

void progress_show(size_t done, size_t total, const char *doing)
{
    char bar[BAR_WIDTH + 1] = "", line[512];
    struct winsize window = {0};

    if (!isatty(STDERR_FILENO))
        return;
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    memset(bar, '.', BAR_WIDTH);
    memset(bar, '#', BAR_WIDTH * done / total);
    snprintf(line, sizeof line, "[%s] %zu/%zu %s", bar, done, total, doing);
    /* A line that reached the last column would wrap, and could not be erased. */
    fprintf(stderr, ERASE_LINE "%.*s", (window.ws_col ? window.ws_col : DEFAULT_COLUMNS) - 1, line);
}

void progress_clear(void)
{
    if (isatty(STDERR_FILENO))
        fputs(ERASE_LINE, stderr);
}
