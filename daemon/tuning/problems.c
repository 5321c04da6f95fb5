#include "daemon/tuning/problems.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

#include "daemon/base/log.h"
#include "daemon/tuning/ranking.h"
#include "kernels/ops/bench_line.h"

/* One problem's calls may differ in their kinds of buffer, and so in their choices. */
#define CHOICES_PER_PROBLEM 2

struct kept_choice {
    struct call_class class;
    struct choice choice;
};

struct entry {
    /* Set when the slot is filled. */
    uint64_t serial, kin_hash;
    struct problem_key key;

    /* The engine's, though others read the atomic ones. */
    _Atomic uint64_t calls, device_ns;
    _Atomic double flops;
    uint64_t last_use;
    uint32_t generation; /* of the results that the choices rest on */
    unsigned next_to_replace;
    struct kept_choice choices[CHOICES_PER_PROBLEM];
    atomic_int solution, basis;

    _Atomic uint64_t wish_at_ns; /* it wants tuning once it has taken so long */
    atomic_bool has_told_wish, is_in_bench_log;
    uint64_t profiled_calls, profiled_ns; /* under the lock; before the profile log began */
};

static struct {
    pthread_mutex_t lock;
    const struct catalogue *catalogue;
    struct counters *counters;
    void (*on_wish)(void);
    atomic_bool logs_bench;
    bool logs_profile;

    uint64_t last_serial;
    uint64_t clock;                 /* the engine's */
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
    uint64_t calls = entry->calls, device_ns = entry->device_ns;
    struct problem_text line;

    if (problems.logs_profile && calls > entry->profiled_calls) {
        bench_line(&entry->key, NULL, &line);
        log_record("profile", "calls=%" PRIu64 " device_us=%.0f: %s", calls - entry->profiled_calls,
                   (double)(device_ns - entry->profiled_ns) / NS_PER_US, line.text);
    }
    entry->profiled_calls = calls;
    entry->profiled_ns = device_ns;
}

static struct problem_use use_of(const struct entry *entry)
{
    return (struct problem_use){entry->key,   entry->calls,    entry->device_ns,
                                entry->flops, entry->solution, (enum basis)entry->basis};
}

static unsigned first_slot_of(uint64_t hash)
{
    return hash % PROBLEM_SETS * PROBLEM_WAYS;
}

static uint64_t hash_of(const struct problem_key *key)
{
    return key_hash(key) | UINT64_C(1) << 63;
}

