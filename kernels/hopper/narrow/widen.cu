// Brings tokens of any narrow format and layout into the form that matmul.cu takes. Each thread
// decodes two neighbours, applies their block scale, and stores them as one word of 16-bit floats.
#include "kernels/hopper/narrow/catalogue.h"
#include "kernels/hopper/ptx.cuh"

namespace
{

KERNEL_INLINE place start_of_run(const widen_args &args, uint32_t run)
{
    const uint32_t line = run / args.runs_in_line, matrix = line / args.lines;

    return {line % args.lines, run % args.runs_in_line * WIDEN_RUN, matrix % args.batch,
            matrix / args.batch};
}

// Without branches, so that a thread's loads are in flight together.
KERNEL_INLINE uint32_t code_at(const tensor &from, uint32_t bits, uint64_t index)
{
    const uint8_t *bytes = reinterpret_cast<const uint8_t *>(from.address);
    const uint64_t first = index * bits;

    return (bytes[first / 8] | bytes[(first + bits - 1) / 8] << 8) >> first % 8 &
           ((1u << bits) - 1);
}

// bf16 holds every float of 8 bits or fewer, and has the range of f32.
KERNEL_INLINE float widened(const minifloat &format, uint32_t code)
{
    return format.bits ? decode_minifloat(format, code) : decode_bf16(code);
}

} // namespace

KERNEL(hopper_narrow_widen, WIDEN_THREADS, widen_args)
{
    const uint32_t run = block_id() * WIDEN_THREADS + thread_id();

    if (run >= args.runs)
        return;

    const tensor &from = args.from, &scales = args.conversion.scales;
    const minifloat format = minifloat_of(from.type);
    const uint32_t bits = format.bits ? format.bits : 16;
    place at = start_of_run(args, run);

    // The padding repeats the last element. Nothing reads it.
    at.col = min(uint32_t(at.col), args.depth - 1);

    const uint64_t first = tensor_index(&from, at),
                   second = first + (at.col + 1 < args.depth) * from.col_stride;
    const uint64_t scale_index =
        tensor_index(&scales, {at.row >> args.conversion.row_shift,
                               at.col >> args.conversion.col_shift, at.batch, at.outer});

    // Before the wait, so that the product's blocks can fetch their weights meanwhile.
    asm volatile("griddepcontrol.launch_dependents;");
    pdl_wait_and_signal(args.signal);

    const uint32_t low = code_at(from, bits, first), high = code_at(from, bits, second);
    const float scale =
        scales.address ? decode_ue8m0(load_code(scales.address, 8, scale_index)) : 1;

    reinterpret_cast<uint32_t *>(args.to.address)[run] =
        from.type == GEMMD_F16
            ? low | high << 16
            : pack_pair(true, widened(format, low) * scale, widened(format, high) * scale);
}
