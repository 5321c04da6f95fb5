/* Recording the program's own HIP events, through the HIP that it has loaded. */
#ifndef HIPBLASLT_EVENTS_H
#define HIPBLASLT_EVENTS_H

#include "client-lib/hipblaslt/log.h"

/* A NULL event is passed over. */
gemmd_status event_record(hipEvent_t event, hipStream_t native);

#endif
