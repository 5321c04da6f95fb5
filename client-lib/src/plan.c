#include "client-lib/src/plan.h"

#include "client-lib/src/conn.h"
#include "client-lib/src/error.h"
#include "proto/problem_wire.h"
#include "proto/words.h"

struct plan {
    struct object object;
    struct answer created; /* holds the names of the solutions */
};

static void finalise_plan(struct object *object)
{
    answer_clear(&((struct plan *)object)->created);
}

const struct object_class plan_class = {"plan", sizeof(struct plan), finalise_plan};

gemmd_status import_problem(const gemmd_problem *problem, gemmd_problem *ours)
{
    REQUIRE(problem);
    TRY(import_struct("gemmd_problem", problem, ours, sizeof *ours));
    ours->struct_size = sizeof *ours;
    FOR_EACH_ROLE(role) {
        const gemmd_layout *layout = problem_layout(ours, role);

        if (layout->reserved[0] || layout->reserved[1])
            return FAIL(GEMMD_UNSUPPORTED, "%s.reserved must be zero",
                        word_name(&role_words, role));
    }
    return GEMMD_OK;
}

static gemmd_status create_in_daemon(struct plan *plan, const gemmd_problem *problem,
                                     const gemmd_plan_options *options)
{
    Gemmd__CreatePlan create = GEMMD__CREATE_PLAN__INIT;
    Gemmd__Request request = GEMMD__REQUEST__INIT;
    struct wire_problem wire;

    problem_to_wire(problem, &wire);
    create.handle = plan->object.handle;
    create.problem = &wire.message;
    if (options->solution)
        create.solution = (char *)options->solution;
    request.body_case = GEMMD__REQUEST__BODY_CREATE_PLAN;
    request.create_plan = &create;
    return link_call(&conn_of(&plan->object)->link, &request, -1, GEMMD__REPLY__BODY_PLAN_CREATED,
                     &plan->created);
}

gemmd_status gemmd_plan_create(gemmd_conn conn, const gemmd_problem *problem,
                               const gemmd_plan_options *options, gemmd_plan *plan)
{
    gemmd_plan_options chosen = {0};
    gemmd_problem imported;
    struct object *object;

    REQUIRE(plan);
    plan->id = 0;
    TRY(import_problem(problem, &imported));
    if (options)
        TRY(import_struct("gemmd_plan_options", options, &chosen, sizeof chosen));
    if (chosen.reserved)
        return FAIL(GEMMD_UNSUPPORTED, "gemmd_plan_options.reserved must be zero");
    TRY(conn_create_object(conn, &plan_class, &object));

    gemmd_status status = create_in_daemon((struct plan *)object, &imported, &chosen);
    return conn_finish_object(object, status, &plan->id);
}

gemmd_status gemmd_plan_destroy(gemmd_plan plan)
{
    return conn_destroy_object(&plan_class, plan.id);
}

gemmd_status gemmd_plan_solution(gemmd_plan plan, size_t rank, const char **name)
{
    struct object *object;

    REQUIRE(name);
    TRY(object_get(&plan_class, plan.id, &object));

    const Gemmd__PlanCreated *created = ((struct plan *)object)->created.reply->plan_created;
    *name = rank < created->n_solutions ? created->solutions[rank] : NULL;
    object_put(object);
    return GEMMD_OK;
}
