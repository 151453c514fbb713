#include "blas.h"

#include <complex.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MAX_BATCH = 65535, WORK_AREA_ALIGNMENT = 256, TF32_BITS = 11, HALF_SUM_TERMS = 8 };

/* A matrix after its operation, as `lines` runs of `length` elements. */
typedef struct operand {
    device_address address; /* the lowest */
    element_type type;
    int64_t lines, length;
    int64_t first, line_step, step, batch_step;
    bool conjugate;
} operand;

/* The lines of a are rows, and those of b and c are columns. */
typedef struct product {
    blas settings;
    int64_t batch;
    double complex alpha, beta;
    operand a, b, c;
} product;

blas *blas_create(bool half_sums)
{
    blas *library = handle_create("BLAS handle", sizeof *library);
    library->half_sums = half_sums;
    return library;
}

outcome blas_check(const blas *library)
{
    return handle_check_current(library, "BLAS handle");
}

outcome blas_destroy(blas *library)
{
    ENSURE(blas_check(library));
    return handle_destroy(library, "BLAS handle");
}

outcome blas_set_stream(blas *library, struct stream *s)
{
    ENSURE(blas_set_work_area(library, 0, 0));
    ENSURE(stream_check(s));
    library->stream = s;
    return DONE;
}

outcome blas_set_work_area(blas *library, device_address address, size_t bytes)
{
    ENSURE(blas_check(library));
    if (bytes)
        ENSURE(memory_check(current_device(), address, bytes, WORK_AREA_ALIGNMENT,
                            "the BLAS work area"));
    library->work_area = address;
    library->work_bytes = bytes;
    return DONE;
}

static int64_t index_in(const operand *x, int64_t item, int64_t line, int64_t i)
{
    return x->first + item * x->batch_step + line * x->line_step + i * x->step;
}

static uint64_t extent_of(const operand *x, int64_t batch)
{
    int64_t last = (batch - 1) * x->batch_step + (x->lines - 1) * x->line_step +
                   (x->length - 1) * llabs(x->step);
    return (last + 1) * element_bytes(x->type);
}

/* Each line becomes its real parts and then its imaginary parts. */
static void gather(const operand *x, const char *data, int64_t item, bool tf32, double *lines)
{
    for (int64_t line = 0; line < x->lines; line++, lines += 2 * x->length)
        for (int64_t i = 0; i < x->length; i++) {
            double complex value = element_load(x->type, data, index_in(x, item, line, i));
            double re = creal(value), im = x->conjugate ? -cimag(value) : cimag(value);
            lines[i] = tf32 ? round_to_bits(re, TF32_BITS) : re;
            lines[x->length + i] = tf32 ? round_to_bits(im, TF32_BITS) : im;
        }
}

static double dot(const double *x, const double *y, int64_t length)
{
    double even = 0, odd = 0;
    for (int64_t i = 0; i + 1 < length; i += 2) {
        even += x[i] * y[i];
        odd += x[i + 1] * y[i + 1];
    }
    return even + odd + (length % 2 ? x[length - 1] * y[length - 1] : 0);
}

static double complex sum_of_products(const product *p, const double *x, const double *y)
{
    int64_t k = p->a.length;
    if (is_complex(p->c.type))
        return __builtin_complex(dot(x, y, k) - dot(x + k, y + k, k),
                                 dot(x, y + k, k) + dot(x + k, y, k));
    if (!p->settings.half_sums)
        return dot(x, y, k);
    uint16_t sum = 0;
    for (int64_t i = 0; i < k; i += HALF_SUM_TERMS)
        element_store(p->c.type, &sum, 0,
                      element_load(p->c.type, &sum, 0) +
                          dot(x + i, y + i, MIN(HALF_SUM_TERMS, k - i)));
    return element_load(p->c.type, &sum, 0);
}

static double complex scaled(double complex factor, double complex x)
{
    return cimag(factor) == 0 ? creal(factor) * x : factor * x;
}

static void multiply(const product *p, const double *rows, const double *columns, char *c,
                     int64_t item)
{
    int64_t k = p->a.length;
    for (int64_t j = 0; j < p->c.lines; j++)
        for (int64_t i = 0; i < p->c.length; i++) {
            int64_t index = index_in(&p->c, item, j, i);
            double complex value = 0;
            if (p->alpha != 0)
                value = scaled(p->alpha, sum_of_products(p, rows + 2 * k * i, columns + 2 * k * j));
            if (p->beta != 0)
                value += scaled(p->beta, element_load(p->c.type, c, index));
            element_store(p->c.type, c, index, value);
        }
}

/* Makes an output that overlaps an input show. */
static void spoil_output(const product *p, char *c, int64_t item)
{
    for (int64_t j = 0; j < p->c.lines; j++)
        for (int64_t i = 0; i < p->c.length; i++)
            element_store(p->c.type, c, index_in(&p->c, item, j, i), NAN);
}

static char *view_of(int device, const operand *x, int64_t batch)
{
    return x->length ? memory_view(device, x->address, extent_of(x, batch)) : "";
}

