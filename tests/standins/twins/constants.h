/* The constants that a vendor's BLAS and solver share. The includer defines BLAS(name) and
 * CONSTANT(name) to spell them. */
#include "tests/standins/engine/solver.h"

typedef BLAS(Operation_t) vendor_operation;
typedef BLAS(FillMode_t) vendor_triangle;

static blas_operation operation_of(vendor_operation operation)
{
    return operation == CONSTANT(OP_N)   ? PLAIN
           : operation == CONSTANT(OP_T) ? TRANSPOSED
           : operation == CONSTANT(OP_C) ? ADJOINT
                                         : UNKNOWN_OPERATION;
}

static blas_triangle triangle_of(vendor_triangle triangle)
{
    return triangle == CONSTANT(FILL_MODE_UPPER)   ? UPPER
           : triangle == CONSTANT(FILL_MODE_LOWER) ? LOWER
                                                   : UNKNOWN_TRIANGLE;
}
