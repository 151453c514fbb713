/* Arrays as text: nested brackets, aligned columns, and the fewest digits that read back. */
#include "formats.h"

#include <anygpu/jobs.h>
#include <fenv.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_WIDTH = 80, SUMMARISE_ABOVE = 1000, EDGE_ITEMS = 3 };

typedef struct cell {
    char text[80];
} cell;

/* A binary floating-point format. */
typedef struct precision {
    int bits;         /* of the significand, with the hidden one */
    int min_exponent; /* of the least normal number, as frexp gives it */
} precision;

static precision precision_of(ag_dtype dtype)
{
    if (dtype == AG_F16 || dtype == AG_BF16)
        return dtype == AG_F16 ? (precision){11, -13} : (precision){8, -125};
    return dtype == AG_F32 || dtype == AG_C64 ? (precision){24, -125} : (precision){53, -1021};
}

static bool reads_back(const char *text, double x, precision p)
{
    int exponent;
    double read = strtod(text, NULL);
    frexp(read, &exponent);
    exponent = (exponent > p.min_exponent ? exponent : p.min_exponent) - p.bits;
    return ldexp(rint(ldexp(read, -exponent)), exponent) == x;
}

/* In exponent form, for x >= 0. At a power of two the gap above is the wider one, so digits that
 * were rounded up may read back where the nearest do not. */
static cell shortest_digits(double x, precision p)
{
    cell c;
    for (int attempt = 0;; attempt++) {
        fesetround(attempt % 2 ? FE_UPWARD : FE_TONEAREST);
        snprintf(c.text, sizeof c.text, "%.*e", attempt / 2, x);
        fesetround(FE_TONEAREST);
        if (reads_back(c.text, x, p))
            return c;
    }
}

/* As Python's repr: positional from 0.0001 to 1e16, and always with a point there. */
static cell format_real(double x, precision p, const char *plus)
{
    static const char zeros[] = "0000000000000000";
    const char *sign = signbit(x) && !isnan(x) ? "-" : plus;
    cell c;
    if (!isfinite(x)) {
        snprintf(c.text, sizeof c.text, "%s%s", sign, isnan(x) ? "nan" : "inf");
        return c;
    }
    cell shortest = shortest_digits(fabs(x), p);
    char *digits = shortest.text, *mark = strchr(digits, 'e');
    int whole = (int)strtol(mark + 1, NULL, 10) + 1; /* digits before the point */
    if (whole < -3 || whole > 16) {
        snprintf(c.text, sizeof c.text, "%s%.30s", sign, digits);
        return c;
    }
    *mark = '\0';
    if (digits[1] == '.')
        memmove(digits + 1, digits + 2, strlen(digits + 1));
    int count = (int)strlen(digits);
    if (whole <= 0)
        snprintf(c.text, sizeof c.text, "%s0.%.*s%.17s", sign, -whole, zeros, digits);
    else if (whole >= count)
        snprintf(c.text, sizeof c.text, "%s%.17s%.*s.0", sign, digits, whole - count, zeros);
    else
        snprintf(c.text, sizeof c.text, "%s%.*s.%.17s", sign, whole, digits, digits + whole);
    return c;
}

typedef union element {
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
    uint32_t u32;
    float f32[2];
    double f64[2];
} element;

static int64_t integer_of(const element *e, int bytes)
{
    return bytes == 1 ? (int64_t)e->i8 : bytes == 2 ? e->i16 : bytes == 4 ? e->i32 : e->i64;
}

static double part_of(const element *e, ag_dtype dtype, int part)
{
    uint16_t half = e->i16;
    if (dtype == AG_BF16)
        return (element){.u32 = (uint32_t)half << 16}.f32[0];
    if (dtype != AG_F16)
        return dtype == AG_F32 || dtype == AG_C64 ? e->f32[part] : e->f64[part];
    int exponent = half >> 10 & 31, fraction = half & 1023;
    double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    return half >> 15 ? -size : size;
}

