/* Every choice of speed between a library and the portable kernels, by class of device. Vendors'
 * plugins decline only what their library cannot do, or gets wrong. */
#include "routing.h"

#include "plugins/common/operands.h"
#include "tiles.h"

/* Measured against cuBLAS, cuFFT and cuSOLVER on an H100 or H200. */
static const routing nvidia = {
    /* cuBLAS gives each product of a batch a whole tile, and has no matrix units for float32. */
    .matmul.long_batch = 256,
    .matmul.tiny_side = 4,
    .matmul.small_side = 16,
    .matmul.takes_small_float32 = true,
    /* It reads memory slowly in large products with few results. */
    .matmul.streamed_work = 1 << 24,
    .matmul.streamed_side = 4096,
    .matmul.takes_split_float32 = true,
    .matmul.mirrored_side = 2048,

    /* For any length but a power of two cuFFT compiles as it plans, which takes as long as
     * thousands of small transforms. */
    .fft.unplanned_values = 1 << 16,
    /* It is ahead on plain transforms along memory, of lengths with small factors. It takes more
     * kernels for the others, and is behind on the longest. */
    .fft.largest_quick_prime = 13,
    .fft.takes_extra_work = true,
    .fft.takes_joined_rows = true,
    .fft.long_length = 1 << 22,
    .fft.one_pass_bytes = 128 << 10,

    /* Up to these orders a job is one launch of ours. */
    .linalg.factor_order = 64,
    .linalg.eig_order = 64,
    .linalg.svd_order = INT64_MAX,
    /* cuSOLVER's groups meet at every column of a panel, where one of ours holds it all. */
    .linalg.lu_columns = 4096,
    .linalg.qr_columns = 1024,
    /* Complex strips are narrower. From order 1024 on cuSOLVER solves 6% to 10% faster. */
    .linalg.complex_lu_columns = 768,
    /* cuBLAS substitutes slowly, but for a single vector. */
    .linalg.sweep_sides = 2,
    /* cuSOLVER's polar SVD makes the vectors even where none are wanted. */
    .linalg.svd_values_order = 1024,
    /* It is bound by its many launches up to these. */
    .linalg.cholesky_order = 256,
    .linalg.least_blocked_eigh = 65,
    .linalg.most_blocked_eigh = 128,
    /* Its batched eigh, which is only for real matrices, is ahead between these orders. */
    .linalg.eigh_order = 16,
    .linalg.many_matrices = 1024,
    .linalg.many_eigh_order = 32,
    .linalg.batched_eigh_order = 128,
    /* Its other routines take a matrix at a time, and one of order 2048 fills the card. cuBLAS's
     * batched LU is hardly faster than ours, and factors singular matrices wrongly. */
    .linalg.short_batch = 3,
    .linalg.order_a_matrix = 256,
    .linalg.filling_order = 2048,
};

/* Nothing has been timed on these, so they have only the limits that follow from how the libraries
 * are called. The row also serves other GPUs, where a plugin from elsewhere may bring a library. */
static const routing untimed_gpu = {
    /* A matrix instruction has sides of 16, so a smaller product leaves most of a tile idle. */
    .matmul.long_batch = 256,
    .matmul.tiny_side = 4,
    .matmul.small_side = 16,

    /* One launch of ours, against two changes of layout and the library's own launches. */
    .linalg.factor_order = 64,
    .linalg.eig_order = 64,
    .linalg.eigh_order = 16,
    .linalg.svd_order = INT64_MAX,
    /* hipSOLVER's SVD is QR iteration, whose rotations are serial. Ours divides and conquers. */
    .linalg.least_large_svd = 65,
    /* The library gets a call for each matrix, and we take the batch at once. What one matrix can
     * keep busy depends on its order and little on the vendor, so these are NVIDIA's. */
    .linalg.short_batch = 3,
    .linalg.order_a_matrix = 256,
    .linalg.filling_order = 2048,
};

/* Measured against OpenBLAS on an AMD EPYC. Up to these sizes a call costs more than its work. */
static const routing cpu = {
    .matmul.batch_side = 8,
    .matmul.complex_batch_side = 6,
    .matmul.batch_volume = 32,
    .matmul.long_batch = 256,
    .matmul.tiny_side = 4,

    .linalg.factor_order = 32,
    .linalg.eig_order = 12,
    .linalg.eigh_order = 5,
    .linalg.svd_order = 5,
};

const routing *routing_of(const ag_device *device)
{
    static const routing *const table[] = {
        [NVIDIA] = &nvidia,     [AMD_CDNA] = &untimed_gpu,  [AMD_RDNA] = &untimed_gpu,
        [INTEL] = &untimed_gpu, [OTHER_GPU] = &untimed_gpu, [CPU] = &cpu,
    };
    return table[device_class_of(device)];
}

bool routing_is_long_batch(const ag_device *device, const ag_linalg_job *job)
{
    const linalg_routing *limits = &routing_of(device)->linalg;
    int64_t order = min_i64(job->m, job->n);
    if (job->routine == AG_ROUTINE_EIGH && !is_complex_type(job->a.dtype) &&
        order <= limits->batched_eigh_order)
        return false;
    return order < limits->filling_order &&
           job->batch > limits->short_batch + order / limits->order_a_matrix;
}
