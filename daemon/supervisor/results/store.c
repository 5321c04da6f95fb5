#include "daemon/supervisor/results/store.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "daemon/base/log.h"

#define BUSY_TIMEOUT_MS 2000
#define STORE_FILE_NAME "tuning.db"
#define STORE_SCHEMA_VERSION 1
#define APPLICATION_ID 1734700388 /* "gemd" */
#define QUOTED(number) #number
#define AS_TEXT(number) QUOTED(number)

#define SQL_TRY(step)           \
    do {                        \
        int sql_error = (step); \
        if (sql_error)          \
            return sql_error;   \
    } while (0)

static const char schema[] =
    "CREATE TABLE results ("
    "  id INTEGER PRIMARY KEY,"
    "  architecture TEXT NOT NULL, chip TEXT NOT NULL, compute_units INTEGER NOT NULL,"
    "  problem TEXT NOT NULL,"
    "  release TEXT NOT NULL, tuned_at INTEGER NOT NULL, origin TEXT NOT NULL,"
    "  UNIQUE (architecture, chip, compute_units, problem));"
    "CREATE TABLE timings ("
    "  result INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,"
    "  rank INTEGER NOT NULL, solution TEXT NOT NULL, ns REAL NOT NULL, flaw TEXT NOT NULL,"
    "  PRIMARY KEY (result, rank)) WITHOUT ROWID;"
    "PRAGMA application_id = " AS_TEXT(APPLICATION_ID) ";"
                                                       "PRAGMA user_version = " AS_TEXT(
                                                           STORE_SCHEMA_VERSION);

enum statement {
    SELECT_RESULTS,
    SELECT_TIMINGS,
    DELETE_RESULT,
    INSERT_RESULT,
    INSERT_TIMING,
    STATEMENT_COUNT
};

static const char *const statement_texts[] = {
    [SELECT_RESULTS] = "SELECT architecture, chip, compute_units, problem, release, tuned_at,"
                       " origin, id FROM results ORDER BY id",
    [SELECT_TIMINGS] = "SELECT solution, ns, flaw FROM timings WHERE result = ? ORDER BY rank",
    [DELETE_RESULT] = "DELETE FROM results WHERE architecture = ? AND chip = ?"
                      " AND compute_units = ? AND problem = ?",
    [INSERT_RESULT] = "INSERT INTO results (architecture, chip, compute_units, problem, release,"
                      " tuned_at, origin) VALUES (?, ?, ?, ?, ?, ?, ?)",
    [INSERT_TIMING] = "INSERT INTO timings VALUES (?, ?, ?, ?, ?)",
};

struct statements {
    sqlite3_stmt *of[STATEMENT_COUNT];
};

static int prepare(sqlite3 *db, struct statements *statements)
{
    for (int i = 0; i < STATEMENT_COUNT; i++)
        SQL_TRY(sqlite3_prepare_v2(db, statement_texts[i], -1, &statements->of[i], NULL));
    return SQLITE_OK;
}

static void finalise(const struct statements *statements)
{
    for (int i = 0; i < STATEMENT_COUNT; i++)
        sqlite3_finalize(statements->of[i]);
}

static int execute(sqlite3 *db, const char *sql)
{
    return sqlite3_exec(db, sql, NULL, NULL, NULL);
}

static int read_number(sqlite3 *db, const char *sql, int *number)
{
    sqlite3_stmt *statement;

    SQL_TRY(sqlite3_prepare_v2(db, sql, -1, &statement, NULL));
    *number = sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_int(statement, 0) : 0;
    return sqlite3_finalize(statement);
}

/* 0 for an empty file. */
static int read_version(sqlite3 *db, int *version)
{
    int application, tables;

    SQL_TRY(read_number(db, "PRAGMA application_id", &application));
    SQL_TRY(read_number(db, "SELECT count(*) FROM sqlite_master", &tables));
    if (application != APPLICATION_ID)
        return tables ? SQLITE_NOTADB : SQLITE_OK;
    SQL_TRY(read_number(db, "PRAGMA user_version", version));
    return *version > 0 ? SQLITE_OK : SQLITE_CORRUPT;
}

static char *text_at(sqlite3_stmt *row, int column)
{
    const unsigned char *text = sqlite3_column_text(row, column);

    return (char *)(text ? text : (const unsigned char *)"");
}

/* A result's timings, with their texts copied, since the next row overwrites those. */
struct timings {
    Gemmd__Timing timings[MAX_TIMINGS], *list[MAX_TIMINGS];
    char solutions[MAX_TIMINGS][MAX_TUNING_NAME_LENGTH + 1],
        flaws[MAX_TIMINGS][MAX_TUNING_NAME_LENGTH + 1];
};

static int read_timings(sqlite3_stmt *select, struct timings *into, size_t *count)
{
    for (*count = 0; *count < MAX_TIMINGS && sqlite3_step(select) == SQLITE_ROW; ++*count) {
        Gemmd__Timing *timing = into->list[*count] = &into->timings[*count];

        COPY_TEXT(into->solutions[*count], text_at(select, 0));
        COPY_TEXT(into->flaws[*count], text_at(select, 2));
        gemmd__timing__init(timing);
        timing->solution = into->solutions[*count];
        timing->ns = sqlite3_column_double(select, 1);
        timing->flaw = into->flaws[*count];
    }
    return sqlite3_reset(select);
}

