// What fills the quantised kernels' stages. One thread loads weights and tokens by TMA. Scales have
// too many types, layouts and pitches for that, so a few warps load them and store them in f32.
#ifndef KERNELS_HOPPER_NARROW_QUANTISED_PRODUCERS_CUH
#define KERNELS_HOPPER_NARROW_QUANTISED_PRODUCERS_CUH

#include "kernels/hopper/narrow/quantised_tile.cuh"
#include "kernels/hopper/narrow/words.cuh"

namespace narrow
{

// Before the previous kernel has ended, a block asks for this many k-tiles of weights. Any more
// would hold up that kernel's last loads. Constants go to their stages, and others to the L2.
constexpr uint32_t EARLY_K_TILES = 2;

// The next kernel may start when this many k-tiles remain to be asked for. If it came after some
// blocks had ended, it would put two of its own on their SMs.
constexpr uint32_t TRIGGER_K_TILES = 5;

template <int TOKENS> struct TmaProducer {
    const quantised_args &args;
    const Tile &tile;
    const uint32_t depth =
        args.weight_bits == 4 ? QUANTISED_DEPTH(4, TOKENS) : QUANTISED_DEPTH(8, TOKENS);
    const uint32_t line_bytes = depth / 8 * args.weight_bits;

    // With a gate, the second box has the up lines.
    __device__ __forceinline__ Coordinates box_at(uint32_t k_tile, uint32_t box) const
    {
        return coordinates_in(args.matmul.b, (tile.first_k_tile + k_tile) * line_bytes,
                              tile.line + box * uint32_t(args.matmul.up_col), tile.origin());
    }

    __device__ __forceinline__ void load_box(uint32_t k_tile, uint32_t box,
                                             const PipelineState &pipe) const
    {
        const uint32_t to =
            stage_at(args, pipe) + 2 * TOKENS * depth + box * args.box_lines * line_bytes;
        const Coordinates at = box_at(k_tile, box);

        asm volatile("cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes"
                     ".L2::cache_hint [%0], [%1, {%2, %3, %4, %5}], [%6], %7;" ::"r"(to),
                     "l"(&args.weights), "r"(at.inner), "r"(at.line), "r"(at.batch), "r"(at.outer),
                     "r"(pipe.full()), "l"(args.cache_policy)
                     : "memory");
    }

    __device__ __forceinline__ void load_weights(uint32_t k_tile, const PipelineState &pipe) const
    {
        mbarrier_arrive_expect_tx(pipe.full(), args.loaded_bytes);
        load_box(k_tile, 0, pipe);
        if (args.matmul.up_col)
            load_box(k_tile, 1, pipe);
    }

    __device__ __forceinline__ void load_tokens(uint32_t k_tile, const PipelineState &pipe) const
    {
        const uint32_t to = stage_at(args, pipe);
        const uint32_t k = (tile.first_k_tile + k_tile) * depth;

        UNROLL
        for (uint32_t box = 0; box < QUANTISED_DEPTH(4, TOKENS); box += NARROW_TOKEN_BOX_DEPTH)
            if (box < depth)
                tma_load(to + 2 * TOKENS * box, args.tokens,
                         coordinates_in(args.matmul.a, k + box, tile.token, tile.origin()),
                         pipe.full());
    }

    __device__ __forceinline__ void run() const
    {
        const uint32_t first = min(EARLY_K_TILES, tile.k_tiles);
        const uint32_t early = args.weights_are_constant ? first : 0;
        PipelineState pipe;

        prefetch_tensor_map(args.weights);
        prefetch_tensor_map(args.tokens);
        NO_UNROLL
        for (uint32_t k_tile = 0; k_tile < first; k_tile++) {
            if (early) {
                load_weights(k_tile, {k_tile});
                continue;
            }
            prefetch_box(args.weights, box_at(k_tile, 0));
            if (args.matmul.up_col)
                prefetch_box(args.weights, box_at(k_tile, 1));
        }
        pdl_wait();
        NO_UNROLL
        for (uint32_t k_tile = 0; k_tile < tile.k_tiles; k_tile++, pipe.advance(args.stages)) {
            if (k_tile + TRIGGER_K_TILES >= tile.k_tiles)
                asm volatile("griddepcontrol.launch_dependents;");
            if (k_tile >= early) {
                mbarrier_wait(pipe.empty(), pipe.phase ^ 1);
                load_weights(k_tile, pipe);
            }
            load_tokens(k_tile, pipe);
        }
    }
};

// One of the warps that take turns. A lane has four lines, whose words lie together in a stage.
template <int TOKENS> struct ScaleProducer {
    static constexpr int LINES = QUANTISED_LINES / 32, WORDS = QUANTISED_TURN_BYTES / 4;
    using Codes = uint32_t[LINES][WORDS];
    using Values = float[LINES];

    const quantised_args &args;
    const uint32_t turn_groups = 1 << (args.groups_shift - args.turns_shift);
    const bool has_zeros = args.zeros.address;
    uint64_t first_scale, first_zero; // of the tile's matrix
    uint32_t lines[LINES];

    // Past the edge, the last line repeats.
    __device__ __forceinline__ ScaleProducer(const quantised_args &args, const Tile &tile)
        : args(args)
    {
        const place matrix = {0, 0, tile.batch, tile.outer};
        const uint32_t lane = thread_id() % 32, first = lane / 4 * BAND_LINES + lane % 4 * 2;

        first_scale = args.scales.address + tensor_index(&args.scales, matrix) * args.scale_bytes;
        first_zero = args.zeros.address + tensor_index(&args.zeros, matrix) * args.scale_bytes;
        FOR_EACH_INDEX(i, LINES)
            lines[i] = opaque(
                min(tile.line_in_matrix(args, min(first + i / 2 + i % 2 * 8, args.tile_lines - 1)),
                    uint32_t(args.matmul.n + args.matmul.up_col) - 1));
    }

    template <int BYTES>
    __device__ __forceinline__ void load_lines(uint64_t start, uint32_t pitch, Codes &codes) const
    {
        FOR_EACH_INDEX(i, LINES) {
            const uint64_t from = start + uint64_t(lines[i]) * pitch;

            if constexpr (BYTES == 1)
                asm volatile("ld.global.L2::128B.u8 %0, [%1];" : "=r"(codes[i][0]) : "l"(from));
            else if constexpr (BYTES == 2)
                asm volatile("ld.global.L2::128B.u16 %0, [%1];" : "=r"(codes[i][0]) : "l"(from));
            else if constexpr (BYTES == 4)
                asm volatile("ld.global.L2::128B.u32 %0, [%1];" : "=r"(codes[i][0]) : "l"(from));
            else
                asm volatile("ld.global.L2::128B.v2.u32 {%0, %1}, [%2];"
                             : "=r"(codes[i][0]), "=r"(codes[i][1])
                             : "l"(from));
        }
    }

    template <int BYTES>
    __device__ __forceinline__ void load_both(uint32_t group, Codes &scales, Codes &zeros) const
    {
        load_lines<BYTES>(first_scale + group * args.scale_bytes * uint32_t(args.scales.col_stride),
                          args.scale_pitch, scales);
        if (BYTES > 1 && has_zeros)
            load_lines<BYTES>(first_zero +
                                  group * args.scale_bytes * uint32_t(args.zeros.col_stride),
                              args.zero_pitch, zeros);
    }

    __device__ __forceinline__ void load(uint32_t group, uint32_t count, Codes &scales,
                                         Codes &zeros) const
    {
        const uint32_t bytes = count * args.scale_bytes;

        if (bytes == 8)
            load_both<8>(group, scales, zeros);
        else if (bytes == 4)
            load_both<4>(group, scales, zeros);
        else if (bytes == 2)
            load_both<2>(group, scales, zeros);
        else
            load_both<1>(group, scales, zeros);
    }

    KERNEL_INLINE void store_values(uint32_t to, const Values &values)
    {
        asm volatile("st.shared.v4.f32 [%0], {%1, %2, %3, %4};" ::"r"(to), "f"(values[0]),
                     "f"(values[1]), "f"(values[2]), "f"(values[3]));
    }

    __device__ __forceinline__ void store(uint32_t to, Values &scales, const Values &zeros) const
    {
        if constexpr (QUANTISED_USES_WGMMA(TOKENS)) {
            const bool in_f16 = args.matmul.a.type == GEMMD_F16;
            const float unit = in_f16 ? decoded_unit(true) : decoded_unit(false);

            FOR_EACH_INDEX(i, LINES)
                scales[i] = f32_of_bits(
                    pack_pair(!in_f16, scales[i], has_zeros ? zeros[i] * -unit * scales[i] : 0));
        } else if (has_zeros) {
            store_values(to + args.zeros_distance, zeros);
        }
        store_values(to, scales);
    }

    // The least code of UE8M0 is a subnormal. The greatest reads as infinity, and becomes a NaN.
    template <gemmd_type TYPE> KERNEL_INLINE float decode(const uint32_t (&codes)[WORDS], int i)
    {
        if constexpr (TYPE == GEMMD_F32)
            return decode_f32(codes[i]);
        if constexpr (TYPE == GEMMD_F16)
            return decode_f16(uint16_t(codes[i / 2] >> i % 2 * 16));
        if constexpr (TYPE == GEMMD_BF16)
            return f32_of_bits(i % 2 ? codes[i / 2] & 0xffff0000 : codes[i / 2] << 16);

        const float power =
            f32_of_bits(max(pick_bytes(codes[i / 4], 0, 0x4440 + i % 4) << 23, 1u << 22));
        return __fmaf_rn(power, 0, power);
    }

    template <gemmd_type TYPE, int BYTES>
    __device__ __forceinline__ void
    convert_as(uint32_t to, uint32_t count, const Codes &scale_codes, const Codes &zero_codes) const
    {
        FOR_EACH_INDEX(group, QUANTISED_TURN_BYTES / BYTES) {
            Values scales, zeros;

            if (group && !(group & (group - 1)) && group == count)
                break;
            FOR_EACH_INDEX(i, LINES) {
                scales[i] = decode<TYPE>(scale_codes[i], group);
                zeros[i] = BYTES > 1 ? decode<TYPE>(zero_codes[i], group) : 0;
            }
            store(to + group * QUANTISED_GROUP_BYTES, scales, zeros);
        }
    }

    __device__ __forceinline__ void convert(uint32_t to, uint32_t count, const Codes &scales,
                                            const Codes &zeros) const
    {
        if (args.scales.type == GEMMD_BF16)
            convert_as<GEMMD_BF16, 2>(to, count, scales, zeros);
        else if (args.scales.type == GEMMD_F16)
            convert_as<GEMMD_F16, 2>(to, count, scales, zeros);
        else if (args.scales.type == GEMMD_F32 || QUANTISED_USES_WGMMA(TOKENS))
            convert_as<GEMMD_F32, 4>(to, count, scales, zeros);
        else
            convert_as<GEMMD_UE8M0, 1>(to, count, scales, zeros);
    }

    // Scales that do not lie in vectors go one group at a time. A group beyond k gets 0, so that an
    // infinite scale makes no NaN of its zeros.
    __device__ __forceinline__ void take_turn(uint32_t group, uint32_t to,
                                              const PipelineState &pipe) const
    {
        const uint32_t end = group + turn_groups,
                       count = end <= args.groups_in_vectors ? turn_groups : 1;

        NO_UNROLL
        for (; group < end; group += count, to += QUANTISED_GROUP_BYTES) {
            const bool is_stored = args.scales.address && group < args.groups;
            Codes scales = {}, zeros = {};

            if (is_stored)
                load(group, count, scales, zeros);
            mbarrier_wait(pipe.empty(), pipe.phase ^ 1);
            if (is_stored) {
                convert(to, count, scales, zeros);
            } else {
                const float scale = group < args.groups;
                Values same = {scale, scale, scale, scale};

                store(to, same, {});
            }
        }
    }

    // Brings the sector of each line's scales that starts at this group into the L2.
    __device__ __forceinline__ void prefetch(uint32_t group) const
    {
        FOR_EACH_INDEX(i, LINES) {
            prefetch_to_l2(first_scale +
                           group * args.scale_bytes * uint32_t(args.scales.col_stride) +
                           uint64_t(lines[i]) * args.scale_pitch);
            if (has_zeros)
                prefetch_to_l2(first_zero +
                               group * args.scale_bytes * uint32_t(args.zeros.col_stride) +
                               uint64_t(lines[i]) * args.zero_pitch);
        }
    }

    __device__ __forceinline__ void run(const Tile &tile, uint32_t warp) const
    {
        const uint32_t first = tile.first_k_tile << args.groups_shift,
                       turns = tile.k_tiles << args.turns_shift;
        const uint32_t offset =
            opaque(args.scales_offset + thread_id() % 32 * uint32_t(sizeof(Values)));
        PipelineState pipe;

        if (args.scales.address)
            prefetch(min(first + warp * 32 / args.scale_bytes, args.groups - 1));
        // The signal takes long to send, and the last warp's first turn is the least urgent.
        const bool signals = block_id() == 0 && warp == QUANTISED_SCALE_WARPS - 1;
        if (signals || !args.scales_are_constant)
            pdl_wait();
        if (signals && elect_one())
            send_signal(args.signal);
        NO_UNROLL
        for (uint32_t turn = warp, k_tile = 0; turn < turns; turn += QUANTISED_SCALE_WARPS) {
            // There are at least as many stages as warps.
            pipe.slot += (turn >> args.turns_shift) - k_tile;
            k_tile = turn >> args.turns_shift;
            if (pipe.slot >= args.stages)
                pipe = {pipe.slot - args.stages, pipe.phase ^ 1};

            const uint32_t in_stage = turn * turn_groups - (k_tile << args.groups_shift);
            take_turn(first + turn * turn_groups,
                      stage_at(args, pipe) + offset + in_stage * QUANTISED_GROUP_BYTES, pipe);
            __syncwarp();
            if (elect_one())
                mbarrier_arrive(pipe.full());
        }
    }
};

} // namespace narrow

#endif
