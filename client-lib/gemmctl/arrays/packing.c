#include "client-lib/gemmctl/arrays/packing.h"

#include <errno.h>
#include <stdlib.h>

#include "client-lib/gemmctl/arrays/npy.h"
#include "client-lib/gemmctl/base/ask.h"
#include "client-lib/gemmctl/base/cli.h"
#include "client-lib/gemmctl/base/table.h"
#include "client-lib/src/published.h"
#include "proto/publishing.h"

#define CHUNK_BYTES (UINT64_C(8) << 20)

/* A pack ends as soon as it wastes no more than one part in so many. Small packs need little room
 * while they are copied, and are freed sooner when names are removed. */
#define WASTE_DIVISOR 200

/* But each pack takes descriptors, so a load makes no more than about so many. */
#define MAX_PACKS 256

/* Holds the items from `first` up to `end`. */
struct pack {
    size_t first, end;
    uint64_t bytes, id;
};

struct layout {
    const struct load *load;
    uint64_t *offsets; /* of each item in its pack */
    struct pack *packs;
    size_t pack_count;
    uint64_t memory_bytes, largest_pack_bytes;
};

static uint64_t memory_for(uint64_t bytes)
{
    return round_up(max_u64(bytes, 1), PUBLISHED_GRAIN);
}

static void add_pack(struct layout *layout, struct pack pack)
{
    layout->packs = grow(layout->packs, layout->pack_count, sizeof pack);
    layout->packs[layout->pack_count++] = pack;
    layout->memory_bytes += memory_for(pack.bytes);
    layout->largest_pack_bytes = max_u64(layout->largest_pack_bytes, pack.bytes);
}

static struct layout lay_out(const struct load *load)
{
    struct layout layout = {load, allocate(load->count, sizeof *layout.offsets)};
    struct pack pack = {0};
    uint64_t total = 0;

    for (size_t i = 0; i < load->count; i++)
        total += load->items[i].bytes;
    for (size_t i = 0; i < load->count; i++) {
        layout.offsets[i] = round_up(pack.bytes, PART_ALIGNMENT);
        pack.bytes = layout.offsets[i] + load->items[i].bytes;
        pack.end = i + 1;
        if (pack.end == load->count ||
            (pack.bytes >= total / MAX_PACKS &&
             memory_for(pack.bytes) - pack.bytes <= pack.bytes / WASTE_DIVISOR)) {
            add_pack(&layout, pack);
            pack = (struct pack){pack.end};
        }
    }
    return layout;
}

/* Each pack is put together in the draft, and the daemon then copies it. */
static gemmd_status make_draft_and_check_room(gemmd_conn conn, const struct layout *layout,
                                              gemmd_buffer *draft)
{
    Gemmd__CheckRoom check = GEMMD__CHECK_ROOM__INIT;

    check.bytes = layout->memory_bytes;
    check.packs = (uint32_t)layout->pack_count;
    check.names = (uint32_t)min_u64(layout->load->count, UINT32_MAX);
    TRY(gemmd_buffer_create(conn, GEMMD_DEVICE_BUFFER, layout->largest_pack_bytes, draft));
    return tell_at_most_once(conn, REQUEST(CHECK_ROOM, check_room, &check));
}

/* Gathers small items, so that one write to the draft carries many. */
struct writer {
    gemmd_buffer draft;
    uint64_t start, end; /* of what the chunk holds, in the draft */
    unsigned char *chunk;
    const char *path;
    FILE *file;
};

static gemmd_status flush(struct writer *writer, uint64_t next_start)
{
    TRY(gemmd_buffer_write(writer->draft, writer->start, writer->chunk,
                           writer->end - writer->start));
    writer->start = writer->end = next_start;
    return GEMMD_OK;
}

static void read_piece(struct writer *writer, const struct item *item, uint64_t done,
                       uint64_t bytes, unsigned char *to)
{
    if (!writer->file || strcmp(writer->path, item->path) != 0) {
        if (writer->file)
            fclose(writer->file);
        writer->path = item->path;
        writer->file = fopen(item->path, "rbe");
    }
    if (!writer->file || fseeko(writer->file, (off_t)(item->offset + done), SEEK_SET) != 0 ||
        fread(to, 1, bytes, writer->file) < bytes)
        fatal("cannot read %s: %s; nothing is published", item->path,
              writer->file && feof(writer->file) ? "it has shrunk" : strerror(errno));
    if (item->swapped_bytes)
        reverse_items(to, bytes / item->swapped_bytes, item->swapped_bytes);
}

