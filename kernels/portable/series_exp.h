/* exp() in double from arithmetic alone, for AMD's GPUs, where we have no maths library. */
#ifndef KERNELS_PORTABLE_SERIES_EXP_H
#define KERNELS_PORTABLE_SERIES_EXP_H

KERNEL_INLINE double series_exp(double x)
{
    const double ln2_high = 0x1.62e42fefp-1, ln2_low = 0x1.473de6af278edp-34;

    if (!(x > -1000 && x < 1000))
        return x < 0 ? 0 : x * 0x1p1023;

    /* x = doublings * ln 2 + rest, where |rest| < 0.35, so that 14 terms suffice. */
    const double doublings = __builtin_rint(x * 0x1.71547652b82fep0);
    const double rest = x - doublings * ln2_high - doublings * ln2_low;
    double sum = 1;

    for (int term = 14; term > 0; term--)
        sum = 1 + sum * rest / term;
    return __builtin_ldexp(sum, (int)doublings);
}

#endif
