/* Reports on the state of the daemon and its devices. */
#ifndef DAEMON_REPORT_H
#define DAEMON_REPORT_H

#include "daemon/supervisor/clients/admin_request.h"

/* Answers a GetReport with every device's state and counters. */
void report_send(struct admin_request *pending);

/* Updates the line that `systemctl status` shows. */
void report_status_to_systemd(void);

#endif
