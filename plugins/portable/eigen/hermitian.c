/* The Hermitian eigenproblem, through a real tridiagonal matrix. */
#include "plugins/common/linalg/guard.h"
#include "solvers.h"
#include "tridiagonal.h"

ag_status hermitian_solve(workbench *bench, const eigenproblem *p)
{
    ag_context *context = bench->context;
    if (jacobi_fits(context->info, p))
        return jacobi_solve(context, p);

    guard g = {.context = context,
               .a = p->a,
               .info = p->info,
               .scaling = SCALE_TO_ONE,
               .reading = READ_HERMITIAN,
               .upper = p->upper};
    condensed c;
    TRY(guard_measure(&g, bench));
    TRY(condensed_acquire(bench, FORM_TRIDIAGONAL, p->a, &c));
    /* The conjugate's transpose is the same matrix, and is written in the order that it lies. */
    TRY(guard_load(&g, matrices_transposed(c.a), true));
    TRY(condense(context, &c));

    matrices vectors;
    TRY(tridiagonal_solve(bench, &c, p->values, is_wanted(p->right) ? &vectors : NULL));
    TRY(guard_report(&g, NULL, false));
    TRY(guard_store(&g, p->values, p->values, STORE_TIMES_UNIT, BAND_WHOLE));
    if (!is_wanted(p->right))
        return AG_OK;
    TRY(matrices_copy(context, p->right, vectors));
    TRY(condensed_apply_q(context, &c, p->right));
    return guard_store(&g, p->right, p->right, STORE_AS_IS, BAND_WHOLE);
}
