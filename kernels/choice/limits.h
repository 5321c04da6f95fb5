#ifndef KERNELS_CHOICE_LIMITS_H
#define KERNELS_CHOICE_LIMITS_H

/* The most that one device has. */
#define MAX_SOLUTIONS 320

/* The index of a choice that there is not, which happens only where split-K or stream-K is forced.
 */
#define NO_SOLUTION MAX_SOLUTIONS

#endif
