// From the warps' pieces, through the epilogue, to D.
#ifndef KERNELS_HOPPER_GEMV_FINISH_CUH
#define KERNELS_HOPPER_GEMV_FINISH_CUH

#include "kernels/hopper/gemv/pipeline.cuh"

namespace gemv
{

// A thread's elements of D are a run of tokens in one line. This is all that can be known of them
// before their sums have come.
struct Output {
    uint32_t token, line, in_pieces;
    int count; // not above 0: there are none
    uint64_t address;
    float addends[GEMV_RUN], up_bias;
};

// Adds up the pieces that have come to this block, and stores the results. A slot holds the pieces
// of one strip, and then for a gate those of the other half's. Places among them count runs.
struct Finisher : Block {
    const gemv_epilogue &epilogue = args.epilogue;
    const uint32_t line_runs = (args.tokens + GEMV_RUN - 1) / GEMV_RUN;
    const uint32_t piece_count = layout.k_parts << layout.split_shift;

    METHOD float4 *pieces() const
    {
        return (float4 *)(shared + GEMV_BARRIER_BYTES + layout.stages * layout.stage_bytes);
    }

    METHOD uint32_t piece_at(uint32_t slot, uint32_t half, uint32_t piece) const
    {
        return ((slot * layout.halves + half) * piece_count + piece) * line_runs * GEMV_STRIP_LINES;
    }

    METHOD Output locate(uint32_t tile, uint32_t number) const
    {
        const uint32_t in_strip = number % GEMV_STRIP_LINES, strips = number / GEMV_STRIP_LINES;
        const uint32_t slot = strips & (1 << layout.slot_shift) - 1,
                       run = strips >> layout.slot_shift;
        const uint32_t in_tile =
            ((slot << layout.split_shift) + rank) * GEMV_STRIP_LINES + in_strip;
        const uint32_t token = run * GEMV_RUN, line = first_loaded_line(tile) + in_tile;
        const bool is_own = in_tile < layout.tile_lines && line >= tile * layout.tile_lines;

        return {token, line, opaque(piece_at(slot, 0, 0) + run * GEMV_STRIP_LINES + in_strip),
                int(opaque(is_own ? args.tokens - token : 0)),
                opaque(epilogue.d.address + tensor_index(&epilogue.d, {token, line, 0, 0}) *
                                                (epilogue.d.type == GEMMD_F32 ? 4 : 2))};
    }

    METHOD void load_addends(Output &out) const
    {
        const fragment run = {
            pattern_of(GEMV_RUN, 1, 1, 1, 1), {out.token, out.line}, out.count, 1};
        const fragment up = {pattern_of_run(1), {0, out.line + args.up_line}, 1, 1};
        float c[GEMV_RUN] = {};

        if (out.count <= 0)
            return;
        if (epilogue.c.address)
            fragment_load(&run, &epilogue.c, c);
        if (epilogue.bias.address) {
            fragment_load(&run, &epilogue.bias, out.addends);
            fragment_load(&up, &epilogue.bias, &out.up_bias);
        }
        FOR_EACH_INDEX(i, GEMV_RUN)
            out.addends[i] += epilogue.beta * c[i];
    }

    // The loads of one round are in flight together.
    METHOD void add_pieces(const Output &out, uint32_t half, float (&sums)[GEMV_RUN]) const
    {
        const uint32_t stride = line_runs * GEMV_STRIP_LINES;
        const float4 *next = pieces() + out.in_pieces + piece_at(0, half, 0);

        NO_UNROLL
        for (int left = piece_count; left > 0; left -= 4, next += 4 * stride) {
            FOR_EACH_INDEX(i, 4) {
                const float4 run = i < left ? next[i * stride] : float4{};
                const float terms[] = {run.x, run.y, run.z, run.w};

                FOR_EACH_INDEX(j, GEMV_RUN)
                    sums[j] += terms[j];
            }
        }
    }

    METHOD void store(const Output &out) const
    {
        float values[GEMV_RUN] = {}, ups[GEMV_RUN] = {};

        add_pieces(out, 0, values);
        FOR_EACH_INDEX(i, GEMV_RUN)
            values[i] = epilogue.alpha * values[i] + out.addends[i];
        if (epilogue.activation)
            activate(epilogue.activation, {epilogue.clamp_min, epilogue.clamp_max}, values,
                     GEMV_RUN);
        if (layout.halves == 2) {
            add_pieces(out, 1, ups);
            FOR_EACH_INDEX(i, GEMV_RUN)
                values[i] *= epilogue.alpha * ups[i] + out.up_bias;
        }
        FOR_EACH_INDEX(i, GEMV_RUN) {
            if (i >= out.count)
                return;
            if (epilogue.d.type == GEMMD_F32)
                __stwb((float *)out.address + i * epilogue.d.row_stride, values[i]);
            else
                __stwb((uint16_t *)out.address + i * epilogue.d.row_stride,
                       uint16_t(pack_pair(epilogue.d.type == GEMMD_BF16, values[i], 0)));
        }
    }

    // `out` is the thread's first output, whose addends were loaded during the mainloop.
    template <int TOKENS> METHOD void finish(uint32_t tile, Output out) const
    {
        NO_UNROLL
        for (uint32_t number = thread_id();;) {
            if (out.count > 0)
                store(out);
            number += GEMV_CONSUMER_THREADS;
            if (TOKENS <= 2 * GEMV_RUN || number >= line_runs * GEMV_STRIP_LINES
                                                        << layout.slot_shift)
                return;
            out = locate(tile, number);
            load_addends(out);
        }
    }
};

} // namespace gemv

#endif
