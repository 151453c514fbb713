/* What is measured. To add a case, give it a row in cases.c. */
#ifndef BENCH_CASES_H
#define BENCH_CASES_H

#include "tools/command/check/element.h"

enum { MAX_INPUTS = 3, MAX_CASE_DIMS = 3 };

typedef struct bench_case bench_case;

typedef struct operands {
    ag_queue *queue;
    const bench_case *what;
    ag_array *inputs[MAX_INPUTS];
    void *host; /* the first input, for a case that starts from the host */
} operands;

/* One element of the right result, with the root sum of squares of the terms that make it. */
typedef struct expectation {
    double complex value;
    double gauge;
    int64_t terms;
} expectation;

struct bench_case {
    const char *name;
    const char *expression; /* in a, b and c, which have one type and shape */
    int input_count;
    ag_dtype dtype;
    int64_t shape[MAX_CASE_DIMS];                         /* ends at the first 0 */
    ag_status (*call)(const operands *o, ag_array **out); /* NULL: ag_eval of the expression */
    expectation (*expect)(const bench_case *what, int64_t position);
    double (*flops)(const bench_case *what); /* NULL where memory sets the pace */
    bool reuses_output, starts_on_host;
};

typedef struct bench_table {
    const char *name;
    const bench_case *cases; /* the first is the copy that shows the device's bandwidth */
    size_t count;
    int batches, counted; /* so many are timed, and this one counts, from the fastest */
} bench_table;

enum { MAX_BATCHES = 7 };

extern const bench_table gpu_table, cpu_table;

int case_ndim(const bench_case *what);
int64_t case_size(const bench_case *what);

#endif
