#include "daemon/worker/engine/state.h"

/* With an initialiser, all its megabytes would be in the program's file. */
struct engine engine;

void engine_state_init(void)
{
    pthread_mutex_init(&engine.lock, NULL);
    list_init(&engine.active);
    list_init(&engine.runnable);
    list_init(&engine.blocked_users);
    list_init(&engine.notifications);
    list_init(&engine.events.replies);
}
