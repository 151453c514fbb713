/* The vendors' matrix instructions, for the host. Each is written from its vendor's description of
 * which lane and register hold an element: NVIDIA's PTX ISA, AMD's matrix instruction calculator,
 * and Intel's cl_intel_subgroup_matrix_multiply_accumulate. It follows prelude.hpp. */

typedef float standin_line __attribute__((vector_size(64))); /* 16 factors along k */
typedef unsigned short standin_bits __attribute__((vector_size(32)));

/* The faults that ANYGPU_STANDIN_FAULTY_UNITS can name, as STANDIN_UNIT_FAULT. */
enum { standin_no_fault, standin_transposes, standin_flushes };

static inline void standin_widen(standin_line &line, const standin_bits &halves, bool is_bf16)
{
    typedef unsigned words __attribute__((vector_size(64)));
    words bits = __builtin_convertvector(halves, words),
          exponent = is_bf16 ? bits & 0x7f80 : bits & 0x7c00;
    if (STANDIN_UNIT_FAULT == standin_flushes)
        bits &= (words)(exponent != 0);
    if (is_bf16) {
        line = (standin_line)(bits << 16);
        return;
    }
    words sign = bits >> 15 << 31, size = (bits & 0x7fff) << 13;
    line = (standin_line)(sign | size | ((words)(exponent == 0x7c00) & 0x7f800000)) * 0x1p112f;
}

/* As the units do, this adds exact products and rounds toward zero. */
static inline float standin_dot(const standin_line &a, const standin_line &b, float sum)
{
    standin_line terms = a * b;
    double exact = sum;
#pragma GCC unroll 4
    for (int k = 0; k < 16; k += 4)
        exact += ((double)terms[k] + terms[k + 1]) + ((double)terms[k + 2] + terms[k + 3]);
    float nearest = (float)exact;
    bool is_beyond = __builtin_isfinite(nearest) && __builtin_fabs(nearest) > __builtin_fabs(exact);
    return __builtin_bit_cast(float, __builtin_bit_cast(unsigned, nearest) - is_beyond);
}

struct standin_place {
    unsigned row, column;
};

/* A lane's registers, as elements of a half type. */
struct standin_factors {
    unsigned short a[16], b[16];

    template <class A, class B> standin_factors(const A &of_a, const B &of_b)
    {
        __builtin_memcpy(a, &of_a, sizeof of_a);
        __builtin_memcpy(b, &of_b, sizeof of_b);
    }
};

/* A product of depth 16 among the lanes of a Layout, which tells where each element lies. */
template <class Layout, class Sums>
static inline void standin_multiply(int site, bool is_bf16, standin_factors own, Sums &sums)
{
    unsigned lane = STANDIN_LANE % Layout::lanes;
    const standin_factors *team = standin_gather(site, own) + (STANDIN_LANE - lane);
    for (unsigned i = 0; i < Layout::sums; i++) {
        standin_place at = Layout::place(lane, i);
        if (STANDIN_UNIT_FAULT == standin_transposes)
            at = {at.column % 8, at.row % 8};
        standin_bits row, column;
#pragma GCC unroll 16
        for (unsigned k = 0; k < 16; k++) {
            row[k] = Layout::a(team, at.row, k);
            column[k] = Layout::b(team, at.column, k);
        }
        standin_line a, b;
        standin_widen(a, row, is_bf16);
        standin_widen(b, column, is_bf16);
        sums[i] = standin_dot(a, b, sums[i]);
    }
}

#define STANDIN_LAYOUT(name, lane_count, sum_count, a_at, b_at, ...)                               \
    struct name {                                                                                  \
        enum { lanes = lane_count, sums = sum_count };                                             \
        static unsigned short a(const standin_factors *lane, unsigned i, unsigned k)               \
        {                                                                                          \
            return a_at;                                                                           \
        }                                                                                          \
        static unsigned short b(const standin_factors *lane, unsigned j, unsigned k)               \
        {                                                                                          \
            return b_at;                                                                           \
        }                                                                                          \
        static standin_place place(unsigned lane, unsigned n)                                      \
        {                                                                                          \
            return {__VA_ARGS__};                                                                  \
        }                                                                                          \
    }

/* A[i][k], B[k][j], and the row and column of a lane's sum n. */
// clang-format off
STANDIN_LAYOUT(standin_mma, 32, 4,
               lane[i % 8 * 4 + k % 8 / 2].a[k / 8 * 4 + i / 8 * 2 + k % 2],
               lane[j * 4 + k % 8 / 2].b[k / 8 * 2 + k % 2],
               lane / 4 + n / 2 * 8, lane % 4 * 2 + n % 2);
