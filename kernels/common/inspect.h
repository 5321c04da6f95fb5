/* Questions about a tensor's values. Each element gets a score, and the answer is the highest. */
#ifndef KERNELS_COMMON_INSPECT_H
#define KERNELS_COMMON_INSPECT_H

#include "kernels/common/args.h"

/* A unit of work is this many elements of one stored line. */
#define INSPECT_RUN 8

/* These answer 0, or the complement of the first such element's number in the stored order. */
#define FIND_NON_FINITE 1
#define FIND_NAN 2
#define FIND_DIFFERENCE 3 /* from the expected tensor, or not finite */
/* This answers with the bits of a double. */
#define FIND_LARGEST_MAGNITUDE 4
/* The tensor is one line of 64-bit scores. */
#define FIND_HIGHEST_SCORE 5

struct inspect_args {
    struct tensor tensor; /* of a complex one's parts, whose indices are twice as large */
    uint64_t expected;    /* the address of one that is laid out alike */
    uint64_t line_length, lines, batch, outer_batch;
    double relative_tolerance, absolute_tolerance;
    uint64_t scores; /* where each block leaves its highest */
    uint32_t question;
    uint16_t components, lines_are_columns;
};

KERNEL_INLINE uint64_t inspect_unit_count(const struct inspect_args *args)
{
    return (args->line_length + INSPECT_RUN - 1) / INSPECT_RUN * args->lines * args->batch *
           args->outer_batch;
}

/* `line` is numbered through the whole batch. */
KERNEL_INLINE struct place inspected_place(const struct inspect_args *args, uint64_t line,
                                           uint64_t along)
{
    struct place place = place_of_row(line, args->lines, args->batch);

    place.col = args->lines_are_columns ? place.row : along;
    place.row = args->lines_are_columns ? along : place.row;
    return place;
}

#ifdef KERNEL_DOUBLE

KERNEL_INLINE double magnitude_of(double value)
{
    return value < 0 ? -value : value;
}

KERNEL_INLINE bool differs_from_expected(const struct inspect_args *args, uint64_t index,
                                         double value)
{
    struct tensor other = args->tensor;

    other.address = args->expected;

    const double expected = element_get(&other, index);
    return !(magnitude_of(value - expected) <=
             args->absolute_tolerance + args->relative_tolerance * magnitude_of(expected));
}

KERNEL_INLINE uint64_t score_of(const struct inspect_args *args, uint64_t index, uint64_t number)
{
    if (args->question == FIND_HIGHEST_SCORE)
        return ((const uint64_t *)args->tensor.address)[index];

    const double value = element_get(&args->tensor, index), magnitude = magnitude_of(value);
    uint64_t bits;

    if (args->question == FIND_DIFFERENCE)
        return differs_from_expected(args, index, value) ? ~number : 0;
    if (args->question != FIND_LARGEST_MAGNITUDE)
        return (args->question == FIND_NAN ? value == value : value - value == 0) ? 0 : ~number;
    __builtin_memcpy(&bits, &magnitude, sizeof bits);
    return bits << 1 >> 1;
}

KERNEL_INLINE uint64_t higher_score(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

KERNEL_INLINE uint64_t inspect_unit(const struct inspect_args *args, uint64_t unit)
{
    const uint64_t runs = (args->line_length + INSPECT_RUN - 1) / INSPECT_RUN;
    const uint64_t line = unit / runs, first = unit % runs * INSPECT_RUN;
    struct place place = inspected_place(args, line, first);
    uint64_t highest = 0;

    for (uint64_t at = first; at < first + INSPECT_RUN && at < args->line_length; at++) {
        const uint64_t index = swizzled_index(&args->tensor, place) * args->components;

        for (uint32_t component = 0; component < args->components; component++)
            highest = higher_score(
                highest, score_of(args, index + component, line * args->line_length + at));
        place.row += args->lines_are_columns;
        place.col += !args->lines_are_columns;
    }
    return highest;
}

#endif
#endif
