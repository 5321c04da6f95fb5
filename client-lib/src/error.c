#include "client-lib/src/error.h"

#include <gemmd/foreign.h>

#include "proto/base/util.h"
#include "proto/words.h"

/* Beyond any real struct, so that an uninitialised size is caught and not followed. */
#define MAX_STRUCT_BYTES 8192

struct reason *last_error(void)
{
    static _Thread_local struct reason reason;

    return &reason;
}

const char *gemmd_last_error(void)
{
    return last_error()->text;
}

void gemmd_set_last_error(const char *text)
{
    reason_set(last_error(), "%s", text ? text : "");
}

const char *gemmd_status_name(gemmd_status status)
{
    const char *name = word_name(&status_words, status);

    return name ? name : "unknown status";
}

const char *gemmd_version(void)
{
    return GEMMD_RELEASE;
}

static gemmd_status read_struct_size(const char *name, const void *theirs, uint32_t *size)
{
    memcpy(size, theirs, sizeof *size);
    if (*size == 0 || *size % sizeof(uint64_t) != 0 || *size > MAX_STRUCT_BYTES)
        return FAIL(GEMMD_INVALID, "struct_size is %u but must be sizeof(%s)", *size, name);
    return GEMMD_OK;
}

gemmd_status import_struct(const char *name, const void *theirs, void *ours, size_t our_size)
{
    uint32_t size;

    TRY(read_struct_size(name, theirs, &size));
    for (size_t i = our_size; i < size; i++)
        if (((const char *)theirs)[i])
            return FAIL(GEMMD_UNSUPPORTED,
                        "%s sets a member at byte %zu, which libgemmd " GEMMD_RELEASE " lacks",
                        name, i);
    memset(ours, 0, our_size);
    memcpy(ours, theirs, min_u64(size, our_size));
    return GEMMD_OK;
}

gemmd_status export_struct(const char *name, const void *ours, size_t our_size, void *theirs)
{
    uint32_t size;

    TRY(read_struct_size(name, theirs, &size));
    memset(theirs, 0, size);
    memcpy(theirs, ours, min_u64(size, our_size));
    memcpy(theirs, &size, sizeof size);
    return GEMMD_OK;
}
