/* Fusing elementwise work into the ends of a heavy kernel: a prologue computes an input as it is
 * loaded, and an epilogue takes the result in place of its store. To hook a family up:
 *
 * 1. In its kernels, include fused_ends.h and use the macros there. The family's modules, keys and
 *    write_source stay as they are: a fused module is the ends' source followed by the family's.
 * 2. Pass a `const job_ends *` down to its launches, which use ends_find_kernel and ends_launch.
 *    With NULL those find and launch the plain kernel, so the ordinary slot shares the code.
 * 3. Define a fusing_family, and add it to family_of in fused/jobs.c.
 *
 * The core does the rest: the memory plan, and running the ends as separate groups around
 * `run(context, job, NULL)` while the fused module is not ready. */
#ifndef FUSED_ENDS_H
#define FUSED_ENDS_H

#include "plugins/portable/launch.h"

/* Sets of ends. The prologues are those of the job's first and second inputs: a and b, indices and
 * weights, or input and response. */
enum {
    WITH_PROLOGUE_0 = 1 << 0,
    WITH_PROLOGUE_1 = 1 << 1,
    WITH_EPILOGUE = 1 << EPILOGUE,
    WITH_MIDDLE = 1 << MIDDLE,
    WITH_ALL_ENDS = (1 << END_COUNT) - 1,
};

/* Seen as a C-contiguous matrix, the job's result is reduced along each row or down each column. */
typedef enum end_reduction { END_MAPS, END_REDUCES_ROWS, END_REDUCES_COLUMNS } end_reduction;

typedef struct end_offer {
    int64_t elements;   /* of the temporary that fusing saves */
    double bytes;       /* that the end itself reads and writes in all, without that temporary */
    const void *sequel; /* of a middle, without which the other offers are void */
    int cost;           /* for each element, as in cost.h */
    end_reduction reduction;
    int64_t results, terms; /* of a reduction: their product is `elements` */
    int total_bytes;        /* of an ag_totals, at most */
    bool is_order_free;     /* any order of the terms gives the same bits, as in argmin */
    bool is_scattered; /* a large array of its own lies across the temporary, as a transpose does */
    bool is_offered;

    /* The family's answer, which starts as zeros. */
    bool is_taken;
    int run;   /* the elements of AG_LOAD_RUN or AG_STORE_RUN: 2, 4, 8 or 16, or 0 for neither */
    int batch; /* the runs or elements of AG_RUN_BATCH, up to 8; or 0 */
    int64_t row_length; /* of the rows that it names, or 0 */
    /* A result's terms are cut into splits of so many in a row, of which the last may be short; 0
     * makes one split. Unless the order is free, one thread adds a split's terms in rising order.
     * Several splits are joined by a launch that follows `run`. */
    int64_t terms_a_split;
} end_offer;

/* The ends that were taken, with the addresses and scalars of one run. */
typedef struct job_ends job_ends;

typedef struct fusing_family {
    /* Answers the offers, from its arguments alone, by cost against the library and separate
     * groups. The job has its offsets, and distinct buffers that are not real. */
    void (*choose)(const ag_device *device, const void *job, end_offer offers[END_COUNT]);
    /* Runs the job with our own kernels, and with the same bits whether `ends` is NULL or not.
     *
     * An operand that an end stands for has an offset of 0 in a real buffer of its own, which is
     * too small to read or write. No output overlaps an input, and no input may be spoilt. Passes
     * on AG_DECLINED from ends_find_kernel, which must come before the launch of the epilogue, and
     * should come before all. */
    ag_status (*run)(ag_context *context, const void *job, const job_ends *ends);
} fusing_family;

/* The answered offer, or NULL where that end was not taken or `ends` is NULL. */
const end_offer *ends_taken(const job_ends *ends, int which);

/* The job that follows the middle, or NULL. */
const void *ends_sequel(const job_ends *ends);

/* Finds a kernel of the recipe's module, with those of the set `wanted` that were taken fused into
 * it. Gives AG_DECLINED where the compile policy would rather not wait for that. It is quick when
 * asked again. `name` must be static. */
ag_status ends_find_kernel(ag_context *context, const job_ends *ends, unsigned wanted,
                           const module_recipe *recipe, const char *name, void **kernel);

enum { MOST_OWN_ARGUMENTS = 16, MOST_OWN_ARGUMENT_BYTES = 768 };

/* As launch_kernel, with the arguments for AG_ENDS_PARAMETERS after the kernel's own. */
ag_status ends_launch(ag_context *context, const job_ends *ends, unsigned wanted, void *kernel,
                      int64_t groups, uint32_t group_size, const ag_argument *arguments,
                      int argument_count);

#endif
