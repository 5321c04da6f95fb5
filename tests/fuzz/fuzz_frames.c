/* A client's stream of frames, and the checks of what a request says in words. The first byte is
 * the size of the pieces in which the rest arrives. */
#include <sys/socket.h>
#include <unistd.h>

#include "daemon/base/reply.h"
#include "daemon/supervisor/workers/gpu_proof.h"
#include "daemon/supervisor/workers/visibility.h"
#include "proto/base/printable.h"
#include "proto/files/tuning_table.h"
#include "proto/publishing.h"
#include "tests/fuzz/fuzz.h"

static void check_hello(const Gemmd__Hello *hello)
{
    struct visibility visibility = {0};
    struct selector selector;
    struct reason why;

    struct printable_name name = printable_name(hello->name);
    REQUIRE(strcmp(printable_name(name.text).text, name.text) == 0);
    selector_parse(hello->device, &selector);
    REQUIRE(visibility_of_client(hello, &visibility, &why) == GEMMD_OK);
    for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        visibility_text(&visibility, runtime);
        for (int i = 0; i < 8 && visibility_select(&visibility, runtime, i, &selector); i++)
            ;
    }
    visibility_clear(&visibility);
}

/* No words prove anything without a descriptor, and none leave the question open. */
static void check_proof(const Gemmd__NodeProof *answer)
{
    struct gpu_proof proof = {.is_required = true, .wanted = &gpu_nodes.nodes[1]};
    struct reason why;

    gpu_nodes.count = MAX_GPU_NODES;
    REQUIRE(gpu_proof_take(&proof, answer, &(struct frame){0}, &why) == GEMMD_OK);
    REQUIRE(!proof.is_proven[1] && proof.errors[1]);
}

static void check_request(const Gemmd__Request *request)
{
    const Gemmd__Publish *publish = request->publish;
    struct reason why;

    refuse_unknown_fields(&request->base, &why);
    if (request->body_case == GEMMD__REQUEST__BODY_HELLO)
        check_hello(request->hello);
    if (request->body_case == GEMMD__REQUEST__BODY_NODE_PROOF)
        check_proof(request->node_proof);
    if (request->body_case == GEMMD__REQUEST__BODY_PUBLISH &&
        !check_publishing(publish->name, publish->description, publish->flags, publish->audience,
                          &why))
        REQUIRE(strlen(publish->name) <= GEMMD_MAX_NAME_BYTES &&
                strlen(publish->description) <= GEMMD_MAX_NAME_BYTES);
    if (request->body_case == GEMMD__REQUEST__BODY_PUT_TUNING)
        for (size_t i = 0; i < request->put_tuning->n_tunings; i++)
            tuning_check(request->put_tuning->tunings[i], &why);
}

/* `next` is where in the input the next frame must have come from. */
static enum frame_progress take_frames(int socket, struct frame *frame, const uint8_t **next)
{
    enum frame_progress progress;
    struct reason why;

    while ((progress = frame_receive(socket, frame, &why)) == FRAME_COMPLETE) {
        REQUIRE(memcmp(frame->body, *next + FRAME_HEADER_BYTES, frame->body_bytes) == 0);
        *next += FRAME_HEADER_BYTES + frame->body_bytes;

        Gemmd__Request *request = gemmd__request__unpack(NULL, frame->body_bytes, frame->body);
        if (request) {
            check_request(request);
            gemmd__request__free_unpacked(request, NULL);
        }
        frame_clear(frame);
    }
    return progress;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum frame_progress progress = FRAME_PARTIAL;
    struct frame frame = {0};
    const uint8_t *next = data + 1;
    int ends[2];

    if (size == 0)
        return 0;
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    for (size_t sent = 1, piece = data[0] + 1u; sent < size && progress == FRAME_PARTIAL;
         sent += piece) {
        REQUIRE(write(ends[0], data + sent, min_u64(piece, size - sent)) > 0);
        progress = take_frames(ends[1], &frame, &next);
    }
    close(ends[0]);
    if (progress == FRAME_PARTIAL)
        REQUIRE(take_frames(ends[1], &frame, &next) ==
                (next == data + size ? FRAME_CLOSED : FRAME_BROKEN));
    frame_clear(&frame);
    close(ends[1]);
    return 0;
}
