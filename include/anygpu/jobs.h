/* What the core hands to a plugin's maths slots. Part of plugin.h.
 *
 * The core has checked every job: no extent is zero, every element lies inside its buffer, and the
 * device has every type. A job and all that it points to are valid only during the call. */
#ifndef ANYGPU_JOBS_H
#define ANYGPU_JOBS_H

#include "base.h"
#include "linalg.h"
#include "operations.h"
#include "types.h"

AG_BEGIN_DECLS

/* A row of AG_TYPES. */
typedef struct ag_type_info {
    const char *tag, *name;
    int bytes;
    char kind;
} ag_type_info;

/* For a value that is a type. */
static inline const ag_type_info *ag_type(ag_dtype dtype)
{
#define AG_TYPE_ROW_(ID, tag, name, bytes, kind) {#tag, name, bytes, kind},
    static const ag_type_info types[] = {AG_TYPES(AG_TYPE_ROW_)};
#undef AG_TYPE_ROW_
    return &types[dtype - AG_BOOL];
}

/* A place in device memory. Buffers are aligned to 64 bytes, and offsets to the element's size. */
typedef struct ag_address {
    void *buffer;   /* from the plugin's buffer_alloc */
    int64_t offset; /* in bytes */
} ag_address;

/* An array laid over a job's shape. Strides are in elements, and may be zero or negative.
 *
 * An input with no buffer is a ramp: its int64 element is `offset` plus the sum of index times
 * stride, and no memory is read. */
typedef struct ag_operand {
    ag_address at;
    ag_dtype dtype;
    int64_t strides[AG_MAX_DIMS];
} ag_operand;

/* One element of any type, as it lies in memory, followed by zeros. */
typedef union ag_scalar {
    uint64_t bits[2];
    float f32[2];
    double f64[2];
} ag_scalar;

typedef enum ag_op {
    AG_OP_INPUT = 0,  /* the element of inputs[args[0]] */
    AG_OP_SCALAR = 1, /* scalars[args[0]] */
    AG_OP_CAST = 2,   /* args[0] as this node's type; any two different types */
    AG_OP_WHERE = 3,  /* args[0] (bool) ? args[1] : args[2]; any type */
#define AG_OP_ID_(ID, ...) AG_OP_##ID,
    AG_OPERATIONS(AG_OP_ID_)
#undef AG_OP_ID_
        AG_OP_COUNT
} ag_op;

/* One value. Its arguments are earlier nodes; unused ones are zero. */
typedef struct ag_node {
    uint8_t op;    /* ag_op */
    uint8_t dtype; /* ag_dtype of the value */
    uint16_t args[3];
} ag_node;

/* The last node is the result, and every other node leads to it. */
typedef struct ag_program {
    const ag_node *nodes;
    int count;
} ag_program;

enum { AG_MAX_NODES = 512, AG_MAX_INPUTS = 16, AG_MAX_SCALARS = 48 };

/* How values are combined: by the operation of that name, on a type of the class ANY. The ARG forms
 * give the int64 position of the extreme, or of NaN if there is one; ties go to the least. */
typedef enum ag_reduction {
    AG_REDUCE_NONE = 0,
    AG_REDUCE_ADD = 1,
    AG_REDUCE_MULTIPLY = 2,
    AG_REDUCE_MINIMUM = 3,
    AG_REDUCE_MAXIMUM = 4,
    AG_REDUCE_ARGMIN = 5,
    AG_REDUCE_ARGMAX = 6,
} ag_reduction;

/* output = map(inputs), or with a reduction, output = finish(reduce(map(inputs))).
 *
 * The axes come simplified. There is at least one. Kept axes are first, then the reduced ones, over
 * which the output's strides are zero; either group may be empty. Within each group, axes that can
 * be merged are merged, extents of 1 are dropped, and the one that is closest in memory is last
 * (in the output without a reduction, else in the inputs). The output overlaps no input, except
 * that without a reduction it may be exactly one of them. */
typedef struct ag_elementwise_job {
    size_t size;
    int ndim;
    int64_t shape[AG_MAX_DIMS];
    ag_operand output;
    const ag_operand *inputs;
    int input_count;
    const ag_scalar *scalars; /* of both programs */
    int scalar_count;
    ag_program map;

    ag_reduction reduction;
    int reduced_ndim;
    ag_scalar identity; /* of the map's type; combining with it changes nothing */
    /* Its one input is the reduced value. For the ARG forms that is the position, which each
     * element takes from the last of `inputs`: int64, and not read by the map. */
    ag_program finish;
} ag_elementwise_job;

/* c = alpha * (a @ b) + beta * c, for each index of the batch. The operands have one type, and
 * their strides run over the batch axes, then rows, then columns. Batch axes are merged where they
 * can be, and those of extent 1 dropped. c overlaps neither a nor b. */
typedef struct ag_matmul_job {
    size_t size;
    int batch_ndim;
    int64_t batch[AG_MAX_DIMS];
    int64_t m, n, k; /* a is m by k, b is k by n */
    ag_operand a, b, c;
    ag_scalar alpha, beta; /* of the operands' type; float32 for the half types */
    bool reads_c;          /* false where beta is 0: c may then hold anything */
    bool allow_tf32;
    /* Since 1.1. Not 0 where b is known to be a's conjugate transpose. A hint, which may be
     * ignored.
     */
    uint64_t is_hermitian;
} ag_matmul_job;