static int read_result(const struct statements *statements, struct list *entries)
{
    static struct timings timings;
    sqlite3_stmt *row = statements->of[SELECT_RESULTS];
    Gemmd__Tuning tuning = GEMMD__TUNING__INIT;

    sqlite3_bind_int64(statements->of[SELECT_TIMINGS], 1, sqlite3_column_int64(row, 7));
    SQL_TRY(read_timings(statements->of[SELECT_TIMINGS], &timings, &tuning.n_timings));
    tuning.timings = timings.list;
    tuning.architecture = text_at(row, 0);
    tuning.chip = text_at(row, 1);
    tuning.compute_units = (uint32_t)sqlite3_column_int64(row, 2);
    tuning.problem = text_at(row, 3);
    tuning.release = text_at(row, 4);
    tuning.tuned_at = sqlite3_column_int64(row, 5);
    tuning.origin = text_at(row, 6);

    struct result_entry *entry = result_entry_create(&tuning, false);
    if (!entry)
        return SQLITE_NOMEM;
    list_append(entries, &entry->node);
    return SQLITE_OK;
}

static int read_results(sqlite3 *db, struct statements *statements, struct list *entries)
{
    int is_sound;

    SQL_TRY(
        read_number(db, "SELECT integrity_check = 'ok' FROM pragma_integrity_check", &is_sound));
    if (!is_sound)
        return SQLITE_CORRUPT;
    SQL_TRY(prepare(db, statements));
    while (sqlite3_step(statements->of[SELECT_RESULTS]) == SQLITE_ROW)
        SQL_TRY(read_result(statements, entries));
    return sqlite3_reset(statements->of[SELECT_RESULTS]);
}

/* Adds all of the results to the table, or none. It reads no further than a version that is too
 * new. A file that is some other program's database is SQLITE_NOTADB. */
static int rows_load(sqlite3 *db, int *version)
{
    struct statements statements = {0};
    struct list entries;

    SQL_TRY(read_version(db, version));
    if (*version != STORE_SCHEMA_VERSION)
        return SQLITE_OK;
    list_init(&entries);

    int error = read_results(db, &statements, &entries);
    finalise(&statements);
    for (struct list *node; (node = list_take(&entries));)
        (error ? result_entry_free
               : result_table_add)(CONTAINER_OF(node, struct result_entry, node));
    return error;
}

static int run(sqlite3_stmt *statement)
{
    sqlite3_step(statement);
    return sqlite3_reset(statement);
}

static void bind_text(sqlite3_stmt *statement, int parameter, const char *text)
{
    sqlite3_bind_text(statement, parameter, text, -1, SQLITE_STATIC);
}

static sqlite3_stmt *with_key(sqlite3_stmt *statement, const Gemmd__Tuning *tuning)
{
    bind_text(statement, 1, tuning->architecture);
    bind_text(statement, 2, tuning->chip);
    sqlite3_bind_int64(statement, 3, tuning->compute_units);
    bind_text(statement, 4, tuning->problem);
    return statement;
}

static int insert(const struct statements *statements, const Gemmd__Tuning *tuning)
{
    sqlite3_stmt *result = with_key(statements->of[INSERT_RESULT], tuning);
    sqlite3_stmt *timing = statements->of[INSERT_TIMING];

    bind_text(result, 5, tuning->release);
    sqlite3_bind_int64(result, 6, tuning->tuned_at);
    bind_text(result, 7, tuning->origin);
    SQL_TRY(run(result));
    sqlite3_bind_int64(timing, 1, sqlite3_last_insert_rowid(sqlite3_db_handle(result)));
    for (size_t i = 0; i < tuning->n_timings; i++) {
        sqlite3_bind_int64(timing, 2, (sqlite3_int64)i);
        bind_text(timing, 3, tuning->timings[i]->solution);
        sqlite3_bind_double(timing, 4, tuning->timings[i]->ns);
        bind_text(timing, 5, tuning->timings[i]->flaw);
        SQL_TRY(run(timing));
    }
    return SQLITE_OK;
}

static int write_everything(sqlite3 *db, const struct statements *statements)
{
    SQL_TRY(execute(db, "DELETE FROM timings; DELETE FROM results"));
    LIST_FOR_EACH(node, &result_table.entries) {
        const struct result_entry *entry = CONTAINER_OF(node, struct result_entry, node);

        if (!entry->is_shipped)
            SQL_TRY(insert(statements, entry->tuning));
    }
    return SQLITE_OK;
}

static int write_keys(const struct statements *statements, Gemmd__Tuning *const *keys, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct result_entry *entry = result_table_find(keys[i]);

        SQL_TRY(run(with_key(statements->of[DELETE_RESULT], keys[i])));
        if (entry)
            SQL_TRY(insert(statements, entry->tuning));
    }
    return SQLITE_OK;
}

static int write_rows(sqlite3 *db, struct statements *statements, bool everything,
                      Gemmd__Tuning *const *keys, size_t count)
{
    int version = 0;

    SQL_TRY(execute(db, "BEGIN IMMEDIATE"));
    SQL_TRY(read_version(db, &version));
    if (version == 0)
        SQL_TRY(execute(db, schema));
    SQL_TRY(prepare(db, statements));
    SQL_TRY(everything || version == 0 ? write_everything(db, statements)
                                       : write_keys(statements, keys, count));
    return execute(db, "COMMIT");
}

/* In one transaction, which also makes the tables in an empty file. */
static int rows_save(sqlite3 *db, bool everything, Gemmd__Tuning *const *keys, size_t count)
{
    struct statements statements = {0};
    int error = write_rows(db, &statements, everything, keys, count);

    finalise(&statements);
    if (error)
        execute(db, "ROLLBACK");
    return error;
}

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
