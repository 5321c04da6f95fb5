/* How busy a GPU is with the work of all processes, as its driver last measured it. These give a
 * percentage, or UTILISATION_UNKNOWN, and are for one thread only. */
#ifndef DAEMON_UTILISATION_H
#define DAEMON_UTILISATION_H

#include "daemon/device/device.h"

int nvml_utilisation(const struct device_info *info);
int amdgpu_utilisation(const struct device_info *info);

#endif