typedef enum ag_fft_kind {
    AG_FFT_FORWARD = 0,   /* complex to complex, by exp(-2 pi i jk / n) */
    AG_FFT_BACKWARD = 1,  /* complex to complex, by exp(+2 pi i jk / n) */
    AG_FFT_FROM_REAL = 2, /* forward; the last length n gives n / 2 + 1 complex bins */
    /* Backward, from those bins, and always of rank 1. The imaginary parts of bin 0, and of bin
     * n / 2 for an even n, must be ignored. */
    AG_FFT_TO_REAL = 3,
} ag_fft_kind;

enum { AG_MAX_FFT_RANK = 3 };

/* output = scale * transform(input). Both are C-contiguous, of shape (outer, lengths..., inner).
 * They do not overlap, except that a complex-to-complex job may have them at one address. */
typedef struct ag_fft_job {
    size_t size;
    ag_fft_kind kind;
    ag_dtype dtype;       /* of the complex side: AG_C64 or AG_C128 */
    bool may_spoil_input; /* the input is a temporary */
    int rank;
    int64_t lengths[AG_MAX_FFT_RANK]; /* of the signal; each at least 1 */
    int64_t outer, inner;
    ag_address input, output;
    double scale;
    /* 0, or where rank and inner are 1 and the input is not contiguous: the elements from the start
     * of one signal to the next. Signals may overlap each other, but never the output. */
    int64_t input_step;
} ag_fft_job;

/* With k = min(m, n), each routine's results for one matrix, and what makes its status positive.
 * Where only n is named, m equals it. */
typedef enum ag_routine {
    /* L below the diagonal and U from it on (m, n); int32 pivots (k): row i was swapped with row
     * pivots[i], counting from 0. Status: the first zero pivot, and the results are still right. */
    AG_ROUTINE_LU = 0,
    /* x (n, sides), from an LU result and its pivots, which are in range. Status: a zero in U's
     * diagonal. */
    AG_ROUTINE_LU_SOLVE = 1,
    /* x (n, sides), with a x = b, by LU. Status: a zero pivot. */
    AG_ROUTINE_SOLVE = 2,
    /* x (n, sides), reading one triangle. Status: a zero in the diagonal. */
    AG_ROUTINE_TRIANGULAR_SOLVE = 3,
    /* The inverse (n, n). Status: a zero pivot. */
    AG_ROUTINE_INV = 4,
    /* The determinant, with no overflow on the way; its sign, of a's type; the real logarithm of
     * its magnitude. A singular matrix gives 0, 0 and -inf, and does not fail. */
    AG_ROUTINE_DET = 5,
    /* L with a = L L^H, or U with a = U^H U, and zeros in the other triangle (n, n). Reads that
     * triangle alone. Status: the order of the first minor that is not positive definite. */
    AG_ROUTINE_CHOLESKY = 6,
    /* Q (m, k) and R (k, n), or if full (m, m) and (m, n), by LAPACK's reflectors: so R has its
     * signs, and a real diagonal. */
    AG_ROUTINE_QR = 7,
    /* Real eigenvalues, rising (n); orthonormal eigenvectors as columns (n, n). Reads one triangle,
     * and the real part of the diagonal. */
    AG_ROUTINE_EIGH = 8,
    /* U (m, k); real singular values, falling (k); V^H (k, n). If full, (m, m) and (n, n). */
    AG_ROUTINE_SVD = 9,
    /* Eigenvalues (n), and right eigenvectors of length 1 as columns (n, n), both of the complex
     * type as precise as a's. A real matrix gives exact conjugate pairs. */
    AG_ROUTINE_EIG = 10,
} ag_routine;

enum { AG_MAX_RESULTS = 3 };

/* One routine, on each of a batch of m by n matrices of float32, float64, complex64 or complex128.
 *
 * A slot does not fail for a bad matrix, and need not wait: it writes every matrix's ag_info, and
 * fills the floating results of those that failed with NaN. NaN or Inf in the part of `a` that is
 * read is AG_INFO_NOT_FINITE; in `b` it only spreads by arithmetic. */
typedef struct ag_linalg_job {
    size_t size;
    ag_routine routine;
    int64_t batch, m, n;
    int64_t sides; /* the columns of b; 0 where there is none */
    /* Of one type, and never changed. Strides run over the batch, then rows, then columns. */
    ag_operand a, b;
    ag_address pivots;  /* LU_SOLVE: int32, C-contiguous (batch, n) */
    bool upper;         /* TRIANGULAR_SOLVE, CHOLESKY, EIGH: which triangle is read */
    bool unit_diagonal; /* TRIANGULAR_SOLVE: the diagonal is ones, and is not read */
    bool transposed;    /* LU_SOLVE: solve with the transpose, not conjugated */
    bool full;          /* QR, SVD */
    /* C-contiguous, with the batch first, and overlapping nothing. Those not wanted have no buffer:
     * that may be any two of DET's, QR's Q, the vectors of EIGH and EIG, or SVD's U and V^H both.
     */
    ag_address results[AG_MAX_RESULTS];
    ag_address info; /* int32 (batch) */
} ag_linalg_job;

AG_END_DECLS

#endif
