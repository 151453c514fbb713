/* One Hessenberg matrix on the device, which the host takes to Schur form a window at a time. The
 * host works in float64 or complex128, whatever the device's type; the device applies each window's
 * transformation to the rest of the matrix, and to the Schur vectors, by matmul. */
#ifndef EIGEN_WINDOWS_H
#define EIGEN_WINDOWS_H

#include "modules.h"

/* The greatest order of a window. */
enum { MAX_WINDOW = 96 };

typedef struct schur_form {
    ag_context *context;
    /* The Schur vectors z, if they are wanted, and below them h. */
    matrices stack, h;
    ag_address staging; /* on the way to and from the host */
    ag_address product; /* of a window's transformation with the rows or columns that cross it */
} schur_form;

/* For a matrix like `a`. */
ag_status schur_form_acquire(workbench *bench, matrices a, bool wants_vectors, schur_form *s);

/* Between a view and the host, where it lies by rows in the host's type. Sending spoils the data.
 */
ag_status schur_form_fetch(const schur_form *s, void *to, matrices from);
ag_status schur_form_send(const schur_form *s, matrices to, void *from);

/* `data` holds the new window of an order at row `first`; then the transpose of the unitary u that
 * made it, as u^H h u; and then u^H. It is spoilt. Without vectors, only the rows and columns from
 * `top` up to `end` are kept up to date. */
ag_status schur_form_transform(const schur_form *s, int64_t first, int64_t order, int64_t top,
                               int64_t end, void *data);

/* The host's work on a real or a complex matrix. */
typedef struct host_steps {
    /* Balances and scales a matrix on the host. `is_single` where the device works in float32. Sets
     * the task's status and exponent. */
    void (*prepare)(void *matrix, balanced_row *rows, bool is_single, schur_task *task);
    /* Takes h to Schur form. Sets the task's status if that does not converge. */
    ag_status (*iterate)(const schur_form *s, schur_task *task);
} host_steps;

extern const host_steps real_host_steps, complex_host_steps;

#endif
