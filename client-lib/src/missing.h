/* A buffer, plan or sequence is missing when a new worker has refused to make it again. No refusal
 * is final: the library keeps all that the object needs, and tries again at each use and each
 * recovery. */
#ifndef CLIENT_MISSING_H
#define CLIENT_MISSING_H

#include "client-lib/src/conn.h"

/* These three are for within an exchange. The first makes it again in a new worker, and the second
 * does so only if it is missing. The third sets the error of a missing one, and returns its status.
 */
gemmd_status object_restore(struct object *object);
gemmd_status object_restore_if_missing(struct object *object);
gemmd_status object_missing_error(const struct object *object);

#endif
