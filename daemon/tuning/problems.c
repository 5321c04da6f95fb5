#include "daemon/tuning/problems.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

#include "daemon/base/log.h"
#include "daemon/tuning/choice_cache.h"
#include "daemon/tuning/ranking.h"
#include "kernels/ops/bench_line.h"

/* One problem's calls may differ in their kinds of buffer, and so in their choices. */
#define CHOICES_PER_PROBLEM 2

struct kept_choice {
    struct call_class class;
    struct choice choice;
};

struct entry {
    uint64_t serial, last_use, kin_hash;
    uint32_t generation; /* of the results that the choices rest on */
    unsigned next_to_replace;
    struct kept_choice choices[CHOICES_PER_PROBLEM];

    uint64_t wish_at_ns; /* it wants tuning once it has taken so long */
    bool is_in_bench_log;
    uint64_t profiled_calls, profiled_ns; /* before the profile log was switched on */
    struct problem_use use;
};

static struct {
    pthread_mutex_t lock;
    const struct catalogue *catalogue;
    struct counters *counters;
    void (*on_wish)(void);
    bool logs_bench, logs_profile;

    uint64_t clock;
    uint64_t hashes[MOST_PROBLEMS]; /* 0: the slot is empty */
    struct entry entries[MOST_PROBLEMS];
} problems = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `entry` */
#define FOR_EACH_ENTRY(entry)                                                              \
    for (struct entry *entry = problems.entries; entry < problems.entries + MOST_PROBLEMS; \
         entry++)                                                                          \
        if (problems.hashes[entry - problems.entries])
/* NOLINTEND(bugprone-macro-parentheses) */

void problems_init(const struct catalogue *catalogue, struct counters *counters,
                   void (*on_wish)(void))
{
    problems.catalogue = catalogue;
    problems.counters = counters;
    problems.on_wish = on_wish;
}

static void close_profile(struct entry *entry)
{
    const struct problem_use *use = &entry->use;
    struct problem_text line;

    if (problems.logs_profile && use->calls > entry->profiled_calls) {
        bench_line(&use->key, NULL, &line);
        log_record("profile", "calls=%" PRIu64 " device_us=%.0f: %s",
                   use->calls - entry->profiled_calls,
                   (double)(use->device_ns - entry->profiled_ns) / NS_PER_US, line.text);
    }
    entry->profiled_calls = use->calls;
    entry->profiled_ns = use->device_ns;
}

/* The one that has gone unused longest, but a stream of new sizes never displaces the heaviest. */
static unsigned slot_to_fill(unsigned first)
{
    const struct entry *entries = problems.entries;
    unsigned heaviest = first;

    for (unsigned slot = first; slot < first + PROBLEM_WAYS; slot++) {
        if (!problems.hashes[slot])
            return slot;
        if (entries[slot].use.device_ns > entries[heaviest].use.device_ns)
            heaviest = slot;
    }

    unsigned oldest = first + (heaviest == first);
    for (unsigned slot = first; slot < first + PROBLEM_WAYS; slot++)
        if (slot != heaviest && entries[slot].last_use < entries[oldest].last_use)
            oldest = slot;
    return oldest;
}

static struct entry *fill_slot(unsigned slot, uint64_t hash, const struct problem_key *key)
{
    struct entry *entry = &problems.entries[slot];

    if (problems.hashes[slot])
        close_profile(entry);
    else
        problems.counters->cached_problems++;
    problems.hashes[slot] = hash;
    *entry = (struct entry){.serial = ++problems.clock,
                            .kin_hash = key_kin_hash(key),
                            .wish_at_ns = FOR_GOOD,
                            .use.solution = -1};
    memcpy(&entry->use.key, key, key_bytes(key));
    return entry;
}

static struct entry *find_or_add(const struct problem_key *key)
{
    uint64_t hash = key_hash(key) | UINT64_C(1) << 63;
    unsigned first = hash % PROBLEM_SETS * PROBLEM_WAYS;

    for (unsigned slot = first; slot < first + PROBLEM_WAYS; slot++)
        if (problems.hashes[slot] == hash && keys_equal(&problems.entries[slot].use.key, key))
            return &problems.entries[slot];
    return fill_slot(slot_to_fill(first), hash, key);
}

static struct problem_ref ref_to(const struct entry *entry)
{
    return (struct problem_ref){(uint32_t)(entry - problems.entries), entry->serial};
}

static struct entry *follow(struct problem_ref ref)
{
    struct entry *entry = &problems.entries[ref.slot];

    return ref.serial && entry->serial == ref.serial ? entry : NULL;
}

static void log_bench_line(struct entry *entry, const struct call *call)
{
    struct problem_text line;

    entry->is_in_bench_log = true;
    bench_line(&entry->use.key, call->scalars, &line);
    log_record("bench", "%s", line.text);
}

/* A copy is only how data gets about, and has no bench command. */
struct problem_ref problems_count(const struct call *call, double flops)
{
    struct problem_key key;

    if (call->problem.op == GEMMD_OP_COPY || !key_of_call(call, &key))
        return (struct problem_ref){0};
    pthread_mutex_lock(&problems.lock);

    struct entry *entry = find_or_add(&key);
    struct problem_ref ref = ref_to(entry);
    entry->last_use = ++problems.clock;
    entry->use.calls++;
    entry->use.flops += flops;
    if (problems.logs_bench && !entry->is_in_bench_log)
        log_bench_line(entry, call);
    pthread_mutex_unlock(&problems.lock);
    return ref;
}

