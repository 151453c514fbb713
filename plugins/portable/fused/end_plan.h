/* The plans of a fused job and its ends, for the files that make, write and launch them. */
#ifndef FUSED_END_PLAN_H
#define FUSED_END_PLAN_H

#include "ends.h"
#include "planner.h"

/* What is compiled of an end besides its program, whose first stage has a run as its tile. A
 * position in the link is taken apart into indices, as are the numbers of a result and a term. */
typedef struct end_form {
    uint32_t program_bytes;    /* 0 for an end that the module lacks */
    uint8_t axes[AG_MAX_DIMS]; /* by their rising steps in the link */
    uint16_t link_value;       /* that a prologue stores, or another end loads */
    uint16_t divisors;         /* words: for each axis, and then for a row of the link */
    uint16_t extents;          /* numbers: likewise */
    uint16_t partials; /* words: partial_count, result_pitch and split_pitch of an ag_grid */
    uint8_t link, run, reduction;
    uint8_t has_splits;
    uint8_t is_in_place; /* it writes a buffer that it also reads */
    uint8_t batch, is_costly;
    uint8_t has_rows; /* a batch's row is the link's first axis, whole */
} end_form;

typedef struct end_plan {
    end_offer offer;
    end_form form;
    program *code;
    generic_run generic;
    scalar_places scalars;
    uint32_t written_buffers; /* a bit for each */
    uint32_t parameter_bytes;
    uint64_t parameters[]; /* the words, of which a run fills in the first, and then the numbers */
} end_plan;

/* A kernel that ends_find_kernel has found. */
typedef struct found_kernel {
    struct found_kernel *next;
    void *kernel;
    const char *name;
    uint64_t key[]; /* an ends_key */
} found_kernel;

struct job_plan {
    const fusing_family *family;
    end_plan *ends[END_COUNT]; /* NULL for those that were not taken */
    group_plan *order;         /* of the epilogue's reduction, or NULL where any will do */
    found_kernel *kernels;
};

struct job_ends {
    job_plan *plan;
    const group_arguments *arguments;
    const void *sequel;
    const ag_scratch *partials; /* or NULL */
};

/* The key of a fused module. The family's key follows it, and then each end's program, all at
 * multiples of 8 bytes. */
typedef struct ends_key {
    ag_status (*write_source)(const void *key, const ag_device *device, char **source);
    bool (*rounds_by_compiler)(const void *key);
    size_t family_key_bytes;
    end_form forms[END_COUNT];
    uint64_t rest[];
} ends_key;

static inline size_t words_of(size_t bytes)
{
    return (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

/* Where an end's program starts in `rest`; or for END_COUNT, where the key ends. */
static inline size_t program_place(const ends_key *key, int which)
{
    size_t place = words_of(key->family_key_bytes);
    for (int i = 0; i < which; i++)
        place += words_of(key->forms[i].program_bytes);
    return place;
}

static inline size_t key_bytes(const ends_key *key)
{
    return sizeof *key + program_place(key, END_COUNT) * sizeof(uint64_t);
}

/* plan_end.c */

/* Describes an end, and leaves `is_offered` false where no kernel could hold it. */
end_offer offer_end(const ag_device *device, const job_end *end);

/* For the caller to free. `order` is the plan of an epilogue's reduction, or NULL. */
ag_status plan_end(const ag_device *device, const job_end *end, const end_offer *answered,
                   const group_plan *order, end_plan **made);

/* write_ends.c: the write_source of an ends_key. */
ag_status write_ends_module(const void *key, const ag_device *device, char **text);

#endif
