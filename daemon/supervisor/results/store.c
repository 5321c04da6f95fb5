#include "daemon/supervisor/results/store.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/supervisor/results/store_rows.h"

#define BUSY_TIMEOUT_MS 2000

static struct {
    char path[PATH_MAX + 16];
    sqlite3 *db;
    bool may_save;
    struct reason why_not;
    bool needs_full_write; /* a save has failed, so the next must write everything */
} store;

const char *tuning_store_path(void)
{
    return store.path;
}

void tuning_store_close(void)
{
    sqlite3_close(store.db);
    store.db = NULL;
}

static gemmd_status refuse(int error, const char *action, struct reason *why)
{
    return REFUSE(why, GEMMD_LIMIT, "cannot %s %.200s: %s", action, store.path,
                  sqlite3_errstr(error));
}

static bool means_damage(int error)
{
    return error == SQLITE_CORRUPT || error == SQLITE_NOTADB || error == SQLITE_ERROR;
}

static int connect_to_file(void)
{
    int error =
        sqlite3_open_v2(store.path, &store.db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, NULL);

    if (error)
        return error;
    sqlite3_busy_timeout(store.db, BUSY_TIMEOUT_MS);
    return sqlite3_exec(store.db, "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON", NULL, NULL,
                        NULL);
}

/* SQLite finds a journal by its name, so that goes along. */
static gemmd_status move_damaged_file(int error, struct reason *why)
{
    static const char *const companions[] = {"-journal", "-wal", "-shm"};
    char aside[sizeof store.path + 48], from[sizeof aside + 16], to[sizeof from];
    long long number = time(NULL);

    tuning_store_close();
    do
        snprintf(aside, sizeof aside, "%s.damaged-%lld", store.path, number++);
    while (access(aside, F_OK) == 0);
    if (rename(store.path, aside) != 0 && errno != ENOENT)
        return REFUSE(why, GEMMD_LIMIT, "%.200s is damaged, and cannot be set aside: %m",
                      store.path);
    for (size_t i = 0; i < COUNT_OF(companions); i++) {
        snprintf(from, sizeof from, "%s%s", store.path, companions[i]);
        snprintf(to, sizeof to, "%s%s", aside, companions[i]);
        rename(from, to);
    }
    log_line(LEVEL_WARNING,
             "the tuning store is damaged (%s); it is kept as %s, and a new one begun",
             sqlite3_errstr(error), aside);
    return GEMMD_OK;
}

/* The lock lasts as long as the process. */
static gemmd_status lock_folder(const char *folder, struct reason *why)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (fd < 0)
        return REFUSE(why, GEMMD_INVALID, "cannot open %.200s: %m", folder);
    if (flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return GEMMD_OK;
    close(fd);
    return REFUSE(why, GEMMD_LIMIT, "another daemon keeps its state in %.200s", folder);
}

static gemmd_status load(bool is_ours, struct reason *why)
{
    int version = 0, error = connect_to_file();

    if (!error)
        error = rows_load(store.db, &version);
    if (version > STORE_SCHEMA_VERSION)
        return REFUSE(why, GEMMD_UNSUPPORTED,
                      "%.200s has schema %d, from a later release than this, which knows up to %d",
                      store.path, version, STORE_SCHEMA_VERSION);
    if (is_ours && means_damage(error))
        return move_damaged_file(error, why);
    return error ? refuse(error, "read", why) : GEMMD_OK;
}

gemmd_status tuning_store_open(const char *folder, struct reason *why)
{
    gemmd_status locked = lock_folder(folder, &store.why_not);

    snprintf(store.path, sizeof store.path, "%s/" STORE_FILE_NAME, folder);
    store.may_save = load(locked == GEMMD_OK, &store.why_not) == GEMMD_OK && locked == GEMMD_OK;
    if (!store.may_save)
        tuning_store_close();
    return tuning_store_save(NULL, 0, why);
}

/* An open file that has been removed or replaced would take writes that nobody could read. */
static int write_changes(Gemmd__Tuning *const *keys, size_t count)
{
    int has_moved = 0, error = SQLITE_OK;

    if (store.db)
        sqlite3_file_control(store.db, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    if (has_moved)
        tuning_store_close();
    if (!store.db) {
        store.needs_full_write = true;
        error = connect_to_file();
    }
    if (error)
        tuning_store_close();
    return error ? error : rows_save(store.db, store.needs_full_write, keys, count);
}

gemmd_status tuning_store_save(Gemmd__Tuning *const *keys, size_t count, struct reason *why)
{
    if (!store.may_save)
        return REFUSE(why, GEMMD_LIMIT, "%s", store.why_not.text);

    int error = write_changes(keys, count);
    if (means_damage(error)) {
        TRY(move_damaged_file(error, why));
        error = write_changes(keys, count);
    }
    store.needs_full_write = error != SQLITE_OK;
    return error ? refuse(error, "write", why) : GEMMD_OK;
}
