// A panel is one step of k of a tile's lines of A or B, in shared memory. Its lines run along k
// however the operand lies.
#ifndef KERNELS_PORTABLE_MATRIX_PANEL_H
#define KERNELS_PORTABLE_MATRIX_PANEL_H

#include "kernels/portable/matrix/cores.h"

namespace
{

constexpr uint32_t BANKS_BYTES = 128;

KERNEL_INLINE uint32_t smaller(uint64_t a, uint32_t b)
{
    return a < b ? (uint32_t)a : b;
}

template <int BYTES> struct Unsigned;
template <> struct Unsigned<1> {
    using Type = uint8_t;
};
template <> struct Unsigned<2> {
    using Type = uint16_t;
};
template <> struct Unsigned<4> {
    using Type = uint32_t;
};

template <int LINES_, int STEP_BYTES_, int ELEMENT_BYTES_, int THREADS_> struct Panel {
    static constexpr uint32_t LINES = LINES_, STEP_BYTES = STEP_BYTES_, THREADS = THREADS_;
    static constexpr uint32_t ELEMENT_BYTES = ELEMENT_BYTES_, BYTES = LINES * STEP_BYTES;
    static constexpr uint32_t DEPTH = STEP_BYTES / ELEMENT_BYTES;
    static constexpr uint32_t LINE_CHUNKS = STEP_BYTES / CHUNK_BYTES;
    static constexpr int CHUNK_ELEMENTS = CHUNK_BYTES / ELEMENT_BYTES;
    static constexpr int THREAD_CHUNKS = LINES * LINE_CHUNKS / THREADS;
    static constexpr uint32_t PASS_LINES = THREADS / LINE_CHUNKS;

    static_assert(THREAD_CHUNKS * THREADS * CHUNK_BYTES == BYTES, "the threads share it evenly");
    static_assert(THREAD_CHUNKS == 1 || PASS_LINES % SWIZZLE_LINES == 0,
                  "a thread's chunks are evenly spaced in a swizzled operand too");
};

// Chunks change places within each 128 bytes. The first term puts one chunk of eight neighbouring
// lines, which are read together, in different banks. The second does so for the lines that
// neighbouring threads write when they transpose an operand.
template <typename P> KERNEL_INLINE constexpr uint32_t offset_in(uint32_t line, uint32_t byte)
{
    const uint32_t for_reads = P::STEP_BYTES < BANKS_BYTES ? line / 2 % 4 : line;
    const uint32_t for_transposes = line / (P::ELEMENT_BYTES == 1 ? 16 : 8) * 2;

    return (line * P::STEP_BYTES + byte) ^ (for_reads ^ for_transposes) % 8 * CHUNK_BYTES;
}

// The offset that lies further by that of some lines and bytes, which must have no bit in common
// with those of the first. For constants this leaves a few registers and the instructions' own
// offsets.
KERNEL_INLINE uint32_t moved_by(uint32_t offset, uint32_t move)
{
    return (offset ^ move % BANKS_BYTES) + move / BANKS_BYTES * BANKS_BYTES;
}

template <typename P> KERNEL_INLINE uint32_t moved(uint32_t offset, uint32_t lines, uint32_t bytes)
{
    return moved_by(offset, offset_in<P>(lines, bytes));
}

// How a thread brings its chunks of each panel of one tile.
struct Loader {
    bool is_mn_major;     // neighbours in memory are of different lines
    uint32_t quick_steps; // those from here on are gathered element by element
    uint64_t start, step_bytes;
    uint32_t first, spacing, last; // of the chunks, from the step's start
    uint32_t to;
};

// Along k, a thread has a chunk of every so many lines. Across, it has a chunk of lines at each of
// some neighbouring k, and four neighbouring threads read 64 bytes together.
template <typename P> KERNEL_INLINE Coord first_spot(bool is_mn_major, uint32_t thread)
{
    constexpr uint32_t GROUPS = P::LINES / P::CHUNK_ELEMENTS, NEAR = GROUPS < 4 ? GROUPS : 4;
    constexpr uint32_t PIECES = P::DEPTH / P::THREAD_CHUNKS;

    if (!is_mn_major)
        return {thread / P::LINE_CHUNKS, thread % P::LINE_CHUNKS * P::CHUNK_ELEMENTS};
    return {(thread / (NEAR * PIECES) * NEAR + thread % NEAR) * P::CHUNK_ELEMENTS,
            thread / NEAR % PIECES * P::THREAD_CHUNKS};
}

template <typename P> KERNEL_INLINE uint64_t bytes_to(const tensor &input, place at)
{
    return swizzled_index(&input, at) * P::ELEMENT_BYTES;
}

template <typename P> KERNEL_INLINE bool has_whole_chunks(const tensor &input, uint64_t start)
{
    constexpr uint64_t MAX_PITCH = INT32_MAX / (P::LINES > P::DEPTH ? P::LINES : P::DEPTH);
    const uint64_t pitch =
        (input.col_stride == 1 ? input.row_stride : input.col_stride) * P::ELEMENT_BYTES;

    return (input.col_stride == 1 || input.row_stride <= 1) && pitch <= MAX_PITCH &&
           (start | pitch) % LOAD_ALIGNMENT == 0;
}

// Lines past the last repeat others, and their accumulators are dropped. A chunk that lies across
// the last line stays within the operand as long as enough of k follows it.
template <typename P>
KERNEL_INLINE Loader loader_of(const tensor &input, place origin, uint32_t lines, uint32_t k)
{
    Loader loader;

    loader.is_mn_major = input.col_stride != 1;
    loader.start = input.address + bytes_to<P>(input, origin);
    loader.step_bytes = bytes_to<P>(input, {0, P::DEPTH, 0, 0});

    const uint32_t spared = loader.is_mn_major && lines % P::CHUNK_ELEMENTS ? P::CHUNK_ELEMENTS : 0;
    loader.quick_steps =
        has_whole_chunks<P>(input, loader.start) && k > spared ? (k - spared) / P::DEPTH : 0;

    const Coord coord = first_spot<P>(loader.is_mn_major, opaque(thread_id()));
    const uint32_t last_line =
        lines - 1 - (loader.is_mn_major ? (lines - 1) % P::CHUNK_ELEMENTS : 0);
    const uint32_t line = coord.row < last_line ? coord.row : last_line;
    loader.first = (uint32_t)bytes_to<P>(input, {line, coord.col, 0, 0});
    loader.spacing = (uint32_t)bytes_to<P>(
        input, {loader.is_mn_major ? 0 : P::PASS_LINES, loader.is_mn_major ? 1u : 0u, 0, 0});
    loader.last = loader.is_mn_major ? UINT32_MAX
                                     : (uint32_t)bytes_to<P>(input, {last_line, coord.col, 0, 0});
    loader.to = offset_in<P>(coord.row, coord.col * P::ELEMENT_BYTES);
    return loader;
}

template <typename P> struct Fetched {
    Chunk chunks[P::THREAD_CHUNKS];
};

KERNEL_INLINE uint32_t chunk_offset(const Loader &loader, uint32_t first, int chunk)
{
    const uint32_t offset = first + chunk * loader.spacing;

    return offset < loader.last ? offset : loader.last;
}

// Starts the loads of a step, and does not wait for them.
template <typename P>
KERNEL_INLINE void fetch(const Loader &loader, uint32_t step, Fetched<P> &fetched)
{
    const uint32_t first = opaque(loader.first);

    FOR_EACH_INDEX(i, P::THREAD_CHUNKS)
        fetched.chunks[i] = any_chunk();
    if (step >= loader.quick_steps)
        return;
    FOR_EACH_INDEX(i, P::THREAD_CHUNKS)
        fetched.chunks[i] =
            load_chunk(loader.start + step * loader.step_bytes, chunk_offset(loader, first, i));
}

// A word of one line, from chunks that each hold one k of many lines.
template <typename P>
KERNEL_INLINE uint32_t transposed_word(const Fetched<P> &fetched, int line, int word)
{
    if constexpr (P::ELEMENT_BYTES >= 4) {
        constexpr int WORDS = P::ELEMENT_BYTES / 4;

        return fetched.chunks[word / WORDS][line * WORDS + word % WORDS];
    } else {
        constexpr int SHARING = 4 / P::ELEMENT_BYTES, BITS = 8 * P::ELEMENT_BYTES;
        uint32_t bits = 0;

        FOR_EACH_INDEX(i, SHARING < P::THREAD_CHUNKS ? SHARING : P::THREAD_CHUNKS) {
            const uint32_t among = fetched.chunks[word * SHARING + i][line / SHARING];

            bits |= (among >> line % SHARING * BITS) % (1u << BITS) << i * BITS;
        }
        return bits;
    }
}

template <typename P>
KERNEL_INLINE void store_transposed(const Fetched<P> &fetched, char *panel, uint32_t to)
{
    constexpr int PIECE_BYTES = P::THREAD_CHUNKS * P::ELEMENT_BYTES;

    static_assert(PIECE_BYTES <= CHUNK_BYTES, "one store takes a thread's piece of a line");
    FOR_EACH_INDEX(line, P::CHUNK_ELEMENTS) {
        char *at = panel + moved<P>(to, line, 0);

        if constexpr (PIECE_BYTES < 4) {
            *(typename Unsigned<PIECE_BYTES>::Type *)at = transposed_word(fetched, line, 0);
        } else {
            Vector<uint32_t, PIECE_BYTES / 4> piece;

            FOR_EACH_INDEX(word, PIECE_BYTES / 4)
                piece[word] = transposed_word(fetched, line, word);
            *(decltype(piece) *)at = piece;
        }
    }
}

// `count` elements that lie `spacing` bytes apart, and then zeros.
template <typename P>
KERNEL_INLINE Chunk gather_chunk(uint64_t address, uint64_t spacing, uint32_t count)
{
    constexpr int UNIT = P::ELEMENT_BYTES < 4 ? P::ELEMENT_BYTES : 4;
    constexpr int UNITS = P::ELEMENT_BYTES / UNIT;
    Chunk chunk = {};

    FOR_EACH_INDEX(i, P::CHUNK_ELEMENTS) {
        FOR_EACH_INDEX(unit, UNITS) {
            const int byte = (i * UNITS + unit) * UNIT;
            const uint32_t bits = load_global<typename Unsigned<UNIT>::Type>(address + unit * UNIT);

            chunk[byte / 4] |= ((uint32_t)i < count ? bits : 0) << byte % 4 * 8;
        }
        address += i + 1u < count ? spacing : 0;
    }
    return chunk;
}

// For the end of k, and for an operand that cannot be loaded in chunks.
template <typename P>
KERNEL_INLINE void gather_panel(const tensor &input, const Loader &loader, uint32_t lines,
                                uint32_t k, uint32_t step, char *panel)
{
    NO_UNROLL
    for (uint32_t i = opaque(thread_id()); i < P::LINES * P::LINE_CHUNKS; i += P::THREADS) {
        const uint32_t line = loader.is_mn_major ? i % P::LINES : i / P::LINE_CHUNKS;
        const uint32_t chunk = loader.is_mn_major ? i / P::LINES : i % P::LINE_CHUNKS;
        const uint32_t depth = step * P::DEPTH + chunk * P::CHUNK_ELEMENTS;
        Chunk gathered = {};

        if (line < lines && depth < k)
            gathered = gather_chunk<P>(loader.start + bytes_to<P>(input, {line, depth, 0, 0}),
                                       bytes_to<P>(input, {0, 1, 0, 0}), k - depth);
        *(Chunk *)(panel + offset_in<P>(line, chunk * CHUNK_BYTES)) = gathered;
    }
}

// Completes what fetch() started, if it started anything.
template <typename P>
KERNEL_INLINE void store_fetched(const Loader &loader, uint32_t step, const Fetched<P> &fetched,
                                 char *panel)
{
    const uint32_t to = opaque(loader.to);

    if (step >= loader.quick_steps)
        return;
    if (loader.is_mn_major)
        return store_transposed(fetched, panel, to);
    FOR_EACH_INDEX(i, P::THREAD_CHUNKS)
        *(Chunk *)(panel + moved<P>(to, i * P::PASS_LINES, 0)) = fetched.chunks[i];
}

} // namespace

#endif
