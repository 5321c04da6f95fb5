/* The problems that a device's solutions are checked on, by the daemon and by gemmctl selftest.
 * Products are of small integers, so that every right solution gives the same bits. */
#ifndef KERNELS_REFERENCE_PROBES_H
#define KERNELS_REFERENCE_PROBES_H

#include "kernels/reference/sample.h"

/* The quick ones come first: a few small problems for each type and operation. */
unsigned probe_count(bool only_quick);
struct recipe probe_recipe(unsigned index);

/* Judges one solution after another on a sample, and spares the work for a result seen before. */
struct examiner {
    struct sample sample;
    unsigned char *passed, *latest; /* copies of the output */
    bool has_passed;
};

/* On success examiner_close() must follow. */
gemmd_status examiner_open(struct examiner *examiner, unsigned probe, struct reason *why);
void examiner_close(struct examiner *examiner);

/* A probe has one output, whose `after` the caller must fill. */
gemmd_role examiner_output(const struct examiner *examiner);
bool examiner_passes(struct examiner *examiner, struct reason *fault);

#endif
