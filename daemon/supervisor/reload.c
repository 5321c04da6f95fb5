#include "daemon/supervisor/reload.h"

#include "daemon/base/log.h"
#include "daemon/base/systemd.h"
#include "daemon/supervisor/config/state.h"
#include "daemon/supervisor/relay.h"
#include "daemon/supervisor/report.h"
#include "daemon/supervisor/workers/watchdog.h"

static void log_changes(const struct config_changes *changes)
{
    log_line(LEVEL_INFO, "the config is reloaded");
    for (size_t i = 0; i < changes->applied_count; i++)
        log_line(LEVEL_INFO, "%s has its new value", changes->applied[i]);
    for (size_t i = 0; i < changes->deferred_count; i++)
        log_line(LEVEL_WARNING, "%s keeps its old value until the daemon restarts",
                 changes->deferred[i]);
}

static gemmd_status read_and_apply(struct config_changes *changes, struct reason *why)
{
    static struct config fresh;
    gemmd_status status = config_load(&fresh, &supervisor.source, why);

    if (status == GEMMD_OK) {
        config_update(&supervisor.config, &fresh, changes);
        relay_diagnostics();
        watchdog_start();
        log_changes(changes);
    } else {
        reason_set(why, "the old config stays in force: %s", why->text);
        log_line(LEVEL_ERROR, "%s", why->text);
    }
    config_clear(&fresh);
    return status;
}

gemmd_status reload_config(struct config_changes *changes, struct reason *why)
{
    bool is_running = supervisor.ready && !supervisor.stopping;

    if (is_running)
        systemd_notify_reloading();

    gemmd_status status = read_and_apply(changes, why);
    supervisor.reload_error = status == GEMMD_OK ? (struct reason){""} : *why;
    report_status_to_systemd();
    if (is_running)
        systemd_notify_ready();
    return status;
}

void reload_for_admin(struct admin_request *pending)
{
    Gemmd__Reloaded reloaded = GEMMD__RELOADED__INIT;
    Gemmd__Reply reply = GEMMD__REPLY__INIT;
    struct config_changes changes;
    struct reason why;
    gemmd_status status = reload_config(&changes, &why);

    if (status != GEMMD_OK) {
        admin_request_fail(pending, status, &why);
        return;
    }
    reloaded.applied = (char **)changes.applied;
    reloaded.n_applied = changes.applied_count;
    reloaded.needs_restart = (char **)changes.deferred;
    reloaded.n_needs_restart = changes.deferred_count;
    reply.body_case = GEMMD__REPLY__BODY_RELOADED;
    reply.reloaded = &reloaded;
    admin_request_reply(pending, &reply);
}