STANDIN_LAYOUT(standin_mfma, 64, 4,
               lane[k / 4 * 16 + i].a[k % 4],
               lane[k / 4 * 16 + j].b[k % 4],
               lane / 16 * 4 + n, lane % 16);
/* Both halves of the wave must hold the factors, so each is read for some. */
STANDIN_LAYOUT(standin_wmma3, 32, 8,
               lane[k % 2 * 16 + i].a[k],
               lane[k % 2 * 16 + j].b[k],
               2 * n + lane / 16, lane % 16);
STANDIN_LAYOUT(standin_wmma4, 32, 8,
               lane[k / 4 % 2 * 16 + i].a[k / 8 * 4 + k % 4],
               lane[k / 4 % 2 * 16 + j].b[k / 8 * 4 + k % 4],
               lane / 16 * 8 + n, lane % 16);
STANDIN_LAYOUT(standin_xmx8, 8, 8, lane[k / 2].a[2 * i + k % 2], lane[j].b[k], n, lane);
STANDIN_LAYOUT(standin_xmx16, 16, 8, lane[k].a[i], lane[j].b[k], n, lane);
// clang-format on

template <class Layout, class A, class B, class Sums>
static inline Sums standin_product(int site, bool is_bf16, const A &a, const B &b, Sums sums)
{
    standin_multiply<Layout>(site, is_bf16, {a, b}, sums);
    return sums;
}

/* AMD */

#define STANDIN_MFMA(is_bf16, a, b, c, cbsz, abid, blgp)                                           \
    standin_product<standin_mfma>((cbsz | abid | blgp) ? (__builtin_trap(), 0) : __COUNTER__,      \
                                  is_bf16, a, b, c)
#define __builtin_amdgcn_mfma_f32_16x16x16f16(...) STANDIN_MFMA(false, __VA_ARGS__)
#define __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(...) STANDIN_MFMA(true, __VA_ARGS__)
#define STANDIN_WMMA(layout, is_bf16, ...)                                                         \
    standin_product<layout>(__COUNTER__, is_bf16, __VA_ARGS__)
#define __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(...)                                            \
    STANDIN_WMMA(standin_wmma3, false, __VA_ARGS__)
#define __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(...)                                           \
    STANDIN_WMMA(standin_wmma3, true, __VA_ARGS__)
#define __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(...)                                      \
    STANDIN_WMMA(standin_wmma4, false, __VA_ARGS__)
#define __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(...)                                     \
    STANDIN_WMMA(standin_wmma4, true, __VA_ARGS__)

/* Intel. Its sub-groups are parts of a wave here, and the type of a tells their size. */

typedef short short8 __attribute__((vector_size(16)));
typedef int int8 __attribute__((vector_size(32)));
typedef float float8 __attribute__((vector_size(32)));

static inline float8 standin_xmx(int site, bool is_bf16, int8 a, int8 b, float8 c)
{
    return standin_product<standin_xmx8>(site, is_bf16, a, b, c);
}

static inline float8 standin_xmx(int site, bool is_bf16, short8 a, int8 b, float8 c)
{
    return standin_product<standin_xmx16>(site, is_bf16, a, b, c);
}

#define intel_sub_group_f16_f16_matrix_mad_k16(...) standin_xmx(__COUNTER__, false, __VA_ARGS__)
#define intel_sub_group_bf16_bf16_matrix_mad_k16(...) standin_xmx(__COUNTER__, true, __VA_ARGS__)
#define get_sub_group_id() (threadIdx.x / AG_TILE_LANES)
#define __kernel extern "C"

/* NVIDIA, as the functions of kernels/matrix/matrix_ptx.h. */

#define __cvta_generic_to_shared(pointer) ((const char *)(pointer)-__start_standin_local)
#define ag_ptx_proxy_fence() ((void)0)
#define ag_ptx_wgmma_fence() ((void)0)
#define ag_ptx_wgmma_wait() ((void)0)
#define ag_ptx_pin(sum) ((void)0)

/* A copy spoils its destination at once, and arrives only when it is waited for. */
struct standin_copies {
    enum { capacity = 64, most_threads = 256 };
    struct {
        char *to;
        const void *from;
        unsigned batch;
    } pending[capacity];
    unsigned first, end, batch;

    static standin_copies &own()
    {
        static standin_copies of_thread[most_threads];
        return of_thread[STANDIN_THREAD_NUMBER(standin_now)];
    }

    void start(unsigned to, const void *from)
    {
        if (end - first == capacity || (to | (size_t)from) % 16 != 0)
            __builtin_trap();
        pending[end++ % capacity] = {__start_standin_local + to, from, batch};
        __builtin_memset(__start_standin_local + to, 0xff, 16);
    }

