/* The suite. To add a group, write check_NAME in a file of its own, and give it a row here.
 *
 * On most devices each new expression, type or kind of layout costs a compile, while new sizes and
 * data cost nothing: vary those. A group's first cases are its share of a quick run. The first
 * group runs alone, so that its report is out before a broken plugin can crash another. */
#ifndef CHECK_GROUPS_H
#define CHECK_GROUPS_H

#include "tools/command/check/compare.h"

/* X(name, whether it runs by default or else with --long, what it covers) */
/* clang-format off */
#define CHECK_GROUPS(X)                                                                         \
    X(slots,      true,  "the plugin's runtime slots, called directly, against their rules")    \
    X(transfer,   true,  "uploads, downloads, pinned memory, events, the pool and threads")     \
    X(creation,   true,  "zeros, ones, full, arange, linspace, eye and FFT frequencies")        \
    X(views,      true,  "slices, reshapes, transposes, flips, broadcasts and diagonals")       \
    X(rearrange,  true,  "concatenate, stack, roll, fftshift, tril and triu")                   \
    X(casts,      true,  "casts between all types")                                             \
    X(promotion,  true,  "the type of every result, and arithmetic on mixed types")             \
    X(integers,   true,  "every elementwise function on bool and the integers")                 \
    X(reals,      true,  "every elementwise function on the real floating types")               \
    X(complexes,  true,  "every elementwise function on the complex types")                     \
    X(fusion,     true,  "fusing changes no result, and needs no temporaries")                  \
    X(programs,   true,  "whole programs with every kind of fusion, compiled or not")           \
    X(layouts,    true,  "tails, strides, broadcasts, transposes and overlapping outputs")      \
    X(reductions, true,  "every reduction over every pattern of axes")                          \
    X(matmul,     true,  "matmul, gemm, vecdot, outer, tensordot, cross and trace")             \
    X(products,   true,  "large products: exactness, wide ranges, Inf, NaN and subnormals")     \
    X(fft,        true,  "all 18 transforms, at every kind of length")                          \
    X(solve,      true,  "solve, inv, det, slogdet, LU, triangular solves and matrix_power")    \
    X(cholesky,   true,  "cholesky and cho_solve")                                              \
    X(qr,         true,  "qr: reduced, complete, and R alone")                                  \
    X(eigh,       true,  "eigh and eigvalsh")                                                   \
    X(svd,        true,  "svd, thin and full, and svdvals")                                     \
    X(eig,        true,  "eig and eigvals")                                                     \
    X(lstsq,      true,  "lstsq, pinv and matrix_rank")                                         \
    X(norms,      true,  "norms of vectors and matrices, and cond")                             \
    X(scan,       true,  "cumsum, cumprod and diff")                                            \
    X(sort,       true,  "sort, argsort, median, quantile and searchsorted")                    \
    X(scatter,    true,  "writing through indices, selecting by masks, and running extremes")   \
    X(indexing,   true,  "take, take_along_axis, pad and sliding windows")                      \
    X(count,      true,  "bincount, with any number of bins, skewed values and weights")        \
    X(random,     true,  "uniform, normal and whole random numbers, to the bit")                \
    X(dct,        true,  "cosine and sine transforms of types 1 to 4")                          \
    X(convolve,   true,  "convolve and correlate, and filters between transforms")              \
    X(recordings, true,  "replays give the bits of plain calls; timed events")                  \
    X(huge,       false, "one line of over 2^31 or 2^32 elements, and buffers over 4 GiB")     \
    X(batches,    false, "batches of as many elements, through every domain")                   \
    X(plans,      false, "FFTs of 5,000 lengths, whose plans must stay within their cap")
/* clang-format on */

#define DECLARE_GROUP(name, ...) void check_##name(checker *c);
CHECK_GROUPS(DECLARE_GROUP)
#undef DECLARE_GROUP

#endif
