// Transposes of a 16-bit A alone. Its lines are copied to shared memory in aligned vectors,
// whatever their own alignment, and each run of D is then gathered from as many lines.
#define KERNEL_WIDE

#include "kernels/hopper/rows/transform.cuh"

namespace streaming
{

template <gemmd_type TYPE> struct Gathering {
    static constexpr int WIDTH = GATHERED_RUN, BYTES = BYTES_OF<TYPE>, ROWS = GATHERED_ROWS;
    static constexpr int VECTORS = ROWS * BYTES / VECTOR_BYTES;
    static constexpr int ROW_STEP = TILE_THREADS / (TILE_COLS / WIDTH);
    static constexpr int RUNS = THREAD_ELEMENTS / WIDTH;

    const transform_args &args;
    const place origin;
    const uint64_t first = address_of(args.a, origin, BYTES), pitch = args.a.col_stride * BYTES;
    const int rows = min(left_before(origin.row, args.m), ROWS);
    const uint32_t cols = left_before(origin.col, args.n);

    static __device__ uint32_t offset_of(uint32_t line)
    {
        return line * GATHERED_PITCH + line / WIDTH * VECTOR_BYTES;
    }

    __device__ int skipped_in(uint32_t line, uint32_t alignment) const
    {
        return (uint32_t(first) + line * uint32_t(pitch)) % alignment;
    }

    // Vectors are counted from the start of a sector, so that no two requests share one. A line's
    // first may start before A, but never before its buffer. Whole lines of the cache come from
    // memory, since the next tile down needs their rest.
    __device__ void start_copy(uint32_t line, int vector) const
    {
        const int from = vector * VECTOR_BYTES - skipped_in(line, SECTOR_BYTES);
        const int bytes = min(rows * BYTES - from, VECTOR_BYTES);
        const uint32_t to = offset_of(line) + skipped_in(line, VECTOR_BYTES) + from;

        if (line < cols && from > -VECTOR_BYTES && bytes > 0)
            asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(
                             shared_address(&shared_at<uint4>(to))),
                         "l"(first + line * pitch + from), "r"(bytes)
                         : "memory");
    }

    __device__ void fill_tile() const
    {
        FOR_EACH_INDEX(i, TILE_COLS * VECTORS / TILE_THREADS)
            start_copy(thread_id() / VECTORS + i * (TILE_THREADS / VECTORS), thread_id() % VECTORS);
        static_assert(TILE_THREADS == 2 * TILE_COLS, "two threads take a line's last sector");
        start_copy(thread_id() / 2, VECTORS + thread_id() % 2);
        asm volatile("cp.async.wait_all;" ::: "memory");
        block_barrier();
    }

    // Lines that are a whole run apart are aligned alike.
    __device__ void gather(uint32_t row, uint32_t col, Held &values) const
    {
        FOR_EACH_INDEX(i, WIDTH) {
            const uint32_t start =
                offset_of(col) + i * GATHERED_PITCH + skipped_in(i, VECTOR_BYTES) + row * BYTES;

            FOR_EACH_INDEX(run, RUNS)
                values[run * WIDTH + i] =
                    widen<TYPE>(shared_at<uint16_t>(start + run * ROW_STEP * BYTES));
        }
    }

    __device__ void empty_tile() const
    {
        const uint32_t col = thread_id() % (TILE_COLS / WIDTH) * WIDTH;

        NO_UNROLL
        for (int row = thread_id() / (TILE_COLS / WIDTH); row < rows && col < cols;
             row += RUNS * ROW_STEP) {
            const Runs own = {{origin.row + row, origin.col + col, origin.batch, origin.outer},
                              ROW_STEP * args.d.row_stride,
                              (rows - row + ROW_STEP - 1) / ROW_STEP};

            transform<WIDTH, false>(args, own,
                                    [&](const tensor &, Held &to) { gather(row, col, to); });
        }
    }
};

template <gemmd_type TYPE> KERNEL_INLINE void transform_gathering(const stream_args &all)
{
    if (all.transform.m == 0)
        return;

    const Gathering<TYPE> tile = {all.transform, turn_origin(all, GATHERED_ROWS)};
    await_and_signal(all.signal);
    tile.fill_tile();
    tile.empty_tile();
}

} // namespace streaming

#define GATHERING_KERNEL(constant, name)                                   \
    RESIDENT_KERNEL(hopper_gathering_##name, TILE_THREADS, 4, stream_args) \
    {                                                                      \
        streaming::transform_gathering<constant>(args);                    \
    }
GATHERING_KERNEL(GEMMD_F16, f16)
GATHERING_KERNEL(GEMMD_BF16, bf16)
