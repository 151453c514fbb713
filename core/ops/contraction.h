/* Sums of products of several arrays whose axes have labels. */
#ifndef OPS_CONTRACTION_H
#define OPS_CONTRACTION_H

#include "compose.h"

enum { MAX_LABELS = 64, MAX_FACTORS = MAX_LABELS - 1 };

typedef struct labelling {
    int ndim;
    uint8_t labels[AG_MAX_DIMS];
} labelling;

typedef struct factor {
    lazy *x;
    labelling axes;
} factor;

/* Multiplies the factors, and sums over each label that the result lacks. Axes with one label have
 * one length, or else broadcast. Takes the factors in the cheapest order, and changes their list.
 */
lazy *lazy_contract(graph *g, int count, factor *factors, const labelling *result);

#endif
