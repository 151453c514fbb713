#include "print.h"

#include "digits.h"

#include <anygpu/jobs.h>
#include <math.h>
#include <string.h>

/* NumPy's print options. */
enum { LINE_WIDTH = 75, SUMMARISE_ABOVE = 1000, EDGE_ITEMS = 3, DECIMALS = 8 };

/* The layout that the real parts share, or the imaginary ones. */
typedef struct float_style {
    double least, greatest; /* of the finite sizes but 0 */
    bool has_exponent;
    int whole, decimals, exponent; /* the widths of these */
    int special;                   /* the width that nan and inf need */
} float_style;

typedef struct printer {
    FILE *stream;
    const host_array *array;
    int parts; /* of a float; 0 for the other types */
    bool summarises;
    float_style styles[2];
    int width;  /* of an integer or a bool */
    int column; /* where the next character goes */
    int spaces; /* owed to the line, and dropped if it ends */
} printer;

static int widest(int a, size_t b)
{
    return a > (int)b ? a : (int)b;
}

/* From this size on a type shows an exponent, as its digits would end before the point. */
static double first_large(ag_dtype dtype, double for_float64)
{
    return ag_dtype_size(dtype) == 2 ? 1e3 : dtype == AG_F32 || dtype == AG_C64 ? 1e6 : for_float64;
}

static int count_decimals(const char *text)
{
    const char *point = strchr(text, '.');
    int count = point ? (int)strcspn(point + 1, "e") : 0;
    while (count > 0 && point[count] == '0')
        count--;
    return count;
}

/* The shortest digits of a finite x, rounded where they are too many. */
static word few_digits(double x, ag_dtype dtype, bool has_exponent)
{
    word w = has_exponent ? shortest_digits(x, dtype) : positional_digits(x, dtype);
    if (count_decimals(w.text) > DECIMALS)
        snprintf(w.text, sizeof w.text, has_exponent ? "%.*e" : "%.*f", DECIMALS, x);
    return w;
}

static void measure_range(printer *p, int64_t index)
{
    for (int part = 0; part < p->parts; part++) {
        float_style *s = &p->styles[part];
        double size = fabs(element_part(p->array, index, part));
        if (!isfinite(size) || size == 0)
            continue;
        s->least = s->least == 0 ? size : fmin(s->least, size);
        s->greatest = fmax(s->greatest, size);
        s->has_exponent = s->greatest >= first_large(p->array->dtype, 1e8) || s->least < 1e-4 ||
                          s->greatest / s->least > 1000;
    }
}

static void measure_widths(printer *p, int64_t index)
{
    if (p->parts == 0)
        p->width = widest(p->width, strlen(integer_digits(p->array, index).text));
    for (int part = 0; part < p->parts; part++) {
        float_style *s = &p->styles[part];
        double x = element_part(p->array, index, part);
        if (!isfinite(x)) {
            s->special = widest(s->special, 3 + (part == 1 || x < 0));
            continue;
        }
        word w = few_digits(x, p->array->dtype, s->has_exponent);
        s->whole = widest(s->whole, strcspn(w.text, ".e") + (part == 1 && !signbit(x)));
        s->decimals = widest(s->decimals, count_decimals(w.text));
        s->exponent = widest(s->exponent, strlen(strchrnul(w.text, 'e')));
    }
}

/* Right-aligned, and followed by as many spaces as it sets in *padding. */
static word format_part(const printer *p, int64_t index, int part, int *padding)
{
    const float_style *s = &p->styles[part];
    double x = element_part(p->array, index, part);
    const char *plus = part == 1 && !signbit(x) ? "+" : "";
    word body, w;
    *padding = 0;
    if (!isfinite(x)) {
        body = real_digits(x, p->array->dtype, 0, part == 1 ? "+" : "");
    } else if (s->has_exponent) {
        word digits = few_digits(x, p->array->dtype, true);
        if (s->decimals == 0 || count_decimals(digits.text) < s->decimals)
            snprintf(digits.text, sizeof digits.text, "%#.*e", s->decimals, x);
        const char *mark = strchr(digits.text, 'e');
        snprintf(body.text, sizeof body.text, "%s%.*s%.2s%.*s%.3s", plus,
                 (int)strcspn(digits.text, ".") + 1 + s->decimals, digits.text, mark,
                 s->exponent - (int)strlen(mark), "0", mark + 2);
    } else {
        word digits = few_digits(x, p->array->dtype, false);
        int decimals = count_decimals(digits.text);
        snprintf(body.text, sizeof body.text, "%s%.*s", plus,
                 (int)strcspn(digits.text, ".") + 1 + decimals, digits.text);
        *padding = s->decimals - decimals;
    }
    int width = widest(s->special, s->whole + 1 + s->decimals + s->exponent);
    snprintf(w.text, sizeof w.text, "%*.32s", width - *padding, body.text);
    return w;
}

