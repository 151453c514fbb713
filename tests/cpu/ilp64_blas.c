/* A libopenblas.so.0 with 64-bit integers. A call with 32-bit ones would corrupt memory. */
#include <stdint.h>
#include <stdlib.h>

#define REFUSE(name)                                                                               \
    void name(void)                                                                                \
    {                                                                                              \
        abort();                                                                                   \
    }

/* clang-format off */
#define ROUTINES(t, ungqr, heevd)                                                                  \
    REFUSE(cblas_##t##gemm) REFUSE(cblas_##t##gemv) REFUSE(t##getrf_) REFUSE(t##getrs_)            \
    REFUSE(t##trsm_) REFUSE(t##potrf_) REFUSE(t##geqrf_) REFUSE(t##gesdd_) REFUSE(t##geev_)        \
    REFUSE(ungqr) REFUSE(heevd)
/* clang-format on */

ROUTINES(s, sorgqr_, ssyevd_)
ROUTINES(d, dorgqr_, dsyevd_)
ROUTINES(c, cungqr_, cheevd_)
ROUTINES(z, zungqr_, zheevd_)

/* Counts from 1, and takes no negative elements. */
int64_t isamax_(const int64_t *count, const float *x, const int64_t *stride)
{
    int64_t best = 0;
    for (int64_t i = 0; i < *count; i++)
        if (best == 0 || x[i * *stride] > x[(best - 1) * *stride])
            best = i + 1;
    return best;
}
