#ifndef DAEMON_ACTIVITY_H
#define DAEMON_ACTIVITY_H

#include "gemmd.pb-c.h"
#include "proto/base/reason.h"

/* Answers a GetActivity with the clients, problems and buffers that use the most. */
gemmd_status activity_answer(const Gemmd__Request *request, struct reason *why);

#endif
