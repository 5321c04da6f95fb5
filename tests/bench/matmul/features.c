/* What fusion, awkward operands, narrow weights, groups and host buffers cost or gain. */
#include <math.h>

#include "tests/bench/matmul/feature_list.h"
#include "tests/bench/matmul/measure.h"

/* In microseconds. */
struct result {
    double baseline;
    struct candidate untuned, best;
};

/* A gate's pass reads two halves and writes one. A copy of this size moves as much. */
static double separate_pass_us(const struct workload *plain, uint64_t free_offset)
{
    uint64_t bytes = plain->regions[GEMMD_ROLE_D].bytes * 3 / 4, copies = 32;
    struct memory_block *arena = &fixture.arenas[SIDE_CUBLASLT];

    /* One long copy, so that the pass is charged nothing for starting. */
    return fixture_time_copy_us((struct location){arena, free_offset + copies * bytes},
                                (struct location){arena, free_offset}, copies * bytes) /
           (double)copies;
}

/* The designs that are fastest at the power limit can screen poorly. If the yardstick has found
 * one, the feature must be tried with it too. Returns NULL if that adds nothing. */
static struct candidate *find_same_solution(const struct candidate *baseline,
                                            struct candidate_set *set)
{
    for (struct candidate *one = set->candidates; one < set->candidates + set->count; one++)
        if (strcmp(one->name, baseline->name) == 0 && strcmp(one->name, set->best.name) != 0)
            return isinf(one->us) || one->is_wrong ? NULL : one;
    return NULL;
}

static struct result against_other(const struct feature *feature, const struct options *options)
{
    static struct candidate_set gemmd_set, other;
    struct workload variant = feature->variant, plain = feature->plain;
    bool against_cublaslt = feature->baseline == BASELINE_CUBLASLT_LOOP;
    struct candidate *baseline = against_cublaslt ? &other.first : &other.best;
    uint64_t end = workload_place(&variant, 0);

    if (!against_cublaslt)
        end = workload_place(&plain, end);
    candidate_set_screen(&other, against_cublaslt ? &variant : &plain,
                         against_cublaslt ? SIDE_CUBLASLT : SIDE_GEMMD, options);
    candidate_set_screen(&gemmd_set, &variant, SIDE_GEMMD, options);
    candidate_set_survey(&gemmd_set, feature->name, options);

    struct candidate *same_solution =
        feature->needs_paired_timing ? find_same_solution(baseline, &gemmd_set) : NULL;
    struct candidate *compared[] = {baseline, &gemmd_set.first, &gemmd_set.best, same_solution};
    (feature->needs_paired_timing ? time_paired : time_interleaved)(
        compared, COUNT_OF(compared) - !same_solution, options);

    struct result result = {
        baseline->us, gemmd_set.first,
        same_solution && same_solution->us < gemmd_set.best.us ? *same_solution : gemmd_set.best};
    if (feature->baseline == BASELINE_PLAIN_AND_COPY)
        result.baseline += separate_pass_us(&plain, end);
    candidate_set_free(&other);
    workload_free(&variant);
    workload_free(&plain);
    return result;
}

static uint64_t host_bytes(const struct workload *workload, uint64_t roles)
{
    uint64_t bytes = 0;

    FOR_EACH_ROLE(role) {
        if (workload->host_roles & roles & ROLE_BIT(role))
            bytes += workload->regions[role].bytes;
    }
    return bytes;
}

/* The fastest of a few tries, by CUDA's runtime in this process, with a stream for each way. */
static double time_copies_us(uint64_t up, uint64_t down)
{
    static cudaStream_t down_stream;
    struct memory_block *host = &fixture.bounce_buffers[SIDE_CUBLASLT],
                        *device = &fixture.arenas[SIDE_CUBLASLT];
    double min_us = INFINITY;

    if (!down_stream)
        CUDA_MUST(cudaStreamCreateWithFlags(&down_stream, cudaStreamNonBlocking));
    memory_block_reserve(host, up + down);
    for (int attempt = 0; attempt < 4; attempt++) {
        int64_t start = monotonic_ns();

        fixture_copy((struct location){device}, (struct location){host}, up);
        CUDA_MUST(cudaMemcpyAsync(host->data + up, device->data + up, down, cudaMemcpyDefault,
                                  down_stream));
        fixture_wait_for_copies(SIDE_CUBLASLT);
        CUDA_MUST(cudaStreamSynchronize(down_stream));
        min_us = fmin(min_us, us_since(start));
    }
    return min_us;
}

/* On some hosts the two directions slow each other, so they are measured together. */
static double copies_us(const struct workload *workload)
{
    uint64_t up = host_bytes(workload, ~OUTPUT_ROLES), down = host_bytes(workload, OUTPUT_ROLES);
    double both_us = time_copies_us(up, down);

    printf("# copies take %.0f us up, %.0f us down, and %.0f us both at once\n",
           time_copies_us(up, 0), time_copies_us(0, down), both_us);
    return both_us;
}

static struct result against_copies(const struct feature *feature, const struct options *options)
{
    struct workload variant = feature->variant, plain = feature->plain;
    struct candidate on_host = {&variant, SIDE_GEMMD, UNTUNED, "untuned"};
    struct candidate on_device = {&plain, SIDE_GEMMD, UNTUNED, "untuned"};

    workload_place(&plain, workload_place(&variant, 0));
    on_host.us = on_device.us = INFINITY; /* which makes for the shortest bursts */
    time_interleaved((struct candidate *[]){&on_host, &on_device}, 2, options);
    printf("# the arithmetic takes %.0f us\n", on_device.us);
    workload_free(&variant);
    workload_free(&plain);
    return (struct result){fmax(on_device.us, copies_us(&variant)), on_host, on_host};
}

static void measure(const struct feature *feature, const struct options *options)
{
    struct result result =
        (feature->baseline == BASELINE_COPIES_OR_ARITHMETIC ? against_copies
                                                            : against_other)(feature, options);
    bool is_wrong = result.untuned.is_wrong || result.best.is_wrong;

    printf("%-32s %9.2f %9.2f %9.2f %6.3f %s%s\n", feature->name, result.baseline,
           result.untuned.us, result.best.us, result.baseline / result.best.us, result.best.name,
           is_wrong ? " WRONG" : "");
    if (options->csv)
        fprintf(options->csv, "%s,%.3f,%.3f,%.3f,%s,%d\n", feature->name, result.baseline,
                result.untuned.us, result.best.us, result.best.name, is_wrong);
}

int main(int argc, char **argv)
{
    struct options options = options_parse(argc, argv);
    const struct feature *features;
    size_t count = feature_list(&features), done = 0;

    fixture_open();
    printf("%-32s %9s %9s %9s %6s\n", "microseconds", "yardstick", "untuned", "best", "ratio");
    if (options.csv)
        fputs("feature,yardstick_us,untuned_us,best_us,best_solution,wrong\n", options.csv);
    if (options.survey)
        fputs("feature," SURVEY_COLUMNS "\n", options.survey);
    for (size_t i = 0; i < count; i++) {
        if (options_want_case(&options, features[i].name)) {
            measure(&features[i], &options);
            done++;
        }
    }
    if (done == 0)
        give_up("there is no case to run");
    printf("%u wrong results\n", wrong_results());
    return fixture_close() != 0 || wrong_results() > 0;
}
