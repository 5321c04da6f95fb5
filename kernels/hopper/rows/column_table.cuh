// Gamma or the bias, for a block whose rows are not aligned alike, so that a thread has other
// columns of each. A cell holds a column and those that are whole steps after it. However a row
// shifts, a thread then reads a cell for each place in its runs, as many loads as from a prefetch
// buffer.
#ifndef KERNELS_HOPPER_ROWS_COLUMN_TABLE_CUH
#define KERNELS_HOPPER_ROWS_COLUMN_TABLE_CUH

#include "kernels/hopper/rows/prefetch_buffer.cuh"

namespace streaming
{

template <gemmd_type TYPE, int WIDTH, int COUNT> struct ColumnTable {
    using Cols = Columns<WIDTH, COUNT>;
    using Cell = Run<TYPE, COUNT>;
    static constexpr int PART_BYTES = Cell::ALIGNMENT, PARTS = Cell::BYTES / PART_BYTES;
    static constexpr int MARGIN = ALIGNED_VECTORS * WIDTH;

    struct alignas(PART_BYTES) Part {
        uint32_t words[PART_BYTES / 4];
    };

    // A thread's values come in pieces, as from a prefetch buffer.
    static constexpr int PIECES = WIDTH, PIECE_LENGTH = COUNT;

    KERNEL_INLINE int place_of(int piece, int i)
    {
        return i * WIDTH + piece;
    }

    const Cols &cols;
    uint32_t offset;
    int first_col; // of the block, in a row that is not shifted

    // For the whole block, which must then pass a barrier. The vector starts at element `index`.
    __device__ void fill(const tensor &operand, uint64_t index) const
    {
        with_format(operand.type, [&](auto format) {
            constexpr gemmd_type FROM = decltype(format)::type;

            _Pragma("unroll 3") for (int cell = thread_id(); cell < cols.step + MARGIN;
                                     cell += blockDim.x)
                put(cell, load<FROM>(operand.address + index * BYTES_OF<FROM>, cell));
        });
    }

    __device__ void get(int piece, float *values) const
    {
        Cell whole;

        FOR_EACH_INDEX(i, PARTS) {
            const Part part = part_of(cols.first - first_col + MARGIN + piece, i);

            memcpy(whole.words + i * PART_BYTES / 4, &part, PART_BYTES);
        }
        whole.decode(values);
    }

  private:
    // Cells that are a run apart lie side by side, since a warp reads them together.
    __device__ Part &part_of(uint32_t cell, int part) const
    {
        const uint32_t runs = uint32_t(cols.step + MARGIN) / WIDTH;

        return shared_at<Part>(offset +
                               ((cell % WIDTH * PARTS + part) * runs + cell / WIDTH) * PART_BYTES);
    }

    __device__ void put(uint32_t cell, const Cell &whole) const
    {
        FOR_EACH_INDEX(i, PARTS) {
            Part part;

            memcpy(&part, whole.words + i * PART_BYTES / 4, PART_BYTES);
            part_of(cell, i) = part;
        }
    }

    // Columns outside the row repeat its ends, so that the loads need no branch.
    template <gemmd_type FROM> __device__ Cell load(uint64_t address, int cell) const
    {
        float values[COUNT];

        FOR_EACH_INDEX(run, COUNT) {
            const int col = first_col - MARGIN + cell + run * cols.step;
            Run<FROM, 1> one;

            one.load(address + min(max(col, 0), cols.end - 1) * BYTES_OF<FROM>);
            one.decode(values + run);
        }
        return Cell::encode(values);
    }
};

} // namespace streaming

#endif
