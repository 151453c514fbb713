/* CUDA kernels: each as it is usually written, and as one tunes it for a GPU's memory. */
#include "by_hand.h"

enum { THREADS = 256, ROWS_PER_THREAD = 4 };

static unsigned blocks(int64_t count, int64_t per_block)
{
    return (unsigned)((count + per_block - 1) / per_block);
}

__global__ void saxpy_plain(int n, float a, const float *__restrict__ x, float *__restrict__ y)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = a * x[i] + y[i];
}

__global__ void saxpy_wide(int n, float a, const float4 *__restrict__ x, float4 *__restrict__ y)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        float4 p = x[i], q = y[i];
        y[i] = {a * p.x + q.x, a * p.y + q.y, a * p.z + q.z, a * p.w + q.w};
    }
}

__device__ float diffused(float centre, float up, float left, float right, float down)
{
    return centre + SCALE * (up + left + right + down - 4 * centre);
}

__device__ void diffuse_at(int at, int width, const float *__restrict__ x, float *__restrict__ out)
{
    out[at] = diffused(x[at], x[at - width], x[at - 1], x[at + 1], x[at + width]);
}

template <int RUN>
__global__ void stencil(int rows, int width, const float *__restrict__ x, float *__restrict__ out)
{
    int j = blockIdx.x * blockDim.x + threadIdx.x;
    int i = 1 + (blockIdx.y * blockDim.y + threadIdx.y) * RUN;
    if (j < 1 || j >= width - 1)
        return;
    if (i + RUN < rows) {
#pragma unroll
        for (int k = 0; k < RUN; k++)
            diffuse_at((i + k) * width + j, width, x, out);
    } else {
        for (; i < rows - 1; i++)
            diffuse_at(i * width + j, width, x, out);
    }
}

__global__ void stencil_wide(int rows, int width, const float *__restrict__ x,
                             float *__restrict__ out)
{
    int j = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
    int i = 1 + blockIdx.y * blockDim.y + threadIdx.y, at = i * width + j;
    if (j >= width || i >= rows - 1)
        return;
    float4 c = *(const float4 *)&x[at];
    float4 u = *(const float4 *)&x[at - width], d = *(const float4 *)&x[at + width];
    float4 r = {diffused(c.x, u.x, x[at - 1], c.y, d.x), diffused(c.y, u.y, c.x, c.z, d.y),
                diffused(c.z, u.z, c.y, c.w, d.z), diffused(c.w, u.w, c.z, x[at + 4], d.w)};
    if (j == 0)
        r.x = out[at];
    if (j + 4 == width)
        r.w = out[at + 3];
    *(float4 *)&out[at] = r;
}

void saxpy_cuda(const operands *o)
{
    saxpy_plain<<<blocks(o->n, THREADS), THREADS>>>(o->n, SCALE, o->x, o->y);
}

void saxpy_cuda_float4(const operands *o)
{
    saxpy_wide<<<blocks(o->n / 4, THREADS), THREADS>>>(
        o->n / 4, SCALE, (const float4 *)o->x, (float4 *)o->y);
}

template <int RUN> static void run_stencil(const operands *o)
{
    dim3 grid(blocks(o->n, THREADS / 2), blocks(o->n - 2, 2 * RUN));
    stencil<RUN><<<grid, dim3(THREADS / 2, 2)>>>(o->n, o->n, o->x, o->y);
}

void stencil_cuda(const operands *o)
{
    run_stencil<1>(o);
}

void stencil_cuda_rows(const operands *o)
{
    run_stencil<ROWS_PER_THREAD>(o);
}

void stencil_cuda_float4(const operands *o)
{
    dim3 grid(blocks(o->n / 4, THREADS / 4), blocks(o->n - 2, 4));
    stencil_wide<<<grid, dim3(THREADS / 4, 4)>>>(o->n, o->n, o->x, o->y);
}

bool repeat(kernel_fn *kernel, const operands *o, int calls)
{
    for (int i = 0; i < calls; i++)
        kernel(o);
    return cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess;
}
