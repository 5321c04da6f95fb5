#include "client-lib/src/node_proof.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client-lib/src/error.h"
#include "client-lib/src/owned_fds.h"
#include "proto/protocol.h"

static bool is_numbered(const char *path, const char *prefix)
{
    if (strncmp(path, prefix, strlen(prefix)) != 0)
        return false;

    const char *number = path + strlen(prefix);
    return *number && !number[strspn(number, "0123456789")];
}

/* Whatever listens on the socket must not be able to obtain this user's files by naming them. */
static bool is_gpu_node(const char *path)
{
    return is_numbered(path, NVIDIA_NODE_PREFIX) || is_numbered(path, RENDER_NODE_PREFIX) ||
           strcmp(path, KFD_NODE) == 0 || strcmp(path, WSL_NODE) == 0;
}

/* These two return an errno, or 0. */
static uint32_t open_node(const char *path, int *fd)
{
    owned_fds_lock();

    /* A signal must not pass for a refusal. */
    int opened = (int)TEMP_FAILURE_RETRY(open(path, O_RDWR | O_CLOEXEC | O_NOCTTY));
    int error = opened < 0 ? errno : 0;
    *fd = owned_fds_add(opened);
    owned_fds_unlock();
    return (uint32_t)error;
}

/* The kernel consults the device cgroup for this too, and no GPU is woken. */
static uint32_t test_node(const char *path)
{
    return faccessat(AT_FDCWD, path, R_OK | W_OK, AT_EACCESS) == 0 ? 0 : (uint32_t)errno;
}

gemmd_status node_proof_make(const Gemmd__NodeQuery *query, Gemmd__NodeProof *proof, int *fd)
{
    *fd = -1;
    gemmd__node_proof__init(proof);
    proof->errors = calloc(query->n_paths + 1, sizeof *proof->errors);
    if (!proof->errors)
        return FAIL(GEMMD_NO_MEMORY, "no memory to answer the daemon");
    for (; proof->n_errors < query->n_paths; proof->n_errors++) {
        const char *path = query->paths[proof->n_errors];

        if (!is_gpu_node(path))
            return FAIL(GEMMD_PROTOCOL, "the daemon asks for a file that is no GPU's device node");

        bool is_wanted = *fd < 0 && strcmp(path, query->wanted) == 0;
        uint32_t error = is_wanted ? open_node(path, fd) : test_node(path);
        if (error == EMFILE || error == ENFILE || error == ENOMEM)
            return FAIL(GEMMD_NO_MEMORY, "cannot open %s: %s", path, strerror((int)error));
        proof->errors[proof->n_errors] = error;
    }
    return GEMMD_OK;
}

void node_proof_clear(Gemmd__NodeProof *proof, int fd)
{
    owned_fds_close(fd);
    free(proof->errors);
}
