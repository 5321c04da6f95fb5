#include "tests/bench/matmul/options.h"

#include <getopt.h>
#include <regex.h>

#include "tests/bench/common/harness.h"

static const char usage[] =
    "  --only PATTERN       the shapes or features to run, such as ^decode or ^fusion\n"
    "  --solutions PATTERN  the solutions to try; by default, portable ones only if ranked first\n"
    "  --except PATTERN     solutions not to try\n"
    "  --quick              shorter and fewer rounds, and only cuBLASLt's first choice\n"
    "  --csv FILE           write the results there too\n"
    "  --survey FILE        write the time of everything that was tried\n"
    "  --shapes FILE        for bench_shapes, another list than shapes.csv\n"
    "Patterns are extended regular expressions.";

static FILE *create(const char *path)
{
    FILE *file = fopen(path, "we");

    if (!file)
        give_up("cannot write %s: %m", path);
    setvbuf(file, NULL, _IOLBF, 0);
    return file;
}

struct options options_parse(int argc, char **argv)
{
    static const struct option known[] = {
        {"only", required_argument, NULL, 'o'},   {"solutions", required_argument, NULL, 's'},
        {"except", required_argument, NULL, 'e'}, {"quick", no_argument, NULL, 'q'},
        {"csv", required_argument, NULL, 'c'},    {"survey", required_argument, NULL, 'v'},
        {"shapes", required_argument, NULL, 'f'}, {0}};
    const char *given[128] = {0};

    for (int key; (key = getopt_long(argc, argv, "", known, NULL)) != -1;)
        given[key] = optarg ? optarg : "";
    if (given['?'] || optind < argc)
        give_up("usage: %s [OPTION]...\n%s", argv[0], usage);
    return (struct options){.shapes = given['f'],
                            .only = given['o'],
                            .solutions = given['s'],
                            .except = given['e'],
                            .csv = given['c'] ? create(given['c']) : NULL,
                            .survey = given['v'] ? create(given['v']) : NULL,
                            .is_quick = given['q'] != NULL};
}

static bool matches(const char *pattern, const char *text)
{
    regex_t compiled;

    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        give_up("%s is not a regular expression", pattern);

    bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

bool options_want_case(const struct options *options, const char *name)
{
    return !options->only || matches(options->only, name);
}

bool options_want_solution(const struct options *options, const char *name, int rank)
{
    if (options->except && matches(options->except, name))
        return false;
    if (options->solutions)
        return matches(options->solutions, name);
    return rank == 0 || !matches("^portable_", name);
}