static void wish_at(struct entry *entry, uint64_t device_ns)
{
    entry->wish_at_ns = device_ns;
    if (entry->use.device_ns >= device_ns)
        problems.on_wish();
}

static struct choice choose_afresh(struct entry *entry, const struct call *call)
{
    struct ranking ranking;

    ranking_make(problems.catalogue, call, &entry->use.key, &ranking);
    entry->use.solution = (int)ranking.ranks[0].index;
    entry->use.basis = ranking.advice.basis;
    if (ranking.advice.basis == BASIS_TUNED)
        wish_at(entry, FOR_GOOD);
    else if (entry->wish_at_ns == FOR_GOOD && ranking.count > 1)
        wish_at(entry, entry->use.device_ns + 1);
    return (struct choice){ranking.ranks[0].index, ranking.ranks[0].expected_ns};
}

static struct choice choice_for(struct entry *entry, const struct call *call, bool *was_kept)
{
    uint32_t generation = results_generation(entry->kin_hash);
    struct call_class class = call_class_of(call);

    if (entry->generation != generation)
        memset(entry->choices, 0, sizeof entry->choices);
    entry->generation = generation;
    for (unsigned i = 0; i < CHOICES_PER_PROBLEM; i++) {
        *was_kept = memcmp(&entry->choices[i].class, &class, sizeof class) == 0;
        if (*was_kept)
            return entry->choices[i].choice;
    }

    struct kept_choice *kept = &entry->choices[entry->next_to_replace++ % CHOICES_PER_PROBLEM];
    *kept = (struct kept_choice){class, choose_afresh(entry, call)};
    return kept->choice;
}

struct choice problems_choose(struct problem_ref ref, const struct call *call)
{
    bool was_kept = false;

    pthread_mutex_lock(&problems.lock);

    struct entry *entry = follow(ref);
    struct choice choice = entry ? choice_for(entry, call, &was_kept)
                                 : choose(&(struct choice_cache){0}, problems.catalogue, call);
    count_up(was_kept ? &problems.counters->cache_hits : &problems.counters->cache_misses, 1);
    pthread_mutex_unlock(&problems.lock);
    return choice;
}

void problems_prepare(const struct problem_key *key)
{
    struct reason unused;
    struct call call;
    bool was_kept;

    if (key_call(key, NULL, &call, &unused) != GEMMD_OK || call_is_empty(&call))
        return;
    pthread_mutex_lock(&problems.lock);
    choice_for(find_or_add(key), &call, &was_kept);
    pthread_mutex_unlock(&problems.lock);
}

static bool has_wish(const struct entry *entry)
{
    return entry->use.device_ns >= entry->wish_at_ns;
}

void problems_charge(struct problem_ref ref, uint64_t device_ns)
{
    pthread_mutex_lock(&problems.lock);

    struct entry *entry = follow(ref);
    if (entry) {
        bool had_wish = has_wish(entry);

        entry->use.device_ns += device_ns;
        if (!had_wish && has_wish(entry))
            problems.on_wish();
    }
    pthread_mutex_unlock(&problems.lock);
}

struct problem_ref problems_next_wish(struct problem_use *use)
{
    struct problem_ref ref = {0};
    uint64_t most_ns = 0;

    pthread_mutex_lock(&problems.lock);
    FOR_EACH_ENTRY(entry) {
        if (has_wish(entry) && entry->use.device_ns > most_ns) {
            most_ns = entry->use.device_ns;
            ref = ref_to(entry);
        }
    }
    if (ref.serial)
        *use = follow(ref)->use;
    pthread_mutex_unlock(&problems.lock);
    return ref;
}

void problems_put_off(struct problem_ref ref, uint64_t device_ns)
{
    pthread_mutex_lock(&problems.lock);

    struct entry *entry = follow(ref);
    if (entry)
        wish_at(entry, device_ns == FOR_GOOD ? FOR_GOOD : entry->use.device_ns + device_ns);
    pthread_mutex_unlock(&problems.lock);
}

struct weight {
    struct problem_ref ref;
    uint64_t device_ns;
};

static int heaviest_first(const void *left, const void *right)
{
    const struct weight *a = left, *b = right;

    return (a->device_ns < b->device_ns) - (a->device_ns > b->device_ns);
}

/* The engine waits for this lock, so the sorting is done without it. */
size_t problems_list(struct problem_use *uses, size_t most)
{
    struct weight weights[MOST_PROBLEMS];
    size_t count = 0, given = 0;

    pthread_mutex_lock(&problems.lock);
    FOR_EACH_ENTRY(entry)
        weights[count++] = (struct weight){ref_to(entry), entry->use.device_ns};
    pthread_mutex_unlock(&problems.lock);
    qsort(weights, count, sizeof *weights, heaviest_first);
    for (size_t i = 0; i < count && given < most; i++) {
        pthread_mutex_lock(&problems.lock);
        if (follow(weights[i].ref))
            uses[given++] = follow(weights[i].ref)->use;
        pthread_mutex_unlock(&problems.lock);
    }
    return given;
}

void problems_set_logs(bool bench, bool profile)
{
    pthread_mutex_lock(&problems.lock);
    FOR_EACH_ENTRY(entry) {
        entry->is_in_bench_log &= bench;
        if (profile != problems.logs_profile)
            close_profile(entry);
    }
    problems.logs_bench = bench;
    problems.logs_profile = profile;
    pthread_mutex_unlock(&problems.lock);
}