static cell format_element(const host_array *a, int64_t index)
{
    const ag_type_info *type = ag_type(a->dtype);
    element e = {.f64 = {0, 0}};
    memcpy(&e, (const char *)a->data + index * type->bytes, type->bytes);
    cell c;
    if (type->kind == 'b') {
        snprintf(c.text, sizeof c.text, "%s", e.i8 ? "True" : "False");
    } else if (type->kind == 'i') {
        snprintf(c.text, sizeof c.text, "%" PRId64, integer_of(&e, type->bytes));
    } else if (type->kind == 'u') {
        snprintf(c.text, sizeof c.text, "%" PRIu64,
                 (uint64_t)integer_of(&e, type->bytes) & UINT64_MAX >> (64 - 8 * type->bytes));
    } else {
        precision p = precision_of(a->dtype);
        c = format_real(part_of(&e, a->dtype, 0), p, "");
        size_t used = strlen(c.text);
        if (type->kind == 'c')
            snprintf(c.text + used, sizeof c.text - used, "%.32sj",
                     format_real(part_of(&e, a->dtype, 1), p, "+").text);
    }
    return c;
}

typedef struct printer {
    FILE *stream;
    const host_array *array;
    bool summarises;
    int width;  /* of the widest element shown */
    int column; /* where the next character goes */
} printer;

static bool is_cut(const printer *p, int axis)
{
    return p->summarises && p->array->shape[axis] > 2 * EDGE_ITEMS;
}

static int64_t next_shown(const printer *p, int axis, int64_t i)
{
    return is_cut(p, axis) && i == EDGE_ITEMS - 1 ? p->array->shape[axis] - EDGE_ITEMS : i + 1;
}

/* `index` counts through the axes before this one, in C order. */
static void measure(printer *p, int axis, int64_t index)
{
    if (axis == p->array->ndim) {
        int width = (int)strlen(format_element(p->array, index).text);
        p->width = width > p->width ? width : p->width;
        return;
    }
    for (int64_t i = 0; i < p->array->shape[axis]; i = next_shown(p, axis, i))
        measure(p, axis + 1, index * p->array->shape[axis] + i);
}

/* Rows start new lines, with a blank one between matrices; a row wraps when it is full. */
static void separate(printer *p, int axis, int next_width)
{
    int inner_axes = p->array->ndim - 1 - axis;
    if (inner_axes == 0 && p->column + 2 + next_width + p->array->ndim <= LINE_WIDTH) {
        p->column += fprintf(p->stream, ", ");
        return;
    }
    fprintf(p->stream, ",%s%*s", inner_axes > 1 ? "\n\n" : "\n", axis + 1, "");
    p->column = axis + 1;
}

static void print_axis(printer *p, int axis, int64_t index)
{
    if (axis == p->array->ndim) {
        p->column += fprintf(p->stream, "%*s", p->width, format_element(p->array, index).text);
        return;
    }
    int64_t extent = p->array->shape[axis];
    p->column += fprintf(p->stream, "[");
    for (int64_t i = 0; i < extent; i = next_shown(p, axis, i)) {
        if (is_cut(p, axis) && i == extent - EDGE_ITEMS) {
            separate(p, axis, 3);
            p->column += fprintf(p->stream, "...");
        }
        if (i > 0)
            separate(p, axis, p->width);
        print_axis(p, axis + 1, index * extent + i);
    }
    p->column += fprintf(p->stream, "]");
}

void print_array(FILE *stream, const host_array *array)
{
    size_t count = array->bytes / ag_dtype_size(array->dtype);
    printer p = {.stream = stream, .array = array, .summarises = count > SUMMARISE_ABOVE};
    if (count == 0) {
        fputs("[]", stream);
    } else {
        measure(&p, 0, 0);
        print_axis(&p, 0, 0);
    }
    fputc('\n', stream);
    if (p.summarises || (count == 0 && array->ndim > 1))
        fprintf(stream, "shape %s, %s\n", shape_as_text(array).text, ag_dtype_name(array->dtype));
}

shape_string shape_as_text(const host_array *array)
{
    shape_string s = {"("};
    size_t used = 1;
    for (int d = 0; d < array->ndim; d++)
        used += snprintf(s.text + used, sizeof s.text - used, "%s%" PRId64, d ? ", " : "",
                         array->shape[d]);
    snprintf(s.text + used, sizeof s.text - used, "%s", array->ndim == 1 ? ",)" : ")");
    return s;
}
