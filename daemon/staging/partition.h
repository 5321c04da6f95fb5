/* How a matmul with operands in host buffers is cut into pieces that pass through device memory.
 *
 * One axis is *stationary*: its operands stay on the device for a whole *block* of it. Along the
 * other, which is *streamed*, panels come and go. A piece is the product of one newly arrived panel
 * with all that is on the device of the other axis. So that work can start before the block has
 * arrived, the first streamed panels, the *prologue*, stay too, and take turns on the bus with the
 * block's panels.
 *
 * A batch of small matrices is streamed along the batch instead, and keeps what its matrices share.
 */
#ifndef DAEMON_STAGING_PARTITION_H
#define DAEMON_STAGING_PARTITION_H

#include "daemon/staging/window.h"
#include "daemon/tuning/catalogue.h"

/* Few enough that a runtime queues them all without making the engine wait. */
#define MAX_PIECES 256

/* One piece can arrive and another leave while a third is computed. */
#define PIECE_BUFFERS 3

/* Where one operand lies in the staging memory. */
struct region {
    bool follows_stationary, follows_streamed; /* an output follows both */
    uint64_t stay_offset, stay_bytes;          /* for what stays through a block */
    uint64_t buffer_offset,
        buffer_bytes; /* of PIECE_BUFFERS piece buffers, for what one piece alone uses */
};

struct partition {
    const struct call *call;
    uint64_t roles; /* the operands that are staged */
    enum axis stationary, streamed;
    uint64_t block, stationary_panel, streamed_panel, prologue_panels;
    struct region regions[ROLE_LIMIT];
    double estimate_ns;
};

struct partition_piece {
    struct window window;
    uint64_t block_start;
    bool brings_stationary, brings_streamed; /* a block's first brings both */
};

/* The staging memory starts with a float for each piece's amax. */
#define MAXIMA_BYTES (MAX_PIECES * sizeof(float))

/* False if the call is better run in place, or cannot be staged. `choice` is the solution for the
 * whole call, by which the pieces' times are guessed. */
bool partition_choose(const struct call *call, const struct catalogue *catalogue,
                      struct choice choice, struct partition *partition);

/* How long a call or a group takes if its kernels reach across the bus for what is in host buffers,
 * where it would take `device_ns` on device buffers. */
double unstaged_ns(const struct call *call, const struct target *target, double device_ns);

/* Stops, and returns false, when a visit does. */
bool partition_walk(const struct partition *partition,
                    bool (*visit)(const struct partition_piece *piece, void *context),
                    void *context);

/* Where the operand's part lies on the device while the piece of this number is computed. */
struct operand partition_staged_operand(const struct partition *partition, gemmd_role role,
                                        const struct partition_piece *piece, unsigned number,
                                        uint64_t staging_address);

/* Whether that is in a piece buffer, which an earlier piece has used. */
bool partition_uses_buffer(const struct partition *partition, gemmd_role role,
                           const struct partition_piece *piece);

/* For partition_choice.c. */

/* Sets the regions, and returns the bytes that they take. */
uint64_t partition_lay_out(struct partition *partition);
uint64_t partition_length(const struct partition *partition, enum axis axis);

/* The operands that follow the stationary axis or the streamed one, as given. */
uint64_t partition_roles_following(const struct partition *partition, bool stationary,
                                   bool streamed);

/* At the start of the first block. Along the other axes, it holds one matrix. */
struct window partition_window(const struct partition *partition, uint64_t stationary_count,
                               uint64_t streamed_count);

#endif
