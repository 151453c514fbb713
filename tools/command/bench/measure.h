/* Times one case, and checks samples of its result. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "cases.h"

typedef struct measurement {
    double seconds; /* for one call */
    double bytes;   /* the least that it must read and write */
    bool lacks_pack;
    char error[512]; /* empty unless it failed, or gave a wrong result */
} measurement;

/* Wall clock around batches of calls that end in a wait, after a warm-up. Opens a queue. */
measurement measure(const char *selector, const bench_table *table, const bench_case *what);

/* The one of a table's times that counts. Sorts them. */
double counted_time(const bench_table *table, double *times);

#endif