static const char *truth_of(const host_array *array, int64_t index)
{
    return element_part(array, index, 0) != 0 ? "True" : "False";
}

static word format_element(const printer *p, int64_t index)
{
    word w;
    if (p->array->dtype == AG_BOOL)
        snprintf(w.text, sizeof w.text, "%5s", truth_of(p->array, index));
    else
        snprintf(w.text, sizeof w.text, "%*.24s", p->width,
                 p->parts ? "" : integer_digits(p->array, index).text);
    for (int part = 0, padding; part < p->parts; part++) {
        word digits = format_part(p, index, part, &padding);
        size_t used = strlen(w.text);
        snprintf(w.text + used, sizeof w.text - used, "%.32s%s%*s", digits.text, part ? "j" : "",
                 padding, "");
    }
    return w;
}

static bool is_cut(const printer *p, int axis)
{
    return p->summarises && p->array->shape[axis] > 2 * EDGE_ITEMS;
}

static int64_t next_shown(const printer *p, int axis, int64_t i)
{
    return is_cut(p, axis) && i == EDGE_ITEMS - 1 ? p->array->shape[axis] - EDGE_ITEMS : i + 1;
}

/* `index` counts through the axes before this one, in C order. */
static void visit_shown(printer *p, int axis, int64_t index, void (*visit)(printer *, int64_t))
{
    if (axis == p->array->ndim)
        visit(p, index);
    else
        for (int64_t i = 0; i < p->array->shape[axis]; i = next_shown(p, axis, i))
            visit_shown(p, axis + 1, index * p->array->shape[axis] + i, visit);
}

static void put(printer *p, const char *text)
{
    int length = (int)strlen(text), visible = length;
    while (visible > 0 && text[visible - 1] == ' ')
        visible--;
    fprintf(p->stream, "%*s%.*s", p->spaces, "", visible, text);
    p->spaces = length - visible;
    p->column += length;
}

/* Rows start new lines, with blank ones between larger blocks; a row wraps when it is full. */
static void separate(printer *p, int axis, const char *next)
{
    int breaks = p->array->ndim - 1 - axis;
    if (breaks == 0 && p->column + 1 + (int)strlen(next) + p->array->ndim <= LINE_WIDTH) {
        p->spaces++;
        p->column++;
        return;
    }
    for (int i = 0; i < widest(breaks, 1); i++)
        fputc('\n', p->stream);
    p->spaces = p->column = axis + 1;
}

static void print_axis(printer *p, int axis, int64_t index)
{
    int64_t extent = p->array->shape[axis];
    bool is_last = axis == p->array->ndim - 1;
    put(p, "[");
    for (int64_t i = 0; i < extent; i = next_shown(p, axis, i)) {
        if (is_cut(p, axis) && i == extent - EDGE_ITEMS) {
            separate(p, axis, "...");
            put(p, "...");
        }
        word element = is_last ? format_element(p, index * extent + i) : (word){""};
        if (i > 0)
            separate(p, axis, element.text);
        if (is_last)
            put(p, element.text);
        else
            print_axis(p, axis + 1, index * extent + i);
    }
    put(p, "]");
}

/* The parts of a complex number drop their ".0". */
static void print_scalar(FILE *stream, const host_array *array, int parts)
{
    word digits[2] = {parts ? (word){""} : integer_digits(array, 0)};
    bool has_real =
        parts < 2 || element_part(array, 0, 0) != 0 || signbit(element_part(array, 0, 0));
    for (int part = 0; part < parts; part++) {
        digits[part] = real_digits(element_part(array, 0, part), array->dtype,
                                   first_large(array->dtype, 1e16), part && has_real ? "+" : "");
        char *point = strchr(digits[part].text, '.');
        if (parts == 2 && point && strcmp(point, ".0") == 0)
            *point = '\0';
    }
    if (parts < 2)
        fputs(array->dtype == AG_BOOL ? truth_of(array, 0) : digits[0].text, stream);
    else if (has_real)
        fprintf(stream, "(%s%sj)", digits[0].text, digits[1].text);
    else
        fprintf(stream, "%sj", digits[1].text);
}

void print_array(FILE *stream, const host_array *array)
{
    const ag_type_info *type = ag_type(array->dtype);
    size_t count = array->bytes / type->bytes;
    printer p = {.stream = stream,
                 .array = array,
                 .parts = type->kind == 'c' ? 2 : type->kind == 'f',
                 .summarises = count > SUMMARISE_ABOVE};
    if (count == 0) {
        fputs("[]", stream);
    } else if (array->ndim == 0) {
        print_scalar(stream, array, p.parts);
    } else {
        visit_shown(&p, 0, 0, measure_range);
        visit_shown(&p, 0, 0, measure_widths);
        print_axis(&p, 0, 0);
    }
    fputc('\n', stream);
}
