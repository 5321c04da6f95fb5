/* Showing the daemon which GPUs this process could use without it. */
#ifndef CLIENT_NODE_PROOF_H
#define CLIENT_NODE_PROOF_H

#include <gemmd/gemmd.h>

#include "gemmd.pb-c.h"

/* Fills in the answer to a query, and opens the wanted node if it can; else *fd is -1. Whether this
 * succeeds or not, node_proof_clear() must follow. */
gemmd_status node_proof_make(const Gemmd__NodeQuery *query, Gemmd__NodeProof *proof, int *fd);
void node_proof_clear(Gemmd__NodeProof *proof, int fd);

#endif
