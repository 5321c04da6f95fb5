// Row operations and the copy. A block's threads form teams, one to a row. They combine through
// shared memory, so nothing depends on the size of a wave.
#include "kernels/common/rows.h"
#include "kernels/portable/catalogue.h"

namespace
{

KERNEL_INLINE double sum_of(double a, double b)
{
    return a + b;
}

KERNEL_INLINE float larger_of(float a, float b)
{
    return a > b ? a : b;
}

// Every thread of the block must call this. All of a team get its result.
template <auto combine, typename Number>
KERNEL_INLINE Number reduce_team(Number value, uint32_t team_size)
{
    BLOCK_SHARED Number partial[PORTABLE_THREADS];
    const uint32_t member = thread_id() % team_size;

    partial[thread_id()] = value;
    block_barrier();
    for (uint32_t half = team_size / 2; half > 0; half /= 2) {
        if (member < half)
            partial[thread_id()] = combine(partial[thread_id()], partial[thread_id() + half]);
        block_barrier();
    }
    value = partial[thread_id() - member];
    block_barrier();
    return value;
}

// One thread's part of a row. A team past the last row gets an empty one, to reach the barriers.
struct Part {
    place first;
    uint64_t end;
};

#define FOR_EACH_PLACE(at, part) \
    for (place at = (part).first; at.col < (part).end; at.col += args.threads_per_row)

KERNEL_INLINE uint64_t team_number(const rows_args &args, uint64_t tile)
{
    return (tile * PORTABLE_THREADS + thread_id()) / args.threads_per_row;
}

KERNEL_INLINE Part part_of(const rows_args &args, uint64_t row)
{
    Part part = {row_origin(&args, row), row < row_count(&args) ? args.n : 0};

    part.first.col = thread_id() % args.threads_per_row;
    return part;
}

KERNEL_INLINE float logit_at(const rows_args &args, const place &at)
{
    if (at.col >= visible_columns(&args, at.row))
        return NEGATIVE_INFINITY;
    return logit(&args, tensor_get(&args.x, at),
                 args.mask.address ? tensor_get(&args.mask, at) : 0.0f);
}

KERNEL_INLINE void softmax(const rows_args &args, const Part &part)
{
    float largest = NEGATIVE_INFINITY;
    double sum = 0;

    FOR_EACH_PLACE(at, part)
        largest = larger_of(logit_at(args, at), largest);
    largest = reduce_team<larger_of>(largest, args.threads_per_row);
    FOR_EACH_PLACE(at, part)
        sum += softmax_value(logit_at(args, at), largest, 1.0f);

    const float inverse_sum = 1.0f / (float)reduce_team<sum_of>(sum, args.threads_per_row);
    FOR_EACH_PLACE(at, part)
        tensor_set(&args.y, at, softmax_value(logit_at(args, at), largest, inverse_sum));
}

KERNEL_INLINE void normalise(const rows_args &args, const Part &part)
{
    double mean = 0, squares = 0;

    if (args.subtracts_mean) {
        FOR_EACH_PLACE(at, part)
            mean += tensor_get(&args.x, at);
        mean = reduce_team<sum_of>(mean, args.threads_per_row) / (double)args.n;
    }
    FOR_EACH_PLACE(at, part) {
        const double centred = tensor_get(&args.x, at) - mean;

        squares += centred * centred;
    }

    const float invvar =
        inverse_deviation(&args, reduce_team<sum_of>(squares, args.threads_per_row));
    FOR_EACH_PLACE(at, part) {
        float value = (tensor_get(&args.x, at) - (float)mean) * invvar;

        if (args.gamma.address)
            value *= tensor_get(&args.gamma, at);
        if (args.bias.address)
            value += tensor_get(&args.bias, at);
        tensor_set(&args.y, at, value);
    }
    if (part.first.col == 0 && part.end > 0)
        store_statistics(&args, part.first, (float)mean, invvar);
}

KERNEL_INLINE float amax_of_piece(const rows_args &args, uint64_t piece)
{
    const uint64_t length = uint64_t{args.threads_per_row} * AMAX_ELEMENTS_PER_THREAD;
    const uint64_t pieces_per_row = (args.n + length - 1) / length;
    const uint64_t start = piece % pieces_per_row * length;
    Part part = part_of(args, piece / pieces_per_row);
    float largest = 0.0f;

    part.first.col += start;
    if (part.end > start + length)
        part.end = start + length;
    FOR_EACH_PLACE(at, part)
        largest = max_magnitude(largest, tensor_get(&args.x, at));
    return largest;
}

struct alignas(16) Chunk {
    uint64_t halves[2];
};

template <typename Unit> KERNEL_INLINE void copy_as(const copy_args &args)
{
    const uint64_t threads = uint64_t{block_count()} * PORTABLE_THREADS;

    for (uint64_t i = uint64_t{block_id()} * PORTABLE_THREADS + thread_id();
         i < args.bytes / sizeof(Unit); i += threads)
        ((Unit *)args.to)[i] = ((const Unit *)args.from)[i];
}

} // namespace

#define FOR_EACH_TILE(tile)                                                    \
    for (uint64_t tile = args.tiles.first + block_id(); tile < args.tiles.end; \
         tile += block_count())

KERNEL(portable_softmax, PORTABLE_THREADS, rows_args)
{
    FOR_EACH_TILE(tile)
        softmax(args, part_of(args, team_number(args, tile)));
}

KERNEL(portable_normalise, PORTABLE_THREADS, rows_args)
{
    FOR_EACH_TILE(tile)
        normalise(args, part_of(args, team_number(args, tile)));
}

// Each block writes its own maximum to its own column of Y.
KERNEL(portable_amax, PORTABLE_THREADS, rows_args)
{
    float largest = 0.0f;

    FOR_EACH_TILE(tile)
        largest = max_magnitude(largest, amax_of_piece(args, team_number(args, tile)));
    largest = reduce_team<max_magnitude>(largest, PORTABLE_THREADS);
    if (thread_id() == 0 && args.y.address)
        tensor_set(&args.y, {0, block_id(), 0, 0}, largest);
}

KERNEL(portable_copy, PORTABLE_THREADS, copy_args)
{
    if ((args.from | args.to | args.bytes) % sizeof(Chunk) == 0)
        copy_as<Chunk>(args);
    else
        copy_as<uint8_t>(args);
}
