/* From a checked call to the kernels' arguments, for the operations that whole models need beside
 * products and norms: attention, RoPE, gather, argmax and the elementwise one. */
#ifndef KERNELS_OPS_MODEL_ARGS_H
#define KERNELS_OPS_MODEL_ARGS_H

#include "kernels/ops/call.h"
#include "kernels/ops/visible_pairs.h"

/* Each is in the header of its name in kernels/common. */
struct attention_args;
struct rope_args;
struct gather_args;
struct argmax_args;
struct elementwise_args;

/* This leaves the tiles to the solution. */
struct attention_args attention_args_of(const struct call *call);

/* Whether the scale of the scores is positive, and far from the ends of a float's range. */
bool attention_has_usual_scale(const struct call *call);

struct rope_args rope_args_of(const struct call *call);
struct gather_args gather_args_of(const struct call *call);

/* With each row as one piece. */
struct argmax_args argmax_args_of(const struct call *call);

struct elementwise_args elementwise_args_of(const struct call *call);

/* Whether the call needs the kernel that is compiled for double. */
bool needs_wide_kernel(const struct call *call);

/* The bytes that must move at the least. Unlike call_bytes(), this counts only the rows of tables
 * and caches that RoPE and gather touch, and only the keys that attention can see. */
double touched_bytes(const struct call *call);

#endif