/* The one that has gone unused longest, but a stream of new sizes never displaces the heaviest. */
static unsigned slot_to_fill(unsigned first)
{
    const struct entry *entries = problems.entries;
    unsigned heaviest = first;

    for (unsigned slot = first; slot < first + PROBLEM_WAYS; slot++) {
        if (!problems.hashes[slot])
            return slot;
        if (entries[slot].device_ns > entries[heaviest].device_ns)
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
    *entry = (struct entry){++problems.last_serial, key_kin_hash(key), .solution = -1,
                            .wish_at_ns = FOR_GOOD};
    memcpy(&entry->key, key, key_bytes(key));
    return entry;
}

static struct entry *find(const struct problem_key *key, uint64_t hash)
{
    for (unsigned slot = first_slot_of(hash); slot < first_slot_of(hash) + PROBLEM_WAYS; slot++)
        if (problems.hashes[slot] == hash && keys_equal(&problems.entries[slot].key, key))
            return &problems.entries[slot];
    return NULL;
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
    bench_line(&entry->key, call->scalars, &line);
    log_record("bench", "%s", line.text);
}

/* A copy is only how data gets about, and has no bench command. */
static struct entry *find_or_add(const struct call *call)
{
    struct problem_key key;

    if (call->problem.op == GEMMD_OP_COPY || !key_of_call(call, &key))
        return NULL;

    uint64_t hash = hash_of(&key);
    pthread_mutex_lock(&problems.lock);

    struct entry *entry = find(&key, hash);
    if (!entry)
        entry = fill_slot(slot_to_fill(first_slot_of(hash)), hash, &key);
    pthread_mutex_unlock(&problems.lock);
    return entry;
}

void problems_find(const struct call *call, struct problem_memo *memo)
{
    struct call_class class = call_class_of(call);
    struct entry *entry =
        memcmp(&memo->class, &class, sizeof class) == 0 ? follow(memo->ref) : NULL;

    if (!entry) {
        entry = find_or_add(call);
        *memo = (struct problem_memo){class, entry ? ref_to(entry) : (struct problem_ref){0}};
    }
    if (!entry)
        return;
    entry->last_use = ++problems.clock;
    if (problems.logs_bench && !entry->is_in_bench_log)
        log_bench_line(entry, call);
}

static bool has_wish(const struct entry *entry)
{
    return entry->device_ns >= entry->wish_at_ns;
}

static void tell_wish(struct entry *entry)
{
    if (!has_wish(entry) || entry->has_told_wish)
        return;
    entry->has_told_wish = true;
    problems.on_wish();
}

static void wish_at(struct entry *entry, uint64_t device_ns)
{
    entry->wish_at_ns = device_ns;
    entry->has_told_wish = false;
    tell_wish(entry);
}

static struct choice choose_afresh(struct entry *entry, const struct call *call)
{
    struct ranking ranking;

    ranking_make(problems.catalogue, call, &entry->key, &ranking);
    entry->solution = (int)ranking.ranks[0].index;
    entry->basis = (int)ranking.advice.basis;
    if (ranking.advice.basis == BASIS_TUNED)
        wish_at(entry, FOR_GOOD);
    else if (entry->wish_at_ns == FOR_GOOD && ranking.count > 1)
        wish_at(entry, entry->device_ns + 1);
    return (struct choice){ranking.ranks[0].index, ranking.ranks[0].expected_ns};
}

static const struct choice *kept_choice(struct entry *entry, const struct call_class *class)
{
    uint32_t generation = results_generation(entry->kin_hash);

    if (entry->generation != generation)
        memset(entry->choices, 0, sizeof entry->choices);
    entry->generation = generation;
    for (unsigned i = 0; i < CHOICES_PER_PROBLEM; i++)
        if (memcmp(&entry->choices[i].class, class, sizeof *class) == 0)
            return &entry->choices[i].choice;
    return NULL;
}

static struct choice keep_new_choice(struct entry *entry, const struct call *call)
{
    struct kept_choice *kept = &entry->choices[entry->next_to_replace++ % CHOICES_PER_PROBLEM];

    *kept = (struct kept_choice){call_class_of(call), choose_afresh(entry, call)};
    return kept->choice;
}

struct choice problems_choose(const struct problem_memo *memo, const struct call *call)
{
    struct entry *entry = &problems.entries[memo->ref.slot];
    const struct choice *kept = kept_choice(entry, &memo->class);

    count_up(kept ? &problems.counters->cache_hits : &problems.counters->cache_misses, 1);
    return kept ? *kept : keep_new_choice(entry, call);
}

uint32_t problems_generation(struct problem_ref ref)
{
    const struct entry *entry = follow(ref);

    return entry ? results_generation(entry->kin_hash) : 0;
}

/* A problem that is due in the bench log gets there by being found again. */
bool problems_still_hold(struct problem_ref ref, uint32_t generation)
{
    struct entry *entry = follow(ref);

    if (!entry)
        return !ref.serial;
    entry->last_use = ++problems.clock;
    return generation == results_generation(entry->kin_hash) &&
           (!problems.logs_bench || entry->is_in_bench_log);
}

void problems_charge(struct problem_ref ref, double flops, uint64_t device_ns)
{
    struct entry *entry = follow(ref);

    if (!entry)
        return;
    count_up(&entry->calls, 1);
    count_up(&entry->device_ns, device_ns);
    sum_up(&entry->flops, flops);
    tell_wish(entry);
}

/* It touches only a slot that was empty, which the engine cannot reach until the lock is free. */
void problems_prepare(const struct problem_key *key)
{
    uint64_t hash = hash_of(key);
    unsigned slot = first_slot_of(hash);
    struct reason unused;
    struct call call;

    if (key_call(key, NULL, &call, &unused) != GEMMD_OK || call_is_empty(&call))
        return;
    pthread_mutex_lock(&problems.lock);
    while (problems.hashes[slot] && slot < first_slot_of(hash) + PROBLEM_WAYS - 1)
        slot++;
    if (!problems.hashes[slot] && !find(key, hash)) {
        struct entry *entry = fill_slot(slot, hash, key);

        entry->generation = results_generation(entry->kin_hash);
        keep_new_choice(entry, &call);
    }
    pthread_mutex_unlock(&problems.lock);
}

struct problem_ref problems_next_wish(struct problem_use *use)
{
    struct problem_ref ref = {0};
    uint64_t most_ns = 0;

    pthread_mutex_lock(&problems.lock);
    FOR_EACH_ENTRY(entry) {
        if (has_wish(entry) && entry->device_ns > most_ns) {
            most_ns = entry->device_ns;
            ref = ref_to(entry);
        }
    }
    if (ref.serial)
        *use = use_of(follow(ref));
    pthread_mutex_unlock(&problems.lock);
    return ref;
}

void problems_put_off(struct problem_ref ref, uint64_t device_ns)
{
    pthread_mutex_lock(&problems.lock);

    struct entry *entry = follow(ref);
    if (entry)
        wish_at(entry, device_ns == FOR_GOOD ? FOR_GOOD : entry->device_ns + device_ns);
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
        weights[count++] = (struct weight){ref_to(entry), entry->device_ns};
    pthread_mutex_unlock(&problems.lock);
    qsort(weights, count, sizeof *weights, heaviest_first);
    for (size_t i = 0; i < count && given < most; i++) {
        pthread_mutex_lock(&problems.lock);
        if (follow(weights[i].ref))
            uses[given++] = use_of(follow(weights[i].ref));
        pthread_mutex_unlock(&problems.lock);
    }
    return given;
}

void problems_set_logs(bool bench, bool profile)
{
    pthread_mutex_lock(&problems.lock);
    FOR_EACH_ENTRY(entry) {
        if (!bench)
            entry->is_in_bench_log = false;
        if (profile != problems.logs_profile)
            close_profile(entry);
    }
    problems.logs_bench = bench;
    problems.logs_profile = profile;
    pthread_mutex_unlock(&problems.lock);
}
