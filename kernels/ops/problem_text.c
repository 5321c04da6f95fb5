#include "kernels/ops/problem_text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "proto/base/util.h"
#include "proto/words.h"

#define SPACES " \t\r\n"
#define BROADCAST_WORD "broadcast"

/* One that has a vocabulary is a uint32_t, and any other a uint64_t. */
struct member {
    const char *name;
    size_t offset;
    const struct vocabulary *words;
};

#define AS_SIZE_MEMBER(constant, number, member) {#member, offsetof(gemmd_problem, member), NULL},
#define AS_SETTING_MEMBER(member, words, LIST) {#member, offsetof(gemmd_problem, member), &(words)},
static const struct member problem_members[] = {GEMMD_SIZE_LIST(AS_SIZE_MEMBER)
                                                    PROBLEM_SETTING_LIST(AS_SETTING_MEMBER)};

static const struct member layout_members[] = {
    {"type", offsetof(gemmd_layout, type), &type_words},
    {"order", offsetof(gemmd_layout, order), &order_words},
    {"ld", offsetof(gemmd_layout, ld), NULL},
    {"batch_stride", offsetof(gemmd_layout, batch_stride), NULL},
    {"outer_stride", offsetof(gemmd_layout, outer_stride), NULL},
};

void text_append(struct problem_text *out, const char *format, ...)
{
    size_t used = strlen(out->text);
    va_list args;

    va_start(args, format);
    vsnprintf(out->text + used, sizeof out->text - used, format, args);
    va_end(args);
}

static void append_member(struct problem_text *out, const char *owner, const struct member *member,
                          const void *base)
{
    const void *at = (const char *)base + member->offset;
    uint64_t value = member->words ? *(const uint32_t *)at : *(const uint64_t *)at;

    if (value == 0)
        return;
    text_append(out, " %s%s%s=", owner, *owner ? "." : "", member->name);
    if (member->words)
        text_append(out, "%s", word_name(member->words, (uint32_t)value));
    else if (value == GEMMD_BROADCAST)
        text_append(out, BROADCAST_WORD);
    else
        text_append(out, "%" PRIu64, value);
}

void key_to_text(const struct problem_key *key, struct problem_text *out)
{
    const char *separator = " unaligned=";
    gemmd_problem problem;

    key_problem(key, &problem);
    COPY_TEXT(out->text, word_name(&op_words, problem.op));
    problem.op = 0;
    problem.batch = problem.batch == 1 ? 0 : problem.batch;
    problem.outer_batch = problem.outer_batch == 1 ? 0 : problem.outer_batch;
    for (size_t i = 0; i < COUNT_OF(problem_members); i++)
        append_member(out, "", &problem_members[i], &problem);
    FOR_EACH_ROLE_IN(role, key->roles) {
        for (size_t i = 0; i < COUNT_OF(layout_members); i++)
            append_member(out, word_name(&role_words, role), &layout_members[i],
                          problem_layout(&problem, role));
    }
    FOR_EACH_ROLE_IN(role, key->unaligned_roles) {
        text_append(out, "%s%s", separator, word_name(&role_words, role));
        separator = ",";
    }
}

static gemmd_status parse_word(const struct vocabulary *words, const char *name, const char *text,
                               uint32_t *number, struct reason *why)
{
    if (!word_parse(words, text, number))
        return REFUSE(why, GEMMD_INVALID, "%.40s is \"%.40s\" but must be %s", name, text,
                      word_choices(words).text);
    return GEMMD_OK;
}

static gemmd_status parse_count(const char *name, const char *text, uint64_t *count,
                                struct reason *why)
{
    char *end;

    errno = 0;
    *count = strtoull(text, &end, 10);
    if (strcmp(text, BROADCAST_WORD) == 0)
        *count = GEMMD_BROADCAST;
    else if (!isdigit((unsigned char)*text) || *end || errno)
        return REFUSE(why, GEMMD_INVALID, "%s is \"%.40s\" but must be a whole number", name, text);
    return GEMMD_OK;
}

static gemmd_status set_member(const struct member *members, size_t count, void *base,
                               const char *name, const char *value, struct reason *why)
{
    struct word names[COUNT_OF(problem_members)];
    uint32_t index;

    for (uint32_t i = 0; i < count; i++)
        names[i] = (struct word){i, members[i].name};
    TRY(parse_word(&(struct vocabulary){names, count}, "a setting's name", name, &index, why));

    const struct member *member = &members[index];
    void *at = (char *)base + member->offset;
    return member->words ? parse_word(member->words, member->name, value, at, why)
                         : parse_count(member->name, value, at, why);
}

static gemmd_status parse_roles(char *list, uint64_t *roles, struct reason *why)
{
    uint32_t role;

    for (char *name; (name = strsep(&list, ","));) {
        TRY(parse_word(&role_words, "an operand", name, &role, why));
        *roles |= ROLE_BIT(role);
    }
    return GEMMD_OK;
}

static gemmd_status apply_setting(char *setting, gemmd_problem *problem, uint64_t *unaligned_roles,
                                  struct reason *why)
{
    char *name = strsep(&setting, "="), *value = setting, *member = strchr(name, '.');
    uint32_t role;

    if (!value)
        return REFUSE(why, GEMMD_INVALID, "\"%.40s\" must be of the form name=value, as in m=128",
                      name);
    if (strcmp(name, "unaligned") == 0)
        return parse_roles(value, unaligned_roles, why);
    if (!member)
        return set_member(problem_members, COUNT_OF(problem_members), problem, name, value, why);
    *member++ = '\0';
    TRY(parse_word(&role_words, "an operand", name, &role, why));
    return set_member(layout_members, COUNT_OF(layout_members), problem_layout(problem, role),
                      member, value, why);
}

gemmd_status problem_apply_text(const char *settings, gemmd_problem *problem,
                                uint64_t *unaligned_roles, struct reason *why)
{
    struct problem_text copy;
    char *rest;

    if (strlen(settings) >= sizeof copy.text)
        return REFUSE(why, GEMMD_INVALID, "a problem must be shorter than %zu characters",
                      sizeof copy.text);
    COPY_TEXT(copy.text, settings);
    for (char *setting = strtok_r(copy.text, SPACES, &rest); setting;
         setting = strtok_r(NULL, SPACES, &rest))
        TRY(apply_setting(setting, problem, unaligned_roles, why));
    return GEMMD_OK;
}

gemmd_status key_from_text(const char *text, struct problem_key *key, struct reason *why)
{
    gemmd_problem problem = {.struct_size = sizeof problem};
    uint64_t unaligned_roles = 0;
    char op[48];

    text += strspn(text, SPACES);

    size_t length = strcspn(text, SPACES);
    copy_text(op, min_u64(length + 1, sizeof op), text);
    TRY(parse_word(&op_words, "a problem's first word", op, &problem.op, why));
    TRY(problem_apply_text(text + length, &problem, &unaligned_roles, why));
    return key_of_problem(&problem, unaligned_roles, key, why);
}
