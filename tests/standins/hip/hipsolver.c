/* libhipsolver, of ROCm generation ROCM. */
#include "maths.h"
#include "rocblas.h"

#define BLAS(name) hipblas##name
#define CONSTANT(name) HIPBLAS_##name
#define SOLVER(name) hipsolver##name
#define SOLVER_CONSTANT(name) HIPSOLVER_##name
#define COUNTS_BYTES(routine) (ROCM < 7 || (routine) <= GEQRF)
typedef hipStream_t vendor_stream;
typedef float _Complex solver_c64;
typedef double _Complex solver_c128;
#include "tests/standins/twins/solver.h"