static outcome run_product(int device, void *data)
{
    const product *p = data;
    char *a = view_of(device, &p->a, p->batch), *b = view_of(device, &p->b, p->batch);
    char *c = view_of(device, &p->c, p->batch);
    char *work = memory_view(device, p->settings.work_area, p->settings.work_bytes);
    if (!a || !b || !c || (p->settings.work_bytes && !work))
        return complain(FAULT, "memory was freed before a BLAS call that uses it had run");
    if (work)
        memset(work, GARBAGE, MIN(p->settings.work_bytes, 1 << 16));

    double *rows = allocate(2 * p->a.lines * p->a.length * sizeof *rows);
    double *columns = allocate(2 * p->b.lines * p->b.length * sizeof *columns);
    for (int64_t item = 0; item < p->batch; item++) {
        if (p->beta == 0)
            spoil_output(p, c, item);
        gather(&p->a, a, item, p->settings.tf32, rows);
        gather(&p->b, b, item, p->settings.tf32, columns);
        multiply(p, rows, columns, c, item);
    }
    free(rows);
    free(columns);
    return DONE;
}

static outcome describe_matrix(const blas_matrix *x, int64_t lines, int64_t length,
                               bool lines_are_columns, operand *out)
{
    if (x->operation == UNKNOWN_OPERATION)
        return complain(BAD_VALUE, "a BLAS operation is none of this vendor's constants");
    bool lines_are_stored = lines_are_columns == (x->operation == PLAIN);
    int64_t stored_rows = lines_are_stored ? length : lines;
    if (lines < 0 || length < 0 || x->leading < MAX(1, stored_rows) || x->batch_step < 0)
        return complain(BAD_VALUE,
                        "a matrix of %" PRId64 " rows has a leading dimension of %" PRId64
                        ", or a negative size or stride",
                        stored_rows, x->leading);
    *out = (operand){
        .address = (uintptr_t)x->address,
        .type = x->type,
        .lines = lines,
        .length = length,
        .line_step = lines_are_stored ? x->leading : 1,
        .step = lines_are_stored ? 1 : x->leading,
        .batch_step = x->batch_step,
        .conjugate = x->operation == ADJOINT,
    };
    return DONE;
}

static outcome describe_vector(const blas_matrix *x, int64_t length, operand *out)
{
    if (x->leading == 0)
        return complain(BAD_VALUE, "a BLAS vector has an increment of 0");
    *out = (operand){
        .address = (uintptr_t)x->address,
        .type = x->type,
        .lines = 1,
        .length = length,
        .first = x->leading < 0 ? (1 - length) * x->leading : 0,
        .step = x->leading,
    };
    return DONE;
}

static outcome check_types(const blas_call *call)
{
    element_type in = call->a.type, out = call->c.type, compute = call->compute_type;
    if (!in || !call->b.type || !out || !compute)
        return complain(BAD_VALUE, "a BLAS type is none of this vendor's constants");
    bool widened = (in == F16 || in == BF16) && compute == F32;
    if (call->b.type != in || (compute != in && !widened) || (out != in && out != compute) ||
        compute == BF16)
        return complain(NOT_SUPPORTED, "BLAS has no product of these types");
    return DONE;
}

static outcome check_operand(const operand *x, int64_t batch, const char *what)
{
    if (x->length == 0)
        return DONE;
    return memory_check(current_device(), x->address, extent_of(x, batch), element_bytes(x->type),
                        what);
}

static outcome enqueue(blas *library, const blas_call *call, product *p)
{
    ENSURE(check_types(call));
    if (call->batch < 0 || call->batch > MAX_BATCH)
        return complain(NOT_SUPPORTED, "a BLAS batch of %" PRId64, call->batch);
    if (is_device_address((uintptr_t)call->alpha) || is_device_address((uintptr_t)call->beta))
        return complain(BAD_VALUE, "alpha and beta must be on the host");
    if (call->batch == 0 || p->c.lines == 0 || p->c.length == 0)
        return DONE;
    ENSURE(check_operand(&p->a, call->batch, "BLAS operand A"));
    ENSURE(check_operand(&p->b, call->batch, "BLAS operand B"));
    ENSURE(check_operand(&p->c, call->batch, "BLAS operand C"));

    element_type out = call->c.type;
    p->settings = *library;
    p->settings.tf32 = (library->tf32 || call->tf32) && (call->a.type == F32 || out == C64);
    p->settings.half_sums =
        element_bytes(out) == 2 && (library->half_sums || call->compute_type == out);
    p->batch = call->batch;
    p->alpha = element_load(call->compute_type, call->alpha, 0);
    p->beta = element_load(call->compute_type, call->beta, 0);
    return stream_enqueue(library->stream, run_product, p, sizeof *p);
}

outcome blas_gemm(blas *library, const blas_call *call)
{
    ENSURE(blas_check(library));
    product p = {0};
    ENSURE(describe_matrix(&call->a, call->m, call->k, false, &p.a));
    ENSURE(describe_matrix(&call->b, call->n, call->k, true, &p.b));
    ENSURE(describe_matrix(&call->c, call->n, call->m, true, &p.c));
    return enqueue(library, call, &p);
}

outcome blas_gemv(blas *library, const blas_call *call)
{
    ENSURE(blas_check(library));
    bool plain = call->a.operation == PLAIN;
    int64_t rows = plain ? call->m : call->n, columns = plain ? call->n : call->m;
    product p = {0};
    ENSURE(describe_matrix(&call->a, rows, columns, false, &p.a));
    ENSURE(describe_vector(&call->b, columns, &p.b));
    ENSURE(describe_vector(&call->c, rows, &p.c));
    /* Unlike gemm, an empty sum leaves the output unscaled. */
    return columns == 0 ? DONE : enqueue(library, call, &p);
}
