/* Queues many products in as few of the daemon's grouped requests as its limits allow. */
#ifndef HIPBLASLT_GROUP_H
#define HIPBLASLT_GROUP_H

#include "client-lib/hipblaslt/session.h"

/* The request that is being put together. */
struct group {
    struct session *session;
    gemmd_stream *stream;
    struct plan_hints hints;
    gemmd_plan first_plan;
    size_t product_count, own_plan_count, arg_count;
    gemmd_arg args[GEMMD_MAX_ARGS];
};

/* Solutions are ranked for one product, so the hints' solution and split-K are passed over. */
gemmd_status group_start(struct group *group, struct session *session, struct plan_hints hints,
                         hipStream_t native);

/* `call` is the request's, from request_bind(). A full group is queued first. */
gemmd_status group_add(struct group *group, const struct request *request, const struct call *call);

/* Queues what has been added. */
gemmd_status group_flush(struct group *group);

#endif
