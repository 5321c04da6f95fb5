/* A form is all that several replays must have in common to run as one (join.h): the same problems
 * and scalars, the same published buffers at the same offsets, and the same use of temporaries.
 * Only their other operands' addresses may differ.
 *
 * A form is made from calls that have passed their checks, and two are compared byte for byte. So
 * what was checked for each member's own calls holds for the calls that the form gives.
 *
 * Decoders whose caches have other capacities have other forms. Those are variants of one base
 * form, and are joined too: their attention and RoPE run once for each variant. */
#ifndef DAEMON_FORM_H
#define DAEMON_FORM_H

#include "daemon/worker/engine/form_area.h"
#include "daemon/worker/requests/sequence.h"

#define MAX_FORM_MEMBERS 64

/* Members agree in their private operands' addresses modulo this, and their copies of a temporary
 * are a multiple of it apart. No solution asks for more. */
#define FORM_ALIGNMENT 16

enum form_operand_kind {
    OPERAND_SHARED,    /* in a published buffer, or empty */
    OPERAND_TEMPORARY, /* in one of the sequence's temporaries */
    OPERAND_PRIVATE,   /* anywhere else */
};

struct form_operand {
    uint64_t place; /* by its kind: the address, the offset, or the address modulo the alignment */
    uint64_t extent_bytes;
    uint64_t token_bytes; /* from one token to the next, if a product has several; else 0 */
    uint32_t index;       /* of the temporary, or among the private operands */
    enum form_operand_kind kind;
    gemmd_type type;
    uint32_t in_host_buffer;
};

/* One request. If it has nothing to write, it has no roles. */
struct form_part {
    gemmd_problem problem;
    uint64_t roles, output_roles, private_roles;
    gemmd_role weights;    /* A or B if it is a product that can take all members' tokens, or 0 */
    uint32_t is_batchable; /* the members can be the steps of its outer batch */
    uint64_t copied_bytes; /* not 0: it only copies this many, and a pitched copy can do that */
    double scalars[SCALAR_COUNT];
    struct form_operand operands[ROLE_LIMIT];
};

/* Where the members' copies of a temporary lie, side by side. */
struct form_temporary {
    uint64_t stride_bytes; /* from one member's to the next */
    uint64_t start_bytes;  /* times the number of members, this is the first copy's offset */
};

/* What join.c keeps for a form. */
struct gathering {
    struct list waiting; /* the queues whose next replay has the form, the oldest first */
    unsigned waiting_count;
    unsigned running;               /* replays that have started and not finished */
    unsigned running_joined;        /* those of them that use the area */
    const struct queue *sole_queue; /* if they all belong to one queue */
    uint64_t round;                 /* a new number each time that the form stops being idle */
    unsigned awaited;               /* the queues that were answered since, and should come back */
    int64_t await_until_ns;

    /* The join that is being launched. */
    struct queue *queues[MAX_FORM_MEMBERS];
    unsigned count, next_part;
    struct form_area *area; /* with a reference, while any of its replays are running */
};

struct form {
    struct list node; /* on the list of all forms, whose lock also guards the next */
    unsigned references;
    struct form *base; /* itself, or with a reference the one that it is a variant of */
    struct reaper_job free_job;
    struct account *account; /* of the user who made it, and is charged for it */
    uint64_t charged_bytes;
    unsigned max_members, private_count;
    double estimate_ns, flops;  /* of one replay alone */
    struct gathering gathering; /* only a base's is used, as is the next */
    struct area_place area_place;

    uint64_t temporary_bytes; /* for each member */
    struct form_temporary temporaries[GEMMD_MAX_TEMPORARIES];

    struct problem_lookup *lookups; /* for each part, of its last joined call */
    uint64_t hash;                  /* of the parts */
    unsigned part_count;
    struct form_part parts[];
};

/* A sequence with one set of bindings, as a member of its form. */
struct form_member {
    struct object object;
    struct form *form; /* with a reference; until form_finish(), a draft of its own */
    uint64_t charged_bytes;
    struct account *account;
    struct area_claim area_claim;

    /* For the draft: the time of the products that can be joined, of the requests that must run for
     * each member in turn, and of the longest whose time may grow with the number of members. */
    double product_ns, separate_ns, longest_other_ns;
    uint64_t max_tokens;

    uint64_t addresses[]; /* of its private operands */
};

/* The rest are the engine's. */

/* With one reference. NULL if the sequence can never be joined, or its user has no room. */
struct form_member *form_begin(const struct sequence *sequence);

/* Adds the next part, which has been prepared. False if no replay with it can be joined. */
bool form_add_part(struct form_member *member, const struct sequence *sequence,
                   const struct request *part, const struct call *call, struct choice choice);

/* Exchanges the draft for an equal form if there is one. False if joining would not pay. */
bool form_finish(struct form_member *member);

/* As form_area_take(), for the member's base form. */
struct form_area *form_take_area(struct form_member *member, struct user *user);

/* Between variants. These operations' sizes and strides follow from a cache's capacity. */
static inline bool part_may_differ(const struct form_part *part)
{
    return part->problem.op == GEMMD_OP_ATTENTION || part->problem.op == GEMMD_OP_ROPE;
}

static inline uint64_t form_table_bytes(const struct form *form, unsigned members)
{
    return (uint64_t)form->private_count * members * sizeof(uint64_t);
}

/* So that the temporaries start where the device reads them fastest. */
#define TEMPORARY_ALIGNMENT 256

static inline uint64_t form_temporaries_offset(const struct form *form)
{
    return round_up(form_table_bytes(form, form->max_members), TEMPORARY_ALIGNMENT);
}

/* The operands of a product on these weights of which each token has a row or a column. */
static inline uint64_t token_roles(uint64_t roles, gemmd_role weights)
{
    return roles & ~ROLE_BIT(weights) &
           (ROLE_BIT(GEMMD_ROLE_A) | ROLE_BIT(GEMMD_ROLE_B) | ROLE_BIT(GEMMD_ROLE_C) |
            ROLE_BIT(GEMMD_ROLE_D));
}

static inline uint64_t *token_count(const gemmd_problem *problem, gemmd_role weights)
{
    return problem_size(problem, weights == GEMMD_ROLE_A ? GEMMD_SIZE_N : GEMMD_SIZE_M);
}

#endif
