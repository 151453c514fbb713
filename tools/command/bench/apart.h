/* Measures a case in new processes, where no kernel has been compiled or loaded. */
#ifndef BENCH_APART_H
#define BENCH_APART_H

#include "measure.h"

measurement measure_apart(const char *selector, const bench_table *table, const bench_case *what,
                          bool quick);

/* The child's side. Returns the exit status. */
int measure_for_parent(const char *selector, const bench_table *table, const bench_case *what);

#endif
