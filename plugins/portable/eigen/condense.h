/* Takes square matrices to a condensed form by Householder reflectors, in blocks. */
#ifndef EIGEN_CONDENSE_H
#define EIGEN_CONDENSE_H

#include "modules.h"
#include "plugins/portable/factor/reflectors.h"

typedef enum condensed_form {
    FORM_TRIDIAGONAL, /* a = Q T Q^H, with T real, from a Hermitian matrix */
    FORM_HESSENBERG,  /* a = Q H Q^H */
    FORM_BIDIAGONAL,  /* a = Q B P^T, with B real and upper bidiagonal */
} condensed_form;

typedef struct condensed {
    condensed_form form;
    /* The caller fills it, scaled to about 1. It is left with the form, among the reflectors. */
    matrices a;
    /* A real column. For T, its elements below the diagonal; for B, all its elements by rows. */
    matrices betas;
    matrices whole; /* the buffer that holds all this, and the working vectors */
} condensed;

ag_status condensed_acquire(workbench *bench, condensed_form form, matrices like, condensed *c);
ag_status condense(ag_context *context, const condensed *c);

/* x = Q x, and x = P x. */
ag_status condensed_apply_q(ag_context *context, const condensed *c, matrices x);
ag_status condensed_apply_p(ag_context *context, const condensed *c, matrices x);

#endif
