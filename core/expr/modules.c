#include "modules.h"

#include <stdio.h>
#include <string.h>

/* A name is listed only where the bare function has that module's defaults and order of
 * parameters. Any other has a row of its own, in the module's form. */
#define BOTH_LINALGS "solve|inv|eig|eigvals|svd|svdvals|norm"
#define NUMPY_LINALG                                                                               \
    BOTH_LINALGS "|cholesky|cond|cross|det|eigh|eigvalsh|lstsq|matmul|matrix_norm|matrix_power"    \
                 "|matrix_rank|matrix_transpose|outer|pinv|qr|slogdet|tensordot|vecdot"            \
                 "|vector_norm"
#define SCIPY_SOLVERS "lu_factor|lu_solve|solve_triangular"
#define NUMPY_FFT                                                                                  \
    "fft|fft2|fftn|ifft|ifft2|ifftn|rfft|rfft2|rfftn|irfft|irfft2|irfftn|hfft|ihfft|fftshift"      \
    "|ifftshift|fftfreq|rfftfreq"
#define SCIPY_FFT NUMPY_FFT "|hfft2|hfftn|ihfft2|ihfftn|dct|dctn|idct|idctn|dst|dstn|idst|idstn"
#define NUMPY_RANDOM "random|standard_normal|uniform|normal|randint"

static const module modules[] = {
    {"numpy", 0, NULL},
    {"numpy.linalg", AS_LINALG, NUMPY_LINALG},
    {"numpy.fft", 0, NUMPY_FFT},
    {"numpy.random", 0, NUMPY_RANDOM "|integers"},
    {"scipy", 0, ""},
    {"scipy.linalg", AS_SCIPY_LINALG, BOTH_LINALGS "|" SCIPY_SOLVERS},
    {"scipy.fft", 0, SCIPY_FFT},
    {"scipy.signal", AS_SIGNAL, ""},
    {"scipy.special", 0, "erf|erfc|cbrt|exp2|expm1|log1p"},
    /* These may have been imported from either library. Where both have a name, it is NumPy's. */
    {"linalg", AS_LINALG, NUMPY_LINALG "|" SCIPY_SOLVERS "|cho_solve"},
    {"fft", 0, SCIPY_FFT},
    {"random", 0, NUMPY_RANDOM "|integers"},
    {"signal", AS_SIGNAL, ""},
};

const module *module_find(const module *parent, span name)
{
    char path[128];
    if (parent)
        snprintf(path, sizeof path, "%s.%.*s", parent->path, SPAN_ARGS(name));
    else
        snprintf(path, sizeof path, "%.*s", SPAN_ARGS(name));
    for (size_t i = 0; i < ARRAY_LENGTH(modules); i++)
        if (strcmp(strcmp(path, "np") == 0 ? "numpy" : path, modules[i].path) == 0)
            return &modules[i];
    return NULL;
}

const function *module_find_function(const module *m, span name)
{
    const function *own = function_find(name, m->form);
    bool is_shared = !m->shared || (*m->shared && name_matches(name, m->shared));
    return own || !is_shared ? own : function_find(name, AS_FUNCTION);
}
