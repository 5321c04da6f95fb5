/* How the hipBLASLt library works. Its descriptors hold whatever the program sets (descriptors.c).
 * A call translates them into a gemmd_problem with the program's pointers (product.c, transform.c,
 * rows.c), and checks that by the daemon's own rules (request.c). It then enters a session, takes a
 * plan from the session's cache (plans.c), and submits it in the order of the program's stream,
 * through libgemmd-interop. The C++ API, in the folder ext, keeps copies of descriptors and takes
 * the same way (stored_product.c).
 *
 * A session is the process's connection for one of its devices, and there is one more for threads
 * that have no device. All handles share them. A session connects when it is first used, and again
 * after it has lost the daemon. */
#ifndef HIPBLASLT_SESSION_H
#define HIPBLASLT_SESSION_H

#include <gemmd/interop.h>

#include "client-lib/hipblaslt/plans.h"
#include "client-lib/hipblaslt/request.h"

struct session;

/* Locks and connects the current device's. If that succeeds, session_leave() must follow, with the
 * outcome of what was done, which it returns. */
gemmd_status session_enter(struct session **session);
gemmd_status session_leave(struct session *session, gemmd_status status);

const gemmd_device_info *session_device(const struct session *session);
gemmd_status session_stream(struct session *session, hipStream_t native, gemmd_stream **stream);
gemmd_status session_plan(struct session *session, const gemmd_problem *problem,
                          struct plan_hints hints, gemmd_plan *plan);

/* Solutions are ranked for operands on the device. This says whether requests have them there. */
bool session_can_pin(const struct session *session);

/* Lists the solutions for a problem, whichever the hints name. */
gemmd_status session_rank(struct session *session, const gemmd_problem *problem,
                          struct plan_hints hints, struct ranked_solutions *ranked);

/* Binds a request whose problem has been checked, and queues it if it has anything to write. */
gemmd_status session_submit(struct session *session, const char *function,
                            const struct request *request, struct plan_hints hints,
                            hipStream_t native);

/* Checks the problem, enters a session and submits. */
gemmd_status request_run(const char *function, struct request *request, hipStream_t native);

/* These count handles, and the last to go disconnects. Releasing waits for the session's requests.
 * It needs no entering, and does only the counting if the session's device is not current. */
void session_retain(struct session *session);
gemmd_status session_release(struct session *session);

/* Closes every import of the allocation that holds the pointer. */
void sessions_forget(const void *pointer);

#endif
