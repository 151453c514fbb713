/* What the host tells the kernels that count. Offsets are in bytes. */
#ifndef AG_COUNT_TASK_H
#define AG_COUNT_TASK_H

#define COUNT_RUN 4    /* neighbouring elements that a prologue gives at once */
#define COUNT_ITEMS 16 /* that a thread loads before it counts any */
#define SUM_WORDS 4    /* of a fixed-point sum */

/* Group g takes `span` elements from g * span on. */
typedef struct count_task {
    long indices, weights, totals;
    long count, bins, span;
    long first_bin, window; /* a launch gathers only so many bins, from the first */
    int copy_bits; /* a group keeps 2^this copies of each bin; -1 if it has no room for them all */
    int finishes;  /* the last group moves the counts from zeroed memory to the totals */
    int top_bit;   /* of a fixed-point sum: where the leading bit of a bin's largest weight goes */
    int parts;     /* on the host, the histograms that are joined */
} count_task;

#endif
