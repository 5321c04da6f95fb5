#include "daemon/worker/client/state.h"

struct worker worker;
