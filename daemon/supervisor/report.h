#ifndef DAEMON_REPORT_H
#define DAEMON_REPORT_H

#include "daemon/base/channel.h"

/* Answers a GetReport with every device's state and counters. */
void report_send(struct channel *channel, uint64_t id);

#endif
