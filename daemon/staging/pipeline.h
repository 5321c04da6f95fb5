/* This folder divides a call into parts, for two purposes. window.h describes a part for both.
 *
 * Staging is for a matmul with large operands in host buffers. partition_choice.c picks a partition
 * (partition.h), which divides it into pieces that fit the device's staging memory. This file turns
 * the partition into steps on three streams, so that one piece is copied to the device and another
 * back while a third is computed. layout.h packs the operands for those copies.
 *
 * Slicing is for a request that would hold the device too long. slices.h divides it into slices,
 * which the engine launches one at a time, so that other clients' work can run between them.
 *
 * Neither ever divides a sum, so each part's result is final. */
#ifndef DAEMON_STAGING_PIPELINE_H
#define DAEMON_STAGING_PIPELINE_H

#include "daemon/staging/partition.h"

#define ANY_SOLUTION (-1)

/* Whether the solution of that index can run every piece. */
bool pipeline_suits(const struct partition *partition, const struct catalogue *catalogue,
                    unsigned solution);

/* With ANY_SOLUTION each piece gets its best. Returns the index of the last piece's. */
unsigned pipeline_lower(const struct partition *partition, const struct catalogue *catalogue,
                        int solution, const struct target *target, struct steps *steps);

#endif
