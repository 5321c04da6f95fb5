#ifndef DAEMON_REPORT_H
#define DAEMON_REPORT_H

#include "daemon/supervisor/errand.h"

/* Answers a GetReport with every device's state and counters. */
void report_send(struct errand *errand);

#endif
