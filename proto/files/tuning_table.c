/* docs/gemmctl.md describes the format. A release that only adds keys or flaws calls its format
 * 1.1, 1.2 and so on, and earlier ones pass over what they do not know. In a format that this
 * release knows whole, an unknown key is a slip of the pen and is refused. */
#include "proto/files/tuning_table.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "proto/base/printable.h"
#include "proto/base/util.h"
#include "proto/files/yaml_reader.h"
#include "proto/words.h"

#define FORMAT 1
#define FORMAT_TEXT "1"
#define LAST_DATE INT64_C(253402300799) /* the end of the year 9999 */
#define LONGEST_US 1e12

#define KEYS(name, ...)                                      \
    static const struct word name##_table[] = {__VA_ARGS__}; \
    static const struct vocabulary name = {name##_table, COUNT_OF(name##_table)}

enum key {
    KEY_FORMAT,
    KEY_DEVICES,
    KEY_ARCHITECTURE,
    KEY_CHIP,
    KEY_COMPUTE_UNITS,
    KEY_PROBLEMS,
    KEY_PROBLEM,
    KEY_CHOSEN,
    KEY_TIMINGS,
    KEY_RELEASE,
    KEY_DATE,
    KEY_COUNT
};

KEYS(table_keys, {KEY_FORMAT, "format"}, {KEY_DEVICES, "devices"});
KEYS(device_keys, {KEY_ARCHITECTURE, "architecture"}, {KEY_CHIP, "chip"},
     {KEY_COMPUTE_UNITS, "compute_units"}, {KEY_PROBLEMS, "problems"});
KEYS(entry_keys, {KEY_PROBLEM, "problem"}, {KEY_CHOSEN, "chosen"}, {KEY_TIMINGS, "timings_us"},
     {KEY_RELEASE, "release"}, {KEY_DATE, "date"});

static const char *key_name(enum key key)
{
    if (key < KEY_ARCHITECTURE)
        return word_name(&table_keys, key);
    return word_name(key < KEY_PROBLEM ? &device_keys : &entry_keys, key);
}

static gemmd_status check_text(const char *name, const char *text, size_t least, size_t most,
                               struct reason *why)
{
    size_t length = strlen(text);

    if (length < least || length > most || !is_printable_text(text))
        return REFUSE(why, GEMMD_INVALID, "its %s must be %zu to %zu printable characters", name,
                      least, most);
    return GEMMD_OK;
}

gemmd_status tuning_check(const Gemmd__Tuning *tuning, struct reason *why)
{
    TRY(check_text("architecture", tuning->architecture, 1, MAX_TUNING_NAME_LENGTH, why));
    TRY(check_text("chip", tuning->chip, 0, MAX_TUNING_NAME_LENGTH, why));
    TRY(check_text("release", tuning->release, 0, MAX_TUNING_NAME_LENGTH, why));
    TRY(check_text("problem", tuning->problem, 1, MAX_TUNING_PROBLEM_LENGTH, why));
    if (tuning->n_timings == 0 || tuning->n_timings > MAX_TIMINGS)
        return REFUSE(why, GEMMD_INVALID, "it must have 1 to %d timings", MAX_TIMINGS);
    for (size_t i = 0; i < tuning->n_timings; i++) {
        const Gemmd__Timing *timing = tuning->timings[i];

        TRY(check_text("solution", timing->solution, 1, MAX_TUNING_NAME_LENGTH, why));
        TRY(check_text("flaw", timing->flaw, 0, MAX_TUNING_NAME_LENGTH, why));
        if (!isfinite(timing->ns) || timing->ns < 0 || (timing->ns == 0 && !*timing->flaw))
            return REFUSE(why, GEMMD_INVALID, "the time of %s must be above 0", timing->solution);
    }
    return GEMMD_OK;
}

struct reading {
    struct yaml_reader *yaml;
    Gemmd__TuningList *list;
    size_t capacity;
    bool has_format, is_later;
    const yaml_node_t *values[KEY_COUNT]; /* of the table, device and entry being read */
};

#define MISTAKE(reading, ...) REFUSE((reading)->yaml->why, GEMMD_INVALID, __VA_ARGS__)
#define NO_MEMORY(reading) REFUSE((reading)->yaml->why, GEMMD_NO_MEMORY, "out of memory")

static gemmd_status read_keys(struct reading *reading, const yaml_node_t *node, const char *what,
                              const struct vocabulary *keys)
{
    const yaml_node_t *value;
    const char *name;
    uint32_t key, seen = 0;

    TRY(yaml_expect(reading->yaml, node, YAML_MAPPING_NODE, what));
    for (size_t i = 0; i < keys->count; i++)
        reading->values[keys->words[i].number] = NULL;
    for (size_t i = 0; i < yaml_count(node); i++) {
        TRY(yaml_pair(reading->yaml, node, i, &name, &value));
        if (!word_parse(keys, name, &key)) {
            if (reading->is_later)
                continue;
            return MISTAKE(reading, "%s has the unknown key \"%.60s\"; it must be %s", what, name,
                           word_choices(keys).text);
        }
        if (seen & 1u << key)
            return MISTAKE(reading, "%s is given twice", name);
        seen |= 1u << key;
        reading->values[key] = yaml_is_null(value) ? NULL : value;
    }
    reading->yaml->line = node->start_mark.line + 1;
    return GEMMD_OK;
}

static gemmd_status require(struct reading *reading, enum key key, const char *what)
{
    const yaml_node_t *value = reading->values[key];

    if (!value || (value->type == YAML_SCALAR_NODE && value->data.scalar.length == 0))
        return MISTAKE(reading, "%s has no %s", what, key_name(key));
    return GEMMD_OK;
}

/* Empty if the key is absent. */
static gemmd_status text_of(struct reading *reading, enum key key, const char **text)
{
    *text = "";
    return reading->values[key]
               ? yaml_text(reading->yaml, reading->values[key], key_name(key), text)
               : GEMMD_OK;
}

static gemmd_status keep_text(struct reading *reading, const char *text, char **kept)
{
    char *copy = strdup(text);

    if (!copy)
        return NO_MEMORY(reading);
    *kept = copy;
    return GEMMD_OK;
}

static gemmd_status read_text(struct reading *reading, enum key key, char **kept)
{
    const char *text;

    TRY(text_of(reading, key, &text));
    return keep_text(reading, text, kept);
}

static gemmd_status read_compute_units(struct reading *reading, uint32_t *units)
{
    const char *text;
    char *end;

    TRY(text_of(reading, KEY_COMPUTE_UNITS, &text));

    uint64_t count = strtoull(text, &end, 10);
    if (*text && (!isdigit((unsigned char)*text) || *end || count > UINT32_MAX))
        return MISTAKE(reading, "compute_units is \"%.40s\" but must be a whole number", text);
    *units = (uint32_t)count;
    return GEMMD_OK;
}

/* The other forms are how YAML libraries write a time again. */
static gemmd_status read_date(struct reading *reading, int64_t *seconds)
{
    static const char *const forms[] = {"%Y-%m-%dT%T%z", "%Y-%m-%d %T%z", "%Y-%m-%dT%T.000%z",
                                        "%Y-%m-%dT%T",   "%Y-%m-%d %T",   "%Y-%m-%d"};
    const char *text;

    TRY(text_of(reading, KEY_DATE, &text));
    for (size_t i = 0; *text && i < COUNT_OF(forms); i++) {
        struct tm parts = {0};
        const char *end = strptime(text, forms[i], &parts);
        long offset = parts.tm_gmtoff;

        if (end && !*end && parts.tm_year >= 70) {
            *seconds = timegm(&parts) - offset;
            return GEMMD_OK;
        }
    }
    return *text ? MISTAKE(reading, "date is \"%.40s\" but must be like 2026-01-31T12:00:00Z", text)
                 : GEMMD_OK;
}

static gemmd_status read_timing(struct reading *reading, const yaml_node_t *timings, size_t index,
                                Gemmd__Timing *timing)
{
    const yaml_node_t *value;
    const char *solution, *text;
    char *end;

    TRY(yaml_pair(reading->yaml, timings, index, &solution, &value));
    TRY(keep_text(reading, solution, &timing->solution));
    TRY(yaml_text(reading->yaml, value, "a timing", &text));
    if (strcmp(text, "wrong") == 0 || strcmp(text, "faulted") == 0 ||
        (reading->is_later && isalpha((unsigned char)*text)))
        return keep_text(reading, text, &timing->flaw);

    double us = strtod(text, &end);
    if (end == text || *end || !(us >= 0 && us <= LONGEST_US))
        return MISTAKE(reading,
                       "%.80s has \"%.40s\" but must have microseconds, as in 12.5, or the word "
                       "wrong or faulted",
                       solution, text);
    timing->ns = round(us * NS_PER_US);
    return GEMMD_OK;
}

static gemmd_status read_timings(struct reading *reading, Gemmd__Tuning *tuning)
{
    const yaml_node_t *timings = reading->values[KEY_TIMINGS];

    TRY(yaml_expect(reading->yaml, timings, YAML_MAPPING_NODE, key_name(KEY_TIMINGS)));
    tuning->timings = calloc(yaml_count(timings) + 1, sizeof(Gemmd__Timing *));
    for (size_t i = 0; i < yaml_count(timings); i++) {
        Gemmd__Timing *timing = tuning->timings ? malloc(sizeof *timing) : NULL;

        if (!timing)
            return NO_MEMORY(reading);
        gemmd__timing__init(timing);
        tuning->timings[tuning->n_timings++] = timing;
        TRY(read_timing(reading, timings, i, timing));
    }
    return GEMMD_OK;
}

/* The file names its choice, since tools that rewrite YAML may sort the timings. */
static gemmd_status put_chosen_first(struct reading *reading, Gemmd__Tuning *tuning)
{
    const char *chosen;

    TRY(text_of(reading, KEY_CHOSEN, &chosen));
    for (size_t i = 0; *chosen && i < tuning->n_timings; i++) {
        Gemmd__Timing *timing = tuning->timings[i];

        if (strcmp(timing->solution, chosen) == 0 && !*timing->flaw) {
            memmove(tuning->timings + 1, tuning->timings, i * sizeof(Gemmd__Timing *));
            tuning->timings[0] = timing;
            return GEMMD_OK;
        }
    }
    return *chosen
               ? MISTAKE(reading, "chosen is \"%.80s\", which has no time in timings_us", chosen)
               : GEMMD_OK;
}

static gemmd_status add_tuning(struct reading *reading, Gemmd__Tuning **tuning)
{
    Gemmd__TuningList *list = reading->list;

    if (list->n_tunings == reading->capacity) {
        size_t capacity = 2 * reading->capacity + 16;
        Gemmd__Tuning **grown = reallocarray(list->tunings, capacity, sizeof(Gemmd__Tuning *));

        if (!grown)
            return NO_MEMORY(reading);
        list->tunings = grown;
        reading->capacity = capacity;
    }
    *tuning = malloc(sizeof **tuning);
    if (!*tuning)
        return NO_MEMORY(reading);
    gemmd__tuning__init(*tuning);
    list->tunings[list->n_tunings++] = *tuning;
    return GEMMD_OK;
}

static gemmd_status read_entry(struct reading *reading, const yaml_node_t *node)
{
    Gemmd__Tuning *tuning;

    TRY(read_keys(reading, node, "an entry", &entry_keys));
    TRY(require(reading, KEY_PROBLEM, "an entry"));
    TRY(require(reading, KEY_TIMINGS, "an entry"));
    TRY(add_tuning(reading, &tuning));
    TRY(read_text(reading, KEY_ARCHITECTURE, &tuning->architecture));
    TRY(read_text(reading, KEY_CHIP, &tuning->chip));
    TRY(read_compute_units(reading, &tuning->compute_units));
    TRY(read_text(reading, KEY_PROBLEM, &tuning->problem));
    TRY(read_text(reading, KEY_RELEASE, &tuning->release));
    TRY(read_date(reading, &tuning->tuned_at));
    TRY(read_timings(reading, tuning));
    TRY(put_chosen_first(reading, tuning));
    reading->yaml->line = node->start_mark.line + 1;
    if (tuning_check(tuning, reading->yaml->why) != GEMMD_OK)
        return MISTAKE(reading, "this entry cannot be stored: %s", reading->yaml->why->text);
    return GEMMD_OK;
}

static gemmd_status read_list(struct reading *reading, enum key key,
                              gemmd_status (*read_item)(struct reading *, const yaml_node_t *))
{
    const yaml_node_t *list = reading->values[key];

    if (!list)
        return GEMMD_OK;
    TRY(yaml_expect(reading->yaml, list, YAML_SEQUENCE_NODE, key_name(key)));
    for (size_t i = 0; i < yaml_count(list); i++)
        TRY(read_item(reading, yaml_item(reading->yaml, list, i)));
    return GEMMD_OK;
}

static gemmd_status read_device(struct reading *reading, const yaml_node_t *node)
{
    TRY(read_keys(reading, node, "a device", &device_keys));
    TRY(require(reading, KEY_ARCHITECTURE, "a device"));
    return read_list(reading, KEY_PROBLEMS, read_entry);
}

/* Before anything else, since the rest of a later format may look like a mistake. */
static gemmd_status read_format(struct reading *reading, const yaml_node_t *root)
{
    const char *text;
    char *end;

    reading->yaml->line = root->start_mark.line + 1;
    reading->values[KEY_FORMAT] = yaml_find(reading->yaml, root, key_name(KEY_FORMAT));
    if (!reading->values[KEY_FORMAT])
        return MISTAKE(reading, "this is not a table of tuning results: it has no \"format: %d\"",
                       FORMAT);
    TRY(text_of(reading, KEY_FORMAT, &text));

    double format = strtod(text, &end);
    if (*end || !(format >= 1))
        return MISTAKE(reading, "format is \"%.40s\" but must be %d", text, FORMAT);
    if (format >= FORMAT + 1)
        return REFUSE(reading->yaml->why, GEMMD_UNSUPPORTED,
                      "format %.40s is from a newer gemmd; release %s reads format %d", text,
                      GEMMD_RELEASE, FORMAT);
    reading->has_format = true;
    reading->is_later = format > FORMAT;
    return GEMMD_OK;
}

static gemmd_status read_table(struct yaml_reader *yaml, const yaml_node_t *root, void *context)
{
    struct reading *reading = context;

    reading->yaml = yaml;
    TRY(read_format(reading, root));
    TRY(read_keys(reading, root, "the table", &table_keys));
    return read_list(reading, KEY_DEVICES, read_device);
}

gemmd_status tuning_table_read(const char *name, const char *text, size_t bytes,
                               Gemmd__TuningList **list, struct reason *why)
{
    struct reading reading = {.list = malloc(sizeof *reading.list)};
    size_t line;

    *list = NULL;
    if (!reading.list)
        return REFUSE(why, GEMMD_NO_MEMORY, "no memory to read %s", name);
    gemmd__tuning_list__init(reading.list);

    gemmd_status status = yaml_read(text, bytes, read_table, &reading, &line, why);
    if (status != GEMMD_OK)
        reason_set(why, "%s:%zu: %s", name, line, why->text);
    if (status == GEMMD_OK && !reading.has_format)
        status = REFUSE(why, GEMMD_INVALID, "%s is empty, and not a table of tuning results", name);
    if (status == GEMMD_OK)
        *list = reading.list;
    else
        gemmd__tuning_list__free_unpacked(reading.list, NULL);
    return status;
}

/* After a failure it does nothing, so that only the end need be checked. */
struct writing {
    yaml_emitter_t emitter;
    yaml_event_t event;
    bool ok;
};

#define EMIT(writing, kind, ...)                                                         \
    ((writing)->ok = (writing)->ok &&                                                    \
                     yaml_##kind##_event_initialize(&(writing)->event, ##__VA_ARGS__) && \
                     yaml_emitter_emit(&(writing)->emitter, &(writing)->event))

static void emit_styled(struct writing *writing, const char *text, yaml_scalar_style_t style)
{
    EMIT(writing, scalar, NULL, NULL, (const yaml_char_t *)text, -1, true, true, style);
}

static void emit_plain(struct writing *writing, enum key key, const char *text)
{
    emit_styled(writing, key_name(key), YAML_ANY_SCALAR_STYLE);
    emit_styled(writing, text, YAML_ANY_SCALAR_STYLE);
}

/* Quoted if another reader could take it for a number, or this one for no value. */
static void emit_text(struct writing *writing, enum key key, const char *text)
{
    bool is_plain = isalpha((unsigned char)*text) && strcasecmp(text, "null") != 0;

    if (!*text)
        return;
    emit_styled(writing, key_name(key), YAML_ANY_SCALAR_STYLE);
    emit_styled(writing, text, is_plain ? YAML_ANY_SCALAR_STYLE : YAML_DOUBLE_QUOTED_SCALAR_STYLE);
}

static void open_list(struct writing *writing, enum key key)
{
    emit_styled(writing, key_name(key), YAML_ANY_SCALAR_STYLE);
    EMIT(writing, sequence_start, NULL, NULL, true, YAML_BLOCK_SEQUENCE_STYLE);
}

static void open_mapping(struct writing *writing, yaml_mapping_style_t style)
{
    EMIT(writing, mapping_start, NULL, NULL, true, style);
}

static void emit_timings(struct writing *writing, const Gemmd__Tuning *tuning)
{
    char us[32];

    emit_styled(writing, key_name(KEY_TIMINGS), YAML_ANY_SCALAR_STYLE);
    open_mapping(writing, YAML_FLOW_MAPPING_STYLE);
    for (size_t i = 0; i < tuning->n_timings; i++) {
        const Gemmd__Timing *timing = tuning->timings[i];

        snprintf(us, sizeof us, "%.3f", fmin(fmax(timing->ns, 1) / NS_PER_US, LONGEST_US));
        emit_styled(writing, timing->solution, YAML_ANY_SCALAR_STYLE);
        emit_styled(writing, *timing->flaw ? timing->flaw : us, YAML_ANY_SCALAR_STYLE);
    }
    EMIT(writing, mapping_end);
}

static void emit_entry(struct writing *writing, const Gemmd__Tuning *tuning)
{
    time_t seconds = tuning->tuned_at < LAST_DATE ? tuning->tuned_at : LAST_DATE;
    struct tm parts;
    char date[32];

    open_mapping(writing, YAML_BLOCK_MAPPING_STYLE);
    emit_text(writing, KEY_PROBLEM, tuning->problem);
    if (tuning->n_timings && !*tuning->timings[0]->flaw)
        emit_text(writing, KEY_CHOSEN, tuning->timings[0]->solution);
    emit_timings(writing, tuning);
    emit_text(writing, KEY_RELEASE, tuning->release);
    if (seconds > 0 && strftime(date, sizeof date, "%FT%TZ", gmtime_r(&seconds, &parts)))
        emit_plain(writing, KEY_DATE, date);
    EMIT(writing, mapping_end);
}

static bool share_device(const Gemmd__Tuning *a, const Gemmd__Tuning *b)
{
    return strcmp(a->architecture, b->architecture) == 0 && strcmp(a->chip, b->chip) == 0 &&
           a->compute_units == b->compute_units;
}

/* The first tuning's device, with all its entries. */
static void emit_device(struct writing *writing, Gemmd__Tuning *const *tunings, size_t count,
                        bool *written)
{
    char units[16];

    open_mapping(writing, YAML_BLOCK_MAPPING_STYLE);
    emit_text(writing, KEY_ARCHITECTURE, tunings[0]->architecture);
    emit_text(writing, KEY_CHIP, tunings[0]->chip);
    snprintf(units, sizeof units, "%" PRIu32, tunings[0]->compute_units);
    if (tunings[0]->compute_units)
        emit_plain(writing, KEY_COMPUTE_UNITS, units);
    open_list(writing, KEY_PROBLEMS);
    for (size_t i = 0; i < count; i++) {
        if (share_device(tunings[0], tunings[i])) {
            emit_entry(writing, tunings[i]);
            written[i] = true;
        }
    }
    EMIT(writing, sequence_end);
    EMIT(writing, mapping_end);
}

/* The document's start is marked, so that tables can be joined with cat. */
static void emit_table(struct writing *writing, Gemmd__Tuning *const *tunings, size_t count,
                       bool *written)
{
    EMIT(writing, stream_start, YAML_UTF8_ENCODING);
    EMIT(writing, document_start, NULL, NULL, NULL, false);
    open_mapping(writing, YAML_BLOCK_MAPPING_STYLE);
    emit_plain(writing, KEY_FORMAT, FORMAT_TEXT);
    open_list(writing, KEY_DEVICES);
    for (size_t i = 0; i < count; i++)
        if (!written[i])
            emit_device(writing, tunings + i, count - i, written + i);
    EMIT(writing, sequence_end);
    EMIT(writing, mapping_end);
    EMIT(writing, document_end, true);
    EMIT(writing, stream_end);
}

gemmd_status tuning_table_write(FILE *file, Gemmd__Tuning *const *tunings, size_t count,
                                struct reason *why)
{
    bool *written = calloc(count + 1, sizeof *written);
    struct writing writing = {.ok = true};
    gemmd_status status = GEMMD_OK;

    if (!written || !yaml_emitter_initialize(&writing.emitter)) {
        free(written);
        return REFUSE(why, GEMMD_NO_MEMORY, "out of memory");
    }
    yaml_emitter_set_output_file(&writing.emitter, file);
    yaml_emitter_set_unicode(&writing.emitter, true);
    yaml_emitter_set_width(&writing.emitter, -1);
    fputs("# Tuning results, for 'gemmctl tuning import'.\n", file);
    emit_table(&writing, tunings, count, written);
    if (fflush(file) != 0 || ferror(file))
        status = REFUSE(why, GEMMD_LIMIT, "%m");
    else if (!writing.ok)
        status = REFUSE(why, GEMMD_INVALID, "a result holds text that is not UTF-8");
    yaml_emitter_delete(&writing.emitter);
    free(written);
    return status;
}
