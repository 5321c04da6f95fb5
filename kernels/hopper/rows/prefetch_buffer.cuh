// Shared memory that is one thread's alone, into which its runs of a row arrive while it works on
// something else. No other thread reads it, so it needs no barrier.
#ifndef KERNELS_HOPPER_ROWS_PREFETCH_BUFFER_CUH
#define KERNELS_HOPPER_ROWS_PREFETCH_BUFFER_CUH

#include "kernels/hopper/rows/runs.cuh"

namespace streaming
{

// A thread's COUNT runs of a row that ends at column `end`.
template <int WIDTH, int COUNT> struct Columns {
    int first, step, end; // only the first run can start before column 0
    int whole;            // how many runs do not pass the end

    static __device__ Columns until(int first, int step, int end)
    {
        const int room = end - first - WIDTH;

        return {first, step, end, room < 0 ? 0 : min(COUNT, (int)((uint32_t)room / step) + 1)};
    }

    // By less than a step.
    __device__ Columns moved_back(int shift) const
    {
        const bool gains = whole < COUNT && start_of(whole) - shift + WIDTH <= end;

        return {first - shift, step, end, whole + gains};
    }

    __device__ int start_of(int run) const
    {
        return first + run * step;
    }

    // Whether the end falls inside the run after the whole ones.
    __device__ bool has_tail() const
    {
        return whole < COUNT && start_of(whole) < end;
    }
};

KERNEL_INLINE void await_prefetches()
{
    asm volatile("cp.async.wait_all;" ::: "memory");
}

// Other threads will ask for the same bytes as one that IS_REREAD, so its copies go through the
// first-level cache. Without that they would all queue at one slice of the second.
template <gemmd_type TYPE, int WIDTH, int COUNT, bool IS_REREAD> struct PrefetchBuffer {
    using Cols = Columns<WIDTH, COUNT>;
    using Kept = Run<TYPE, WIDTH>;
    static constexpr int PARTS = Kept::BYTES / VECTOR_BYTES, BYTES = BYTES_OF<TYPE>;

    static constexpr int PIECES = COUNT, PIECE_LENGTH = WIDTH;

    KERNEL_INLINE int place_of(int run, int i)
    {
        return run * WIDTH + i;
    }

    uint32_t offset; // of this thread's first vector; a warp's lie side by side

    __device__ explicit PrefetchBuffer(uint32_t block_offset)
        : offset(block_offset + (thread_id() / WARP_LANES * WARP_LANES * COUNT * PARTS +
                                 thread_id() % WARP_LANES) *
                                    VECTOR_BYTES)
    {
    }

    __device__ void get(int run, float *values) const
    {
        Kept kept;

        FOR_EACH_INDEX(part, PARTS)
            kept.set_vector(4 * part, slot(run, part));
        kept.decode(values);
    }

    __device__ void clear() const
    {
        FOR_EACH_INDEX(run, COUNT)
            put(run, {});
    }

    // Fetches the row that starts at element `index`. What passes the end in the run after the
    // whole ones becomes zeros; runs after that are zeros or as they were, and columns before 0 are
    // arbitrary.
    __device__ void fetch(const tensor &operand, uint64_t index, const Cols &cols) const
    {
        const uint64_t first = operand.address + (index + cols.first) * BYTES;

        if (TYPE == GEMMD_F32 && operand.type != TYPE)
            with_format(operand.type, [&](auto format) {
                if constexpr (decltype(format)::type != TYPE && TYPE == GEMMD_F32)
                    convert<decltype(format)::type>(operand, index, cols);
            });
        else if (first % VECTOR_BYTES == 0 && first >= operand.address)
            start_copies(first, cols);
        else
            realign(first, cols);
    }

  private:
    __device__ uint4 &slot(int run, int part) const
    {
        return shared_at<uint4>(offset + (run * PARTS + part) * WARP_LANES * VECTOR_BYTES);
    }

    __device__ void put(int run, const Kept &kept) const
    {
        FOR_EACH_INDEX(part, PARTS) {
            const uint32_t *words = kept.words + 4 * part;

            slot(run, part) = {words[0], words[1], words[2], words[3]};
        }
    }

    __device__ void start_copy(int run, int part, uint64_t from, int bytes) const
    {
        const uint32_t to = shared_address(&slot(run, part));

        from += part * VECTOR_BYTES;
        if constexpr (IS_REREAD)
            asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from),
                         "r"(bytes)
                         : "memory");
        else
            asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from),
                         "r"(bytes)
                         : "memory");
    }

    __device__ void start_copies(uint64_t first, const Cols &cols) const
    {
        const uint32_t step = cols.step * BYTES;

        FOR_EACH_INDEX(run, COUNT) {
            FOR_EACH_INDEX(part, PARTS)
                if (run < cols.whole)
                    start_copy(run, part, first + run * step, VECTOR_BYTES);
        }
        if (cols.whole == COUNT)
            return;
        FOR_EACH_INDEX(part, PARTS) {
            const int bytes = (cols.end - cols.start_of(cols.whole)) * BYTES - part * VECTOR_BYTES;

            if (bytes > 0)
                start_copy(cols.whole, part, first + cols.whole * step, min(bytes, VECTOR_BYTES));
            else
                slot(cols.whole, part) = {};
        }
    }

    // Through registers, a few runs at a time, and those near the row's ends element by element.
    __device__ void realign(uint64_t first, const Cols &cols) const
    {
        constexpr int AT_ONCE = 2, MARGIN = VECTOR_BYTES / BYTES;
        const auto is_inner = [&](int run) {
            return cols.start_of(run) >= MARGIN && cols.start_of(run) + WIDTH + MARGIN <= cols.end;
        };

        NO_UNROLL
        for (int base = 0; base < COUNT; base += AT_ONCE) {
            typename Kept::Around around[AT_ONCE] = {};

            FOR_EACH_INDEX(i, AT_ONCE)
                if (is_inner(base + i))
                    around[i].load(first - first % VECTOR_BYTES + (base + i) * cols.step * BYTES);
            FOR_EACH_INDEX(i, AT_ONCE)
                put(base + i, Kept::cut_from(around[i], first % VECTOR_BYTES));
        }
        NO_UNROLL
        for (int run = 0; run < COUNT && cols.start_of(run) < cols.end; run++) {
            Kept kept;

            if (is_inner(run))
                continue;
            kept.load_part(first + run * cols.step * BYTES, cols.start_of(run), cols.end);
            put(run, kept);
        }
    }

    template <gemmd_type FROM>
    __device__ void put_converted(int run, const Run<FROM, WIDTH> &given) const
    {
        float values[WIDTH];

        given.decode(values);
        put(run, Kept::encode(values));
    }

    // Runs of FP8 that are whole and aligned are loaded all at once, and the rest by elements.
    template <gemmd_type FROM>
    __device__ void convert(const tensor &operand, uint64_t index, const Cols &cols) const
    {
        using Given = Run<FROM, WIDTH>;
        const uint64_t first = operand.address + (index + cols.first) * BYTES_OF<FROM>;
        const uint32_t step = cols.step * BYTES_OF<FROM>;
        int run = 0;

        if (Given::BYTES == 4 && first % Given::BYTES == 0 && first >= operand.address) {
            Given given[COUNT] = {};

            FOR_EACH_INDEX(i, COUNT)
                if (i < cols.whole)
                    given[i].load(first + i * step);
            FOR_EACH_INDEX(i, COUNT)
                put_converted(i, given[i]);
            run = cols.has_tail() ? cols.whole : COUNT;
        }
        _Pragma("unroll 2") for (; run < COUNT; run++)
        {
            Given given;

            given.load_part(first + run * step, cols.start_of(run), cols.end);
            put_converted(run, given);
        }
    }
};

// Makes each of a thread's values combined(value, first's, second's). Those are prefetch buffers,
// or tables.
template <typename Source, typename Combine>
KERNEL_INLINE void combine(float *values, const Source &first, const Source &second,
                           Combine combined)
{
    FOR_EACH_INDEX(piece, Source::PIECES) {
        float firsts[Source::PIECE_LENGTH], seconds[Source::PIECE_LENGTH];

        first.get(piece, firsts);
        second.get(piece, seconds);
        FOR_EACH_INDEX(i, Source::PIECE_LENGTH) {
            float &value = values[Source::place_of(piece, i)];

            value = combined(value, firsts[i], seconds[i]);
        }
    }
}

template <typename Source, typename Combine>
KERNEL_INLINE void combine(float *values, const Source &source, Combine combined)
{
    combine(values, source, source,
            [&](float value, float other, float) { return combined(value, other); });
}

} // namespace streaming

#endif
