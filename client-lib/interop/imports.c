#include "client-lib/interop/imports.h"

#include <inttypes.h>
#include <stdlib.h>

#include <gemmd/interop.h>

#define ATTRIBUTE_BUFFER_ID 7

struct import {
    struct import *next;
    uint64_t id, base;
    size_t bytes;
    gemmd_buffer buffer; /* all zeros: the daemon would not have it */
};

static gemmd_status export_allocation(const struct runtime *runtime, uint64_t address,
                                      struct import *import, struct ipc_handle *handle)
{
    int error = runtime->address_range(&import->base, &import->bytes, address);

    if (!error)
        error = runtime->export_handle(handle, import->base);
    if (!error)
        return GEMMD_OK;
    return FAIL(GEMMD_UNSUPPORTED,
                "the memory at %#" PRIx64 " cannot be exported (%s); it must be from hipMalloc or "
                "cudaMalloc, and this thread must have a current device",
                address, runtime->error_name(error));
}

gemmd_status gemmd_import(gemmd_conn conn, const void *pointer, uint64_t bytes,
                          gemmd_buffer *buffer)
{
    const struct runtime *runtime;
    struct ipc_handle handle;
    struct import import;

    REQUIRE(buffer);
    buffer->id = 0;
    TRY(runtime_for(conn, &runtime));
    TRY(export_allocation(runtime, (uintptr_t)pointer, &import, &handle));
    return gemmd_buffer_import(conn, &handle, sizeof handle, (uintptr_t)pointer - import.base,
                               bytes, buffer);
}

/* 0 if the runtime does not know the address. */
static uint64_t id_at(const struct runtime *runtime, uint64_t address)
{
    uint64_t id = 0;

    return runtime->pointer_attribute(&id, ATTRIBUTE_BUFFER_ID, address) == 0 ? id + 1 : 0;
}

static void remove_import(struct import **link)
{
    struct import *import = *link;

    *link = import->next;
    if (import->buffer.id)
        gemmd_buffer_destroy(import->buffer);
    free(import);
}

static void remove_freed(struct imports *imports)
{
    for (struct import **link = &imports->first; *link;) {
        if (id_at(imports->runtime, (*link)->base) != (*link)->id)
            remove_import(link);
        else
            link = &(*link)->next;
    }
}

/* Whatever the reason for a refusal, copying may still work. */
static struct import *add(struct imports *imports, uint64_t id, uint64_t address)
{
    struct import draft = {.id = id}, *made;
    struct ipc_handle handle;

    if (export_allocation(imports->runtime, address, &draft, &handle) != GEMMD_OK ||
        !(made = malloc(sizeof *made)))
        return NULL;
    remove_freed(imports);
    gemmd_buffer_import(imports->conn, &handle, sizeof handle, 0, draft.bytes, &draft.buffer);
    *made = draft;
    made->next = imports->first;
    return imports->first = made;
}

static struct import *find_or_add(struct imports *imports, uint64_t address)
{
    uint64_t id = id_at(imports->runtime, address);

    for (struct import *import = imports->first; import; import = import->next)
        if (import->id == id)
            return import;
    return id ? add(imports, id, address) : NULL;
}

gemmd_status imports_resolve(struct imports *imports, gemmd_arg *arg)
{
    uint64_t address = arg->buffer.id, end;

    if (!address || __builtin_add_overflow(address, arg->value, &end) || end > INT64_MAX)
        return FAIL(GEMMD_INVALID,
                    "%" PRIu64 " bytes at %#" PRIx64 " are no memory of this program's", arg->value,
                    address);

    const struct import *import = find_or_add(imports, address);
    if (import && end > import->base + import->bytes)
        return FAIL(GEMMD_OUT_OF_BOUNDS,
                    "%" PRIu64 " bytes at offset %" PRIu64 " extend past the allocation's %zu",
                    arg->value, address - import->base, import->bytes);
    if (import && import->buffer.id)
        *arg = gemmd_operand_arg(arg->key, import->buffer, address - import->base);
    return GEMMD_OK;
}

void imports_forget(struct imports *imports, uint64_t address)
{
    for (struct import **link = &imports->first; *link;) {
        if (address - (*link)->base < (*link)->bytes)
            remove_import(link);
        else
            link = &(*link)->next;
    }
}

void imports_clear(struct imports *imports)
{
    while (imports->first)
        remove_import(&imports->first);
}