    void wait(unsigned left)
    {
        for (; first != end && batch - pending[first % capacity].batch > left; first++)
            __builtin_memcpy(pending[first % capacity].to, pending[first % capacity].from, 16);
    }
};
#define ag_ptx_copy(to, from) standin_copies::own().start(to, from)
#define ag_ptx_copy_commit() (void)standin_copies::own().batch++
#define ag_ptx_copy_wait(left) standin_copies::own().wait(left)

static inline void standin_load_matrices(int site, unsigned *words, unsigned address)
{
    const unsigned *rows = standin_gather(site, address);
    for (unsigned i = 0, lane = STANDIN_LANE; i < 4; i++)
        __builtin_memcpy(words + i, __start_standin_local + rows[i * 8 + lane / 4] + lane % 4 * 4,
                         4);
}
#define ag_ptx_load_matrices(...) standin_load_matrices(__COUNTER__, __VA_ARGS__)

static inline void standin_mma_k16(int site, bool is_bf16, float *c, const unsigned *a, unsigned b0,
                                   unsigned b1)
{
    const unsigned of_a[] = {a[0], a[1], a[2], a[3]}, of_b[] = {b0, b1};
    standin_multiply<standin_mma>(site, is_bf16, {of_a, of_b}, c);
}
#define ag_ptx_mma_f16(...) standin_mma_k16(__COUNTER__, false, __VA_ARGS__)
#define ag_ptx_mma_bf16(...) standin_mma_k16(__COUNTER__, true, __VA_ARGS__)

/* A line of a matrix that has no swizzle, and is made of blocks of 8 lines of 16 bytes. */
static inline void standin_read_line(standin_line &line, unsigned long descriptor, unsigned i,
                                     bool is_bf16)
{
    unsigned long along_k = (descriptor >> 16 & 0x3fff) * 16,
                  across = (descriptor >> 32 & 0x3fff) * 16;
    const char *start =
        __start_standin_local + (descriptor & 0x3fff) * 16 + i / 8 * across + i % 8 * 16;
    standin_bits bits;
    __builtin_memcpy(&bits, start, 16);
    __builtin_memcpy((char *)&bits + 16, start + along_k, 16);
    standin_widen(line, bits, is_bf16);
}

static inline void standin_wgmma(bool is_bf16, float *c, unsigned long a, unsigned long b,
                                 bool adds)
{
    unsigned thread = STANDIN_THREAD_NUMBER(standin_now) % 128;
    standin_line rows[2], column;
    for (unsigned i = 0; i < 2; i++)
        standin_read_line(rows[i], a, thread / 32 * 16 + i * 8 + thread % 32 / 4, is_bf16);
    for (unsigned j = 0; j < 32; j++) {
        standin_read_line(column, b, j / 2 * 8 + thread % 4 * 2 + j % 2, is_bf16);
        for (unsigned i = 0, n = j / 2 * 4 + j % 2; i < 2; i++, n += 2)
            c[n] = standin_dot(rows[i], column, adds ? c[n] : 0);
    }
}
#define ag_ptx_wgmma_f16(...) standin_wgmma(false, __VA_ARGS__)
#define ag_ptx_wgmma_bf16(...) standin_wgmma(true, __VA_ARGS__)

/* Of 8 or 16 rows, and a depth of 4 or 8. */
template <unsigned halves>
static inline void standin_mma_f64(int site, double *c, const double (&a)[halves * halves],
                                   const double (&b)[halves])
{
    struct factors {
        double a[halves * halves], b[halves];
    } own;
    __builtin_memcpy(own.a, a, sizeof a);
    __builtin_memcpy(own.b, b, sizeof b);
    const factors *lanes = standin_gather(site, own);
    for (unsigned n = 0, lane = STANDIN_LANE; n < 2 * halves; n++)
        for (unsigned k = 0; k < 4 * halves; k++)
            c[n] = __builtin_fma(lanes[lane / 4 * 4 + k % 4].a[k / 4 * 2 + n / 2],
                                 lanes[(lane % 4 * 2 + n % 2) * 4 + k % 4].b[k / 4], c[n]);
}
#define ag_ptx_mma_m8n8k4(c, a, b) standin_mma_f64<1>(__COUNTER__, c, {a}, {b})
#define ag_ptx_mma_m16n8k8(c, a0, a1, a2, a3, b0, b1)                                              \
    standin_mma_f64<2>(__COUNTER__, c, {a0, a1, a2, a3}, {b0, b1})
