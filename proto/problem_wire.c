#include "proto/problem_wire.h"

#include "proto/words.h"

#define COPY_MEMBER(member) to->member = from->member;
#define COPY_SETTING(member, vocabulary, LIST) COPY_MEMBER(member)
#define COPY_SIZE(constant, number, member) COPY_MEMBER(member)

static void layout_to_wire(const gemmd_layout *from, gemmd_role role, Gemmd__Layout *to)
{
    gemmd__layout__init(to);
    to->role = role;
    LAYOUT_MEMBER_LIST(COPY_MEMBER)
}

static void layout_from_wire(const Gemmd__Layout *from, gemmd_layout *to)
{
    LAYOUT_MEMBER_LIST(COPY_MEMBER)
}

void problem_to_wire(const gemmd_problem *problem, struct wire_problem *wire)
{
    const gemmd_problem *from = problem;
    Gemmd__Problem *to = &wire->message;

    gemmd__problem__init(to);
    PROBLEM_SETTING_LIST(COPY_SETTING)
    GEMMD_SIZE_LIST(COPY_SIZE)
    to->layouts = wire->layout_list;
    FOR_EACH_ROLE(role) {
        if (layout_is_default(problem_layout(from, role)))
            continue;
        layout_to_wire(problem_layout(from, role), role, &wire->layouts[role]);
        to->layouts[to->n_layouts++] = &wire->layouts[role];
    }
}

gemmd_status problem_from_wire(const Gemmd__Problem *message, gemmd_problem *problem,
                               struct reason *why)
{
    const Gemmd__Problem *from = message;
    gemmd_problem *to = problem;
    uint64_t seen = 0;

    *to = (gemmd_problem){.struct_size = sizeof *to};
    PROBLEM_SETTING_LIST(COPY_SETTING)
    GEMMD_SIZE_LIST(COPY_SIZE)
    for (size_t i = 0; i < from->n_layouts; i++) {
        gemmd_role role = from->layouts[i]->role;

        if (role == 0 || role >= ROLE_LIMIT)
            return REFUSE(why, GEMMD_UNSUPPORTED, "a layout has the unknown role %u", role);
        if (seen & ROLE_BIT(role))
            return REFUSE(why, GEMMD_INVALID, "%s has two layouts", word_name(&role_words, role));
        seen |= ROLE_BIT(role);
        layout_from_wire(from->layouts[i], problem_layout(to, role));
    }
    return GEMMD_OK;
}
