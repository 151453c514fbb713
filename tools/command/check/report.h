/* Prints the suite's results, as a table or as JSON, one group at a time. */
#ifndef CHECK_REPORT_H
#define CHECK_REPORT_H

#include "checker.h"

typedef struct report {
    bool json;
    int groups;
    tally total;
} report;

void report_begin(report *r, const ag_device *device, uint64_t seed);
void report_group(report *r, const char *name, const tally *t);
void report_end(const report *r, double seconds);

#endif
