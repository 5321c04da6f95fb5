// Transposes of A alone. A block copies its tile's lines to shared memory in aligned vectors,
// whatever their own alignment, and then gathers each run of D from as many lines.
#define KERNEL_DOUBLE

#include "kernels/hopper/rows/transform.cuh"

namespace streaming
{

template <gemmd_type TYPE, int THREADS> struct Gathering {
    static constexpr int BYTES = BYTES_OF<TYPE>, WIDTH = VECTOR_BYTES / BYTES;
    static constexpr int COLS = SPAN_BYTES / BYTES;

    // So many threads share a line of A or a row of D, and a thread's own lie a STEP apart.
    static constexpr int LANES = COLS / WIDTH, STEP = THREADS / LANES;
    static constexpr int RUNS = THREAD_ELEMENTS / WIDTH;

    const transform_args &args;
    const place origin;
    const uint32_t tile_rows;
    const uint64_t pitch = args.a.col_stride * BYTES;
    const uint64_t first = address_of(args.a, origin, BYTES);
    const int rows = min(left_before(origin.row, args.m), (int)tile_rows);
    const uint32_t cols = left_before(origin.col, args.n);

    __device__ uint32_t offset_of(uint32_t run_of_lines, uint32_t line) const
    {
        return line * GATHERED_PITCH(tile_rows, BYTES) + run_of_lines * VECTOR_BYTES;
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
        const uint32_t to = offset_of(line / WIDTH, line) + skipped_in(line, VECTOR_BYTES) + from;

        if (line < cols && from > -VECTOR_BYTES && bytes > 0)
            asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(
                             shared_address(&shared_at<uint4>(to))),
                         "l"(first + line * pitch + from), "r"(bytes)
                         : "memory");
    }

    __device__ void fill_tile() const
    {
        const int end = (rows * BYTES + SECTOR_BYTES + VECTOR_BYTES - 1) / VECTOR_BYTES;

        NO_UNROLL
        for (int vector = thread_id() % LANES; vector < end; vector += LANES) {
            FOR_EACH_INDEX(i, COLS / STEP)
                start_copy(thread_id() / LANES + i * STEP, vector);
        }
        asm volatile("cp.async.wait_all;" ::: "memory");
        block_barrier();
    }

    // Lines that are a whole run apart are aligned alike.
    __device__ void gather(uint32_t row, uint32_t col, Values &values) const
    {
        FOR_EACH_INDEX(i, WIDTH) {
            const uint32_t start =
                offset_of(col / WIDTH, col + i) + skipped_in(i, VECTOR_BYTES) + row * BYTES;

            FOR_EACH_INDEX(run, RUNS)
                values[run * WIDTH + i] =
                    widen<TYPE>(shared_at<Code<TYPE>>(start + run * STEP * BYTES));
        }
    }

    __device__ void empty_tile() const
    {
        const int first_row = thread_id() / LANES;
        const uint32_t col = thread_id() % LANES * WIDTH;

        NO_UNROLL
        for (int row = first_row; row < rows && col < cols; row += RUNS * STEP) {
            const Runs own = {{origin.row + row, origin.col + col, origin.batch, origin.outer},
                              STEP * args.d.row_stride,
                              (rows - row + STEP - 1) / STEP};

            transform<WIDTH, false>(args, own,
                                    [&](const tensor &, Values &to) { gather(row, col, to); });
        }
    }
};

template <typename Tile> KERNEL_INLINE void transform_gathering(const transform_kernel_args &all)
{
    if (all.transform.m == 0)
        return;

    const Tile tile = {all.transform, block_origin(all, Tile::COLS), all.tile_rows};
    pdl_wait_and_signal(all.signal);
    tile.fill_tile();
    tile.empty_tile();
}

} // namespace streaming

#define GATHERING_KERNEL(name, type, threads)                                       \
    BOUNDED_KERNEL(hopper_##name, threads, 1024 / (threads), transform_kernel_args) \
    {                                                                               \
        streaming::transform_gathering<streaming::Gathering<type, threads>>(args);  \
    }
GATHERING_KERNEL(gathering_f16, GEMMD_F16, TILE_THREADS)
GATHERING_KERNEL(gathering_bf16, GEMMD_BF16, TILE_THREADS)
GATHERING_KERNEL(tall_f32, GEMMD_F32, TALL_THREADS)
GATHERING_KERNEL(tall_f16, GEMMD_F16, TALL_THREADS)
GATHERING_KERNEL(tall_bf16, GEMMD_BF16, TALL_THREADS)
