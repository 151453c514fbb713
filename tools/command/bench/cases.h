/* What is measured. To add a case, give it a row in cases.c. */
#ifndef BENCH_CASES_H
#define BENCH_CASES_H

#include "tools/command/check/element.h"

enum { MAX_INPUTS = 3, MAX_OUTPUTS = 4, MAX_CASE_DIMS = 3 };

typedef struct bench_case bench_case;

typedef struct operands {
    ag_queue *queue;
    const bench_case *what;
    ag_array *inputs[MAX_INPUTS];
    void *host; /* as large as the first input, for a case that starts or ends there */
} operands;

/* One element of the right result, with the root sum of squares of the terms that make it. */
typedef struct expectation {
    double complex value;
    double gauge;
    int64_t terms;
} expectation;

/* What is timed. All but the first get a process of their own, with no disk cache. */
typedef enum timing {
    TIME_STEADY,  /* calls after a warm-up, in the steady state of the policy */
    TIME_GENERIC, /* the same with nothing compiled: bytecode from a pack */
    TIME_FIRST,   /* the first call on an open device, until its result is there */
    TIME_PROCESS, /* a process that makes one call, from its start to its exit */
} timing;

/* Of the first input's last two axes. */
typedef enum structure { GENERAL, SYMMETRIC, DEFINITE } structure;

struct factors;

struct bench_case {
    const char *name;
    const char *expression; /* in a, b and c, of one type and, unless said below, one shape */
    int input_count;
    ag_dtype dtype;
    int64_t shape[MAX_CASE_DIMS]; /* ends at the first 0 */
    /* Fills out[0] and on, with any `info` last. NULL: ag_eval of the expression. */
    ag_status (*call)(const operands *o, ag_array **out);
    expectation (*expect)(const bench_case *what, int64_t position);
    real (*residual)(const struct factors *f);                           /* in place of `expect` */
    int64_t (*first_wrong)(const bench_case *what, const float *result); /* likewise; or -1 */
    double (*flops)(const bench_case *what); /* NULL where memory sets the pace */
    bool reuses_output, has_no_rate;
    bool b_is_row; /* with a's last axis alone */
    enum { ON_DEVICE, FROM_HOST, TO_HOST } route;
    timing timing;
    structure structure;
    int64_t sides; /* b's columns, where it is a right-hand side */
};

typedef struct bench_table {
    const char *name;
    const bench_case *cases; /* the first is the copy that shows the device's bandwidth */
    size_t count;
    int batches, counted; /* so many are timed, and this one counts, from the fastest */
} bench_table;

enum { MAX_BATCHES = 7 };

/* In epsilons of a gauge: far above rounding, and far below the error of TF32 or of a lost term. */
enum { ERROR_LIMIT = 256 };

extern const bench_table gpu_table, cpu_table;

int case_ndim(const bench_case *what);
int64_t case_size(const bench_case *what);

int64_t last_extent(const bench_case *what);

static inline bool is_timed_once(const bench_case *what)
{
    return what->timing == TIME_FIRST || what->timing == TIME_PROCESS;
}

#endif
