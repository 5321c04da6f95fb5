/* Copies a published buffer into a file, for the tests that are not in C. With --wait, it says when
 * it has the buffer open, and reads it only after its standard input has ended. The name is
 * that of the user whose ID is in $PUBLISHED_OWNER, if that is set. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/daemon.h"

int main(int argc, char **argv)
{
    gemmd_buffer_info info = {.struct_size = sizeof info};
    const char *owner = getenv("PUBLISHED_OWNER");
    gemmd_open_options options = {sizeof options, .has_owner = owner != NULL,
                                  .owner = owner ? (uint32_t)strtoul(owner, NULL, 10) : 0};
    gemmd_buffer buffer;
    gemmd_conn conn;

    if (argc != 3 && (argc != 4 || strcmp(argv[3], "--wait") != 0))
        give_up("Usage: read_published NAME FILE [--wait]");
    if (gemmd_connect(NULL, &conn) || gemmd_buffer_open(conn, argv[1], &options, &buffer) ||
        gemmd_buffer_get_info(buffer, &info))
        give_up("%s", gemmd_last_error());
    if (argc == 4 && puts("open") >= 0 && fflush(stdout) == 0)
        while (getchar() != EOF)
            ;

    void *data = malloc(info.bytes + 1);
    if (gemmd_buffer_read(buffer, 0, data, info.bytes) || gemmd_buffer_destroy(buffer) ||
        gemmd_disconnect(conn))
        give_up("%s", gemmd_last_error());

    FILE *file = fopen(argv[2], "wbe");
    if (!file || fwrite(data, 1, info.bytes, file) != info.bytes || fclose(file) != 0)
        give_up("cannot write %s: %m", argv[2]);
    free(data);
    return EXIT_SUCCESS;
}