static gemmd_status write_item(struct writer *writer, const struct item *item, uint64_t offset)
{
    for (uint64_t done = 0; done < item->bytes; done += CHUNK_BYTES) {
        uint64_t bytes = min_u64(CHUNK_BYTES, item->bytes - done), at = offset + done;

        if (at + bytes - writer->start > CHUNK_BYTES)
            TRY(flush(writer, at));
        read_piece(writer, item, done, bytes, writer->chunk + (at - writer->start));
        writer->end = at + bytes;
    }
    return GEMMD_OK;
}

/* The pack stays open, which is all that keeps it until its parts have names. */
static gemmd_status publish_one(struct writer *writer, const struct layout *layout,
                                struct pack *pack)
{
    gemmd_buffer_info info = {.struct_size = sizeof info};
    gemmd_buffer published;

    for (size_t i = pack->first; i < pack->end; i++)
        TRY(write_item(writer, &layout->load->items[i], layout->offsets[i]));
    TRY(flush(writer, 0));
    TRY(publish_pack(writer->draft, pack->bytes, &published));
    TRY(gemmd_buffer_get_info(published, &info));
    pack->id = info.published_id;
    return GEMMD_OK;
}

static gemmd_status publish_packs(const struct layout *layout, gemmd_buffer draft)
{
    struct writer writer = {draft, .chunk = allocate(CHUNK_BYTES, 1)};
    gemmd_status status = GEMMD_OK;

    for (size_t i = 0; i < layout->pack_count && status == GEMMD_OK; i++)
        status = publish_one(&writer, layout, &layout->packs[i]);
    if (writer.file)
        fclose(writer.file);
    free(writer.chunk);
    return status;
}

static gemmd_status name_parts(gemmd_conn conn, const struct layout *layout)
{
    static Gemmd__Part parts[MAX_PARTS_IN_A_MESSAGE], *list[MAX_PARTS_IN_A_MESSAGE];
    Gemmd__NameParts naming = GEMMD__NAME_PARTS__INIT;
    const struct load *load = layout->load;
    const struct pack *pack = layout->packs;

    naming.parts = list;
    naming.total = (uint32_t)load->count;
    naming.audience = load->audience;
    naming.replace = load->replaces;
    for (size_t i = 0; i < load->count; i++) {
        Gemmd__Part *part = list[naming.n_parts] = &parts[naming.n_parts];

        pack += i == pack->end;
        gemmd__part__init(part);
        part->name = load->items[i].name;
        part->description = load->items[i].description;
        part->pack = pack->id;
        part->offset = layout->offsets[i];
        part->bytes = load->items[i].bytes;
        if (++naming.n_parts < MAX_PARTS_IN_A_MESSAGE && i + 1 < load->count)
            continue;
        TRY(tell_at_most_once(conn, REQUEST(NAME_PARTS, name_parts, &naming)));
        naming.earlier += (uint32_t)naming.n_parts;
        naming.n_parts = 0;
    }
    return GEMMD_OK;
}

uint64_t publish_packed(gemmd_conn conn, const struct load *load)
{
    struct layout layout = lay_out(load);
    gemmd_buffer draft;

    if (make_draft_and_check_room(conn, &layout, &draft) != GEMMD_OK)
        fatal("the arrays need %s, and %s more while they load%s: %s; nothing is published",
              bytes_text(layout.memory_bytes).text,
              bytes_text(memory_for(layout.largest_pack_bytes)).text,
              load->replaces ? ", beside any that they replace" : "", gemmd_last_error());
    if (publish_packs(&layout, draft) != GEMMD_OK)
        fatal("cannot load the arrays: %s; nothing is published", gemmd_last_error());

    gemmd_status status = name_parts(conn, &layout);
    if (status != GEMMD_OK)
        fatal("cannot name the arrays: %s; %s", gemmd_last_error(),
              status == GEMMD_INTERRUPTED ? "`gemmctl buffers` shows whether they are published"
                                          : "nothing is published");
    free(layout.offsets);
    free(layout.packs);
    return layout.memory_bytes;
}
