/* Elements of every type, held on the host in one type that is wider than them all. */
#ifndef CHECK_ELEMENT_H
#define CHECK_ELEMENT_H

#include <anygpu/anygpu.h>
#include <complex.h>
#include <float.h>
#include <math.h>

_Static_assert(LDBL_MANT_DIG >= 64, "the reference needs a long double that holds every int64");

typedef long double real;
typedef long double complex value;
typedef __int128 integer;

#define PI M_PIl
#define EACH_TYPE(dtype)                                                                           \
    ag_dtype dtype = AG_BOOL;                                                                      \
    dtype <= AG_C128;                                                                              \
    dtype++

typedef struct type_facts {
    char kind;     /* NumPy's letter */
    int bits;      /* of one part */
    ag_dtype part; /* the type of the real part */
    int digits;    /* binary digits of precision */
    int exponent;  /* floats: 2 to this power overflows */
} type_facts;

const type_facts *facts_of(ag_dtype dtype);
bool is_complex(ag_dtype dtype);
bool is_inexact(ag_dtype dtype);
bool is_half(ag_dtype dtype);
bool is_double(ag_dtype dtype);

/* The ends of a type's finite range. */
real largest(ag_dtype dtype);
real lowest(ag_dtype dtype);

/* Of inexact types. `spacing` is one ULP at x. */
real epsilon(ag_dtype dtype);
real least_normal(ag_dtype dtype);
real spacing(ag_dtype dtype, real x);

/* Unlike re + im * I, keeps signed zeros and infinities. */
static inline value make_value(real re, real im)
{
    union {
        real parts[2];
        value whole;
    } v = {{re, im}};
    return v.whole;
}

bool has_nan(value v);
bool is_finite(value v);

/* What the type would hold: floats round to even, and integers wrap. */
value rounded(ag_dtype dtype, value v);
integer wrapped(ag_dtype dtype, integer n);

/* A whole number, modulo 2^64. */
uint64_t low_bits(real x);

/* The steps through an inexact type from a to b, both rounded to it. Neither is NaN. */
real steps_between(ag_dtype dtype, real a, real b);

/* To and from an element as it lies in memory. */
void encode(ag_dtype dtype, value v, void *element);
value decode(ag_dtype dtype, const void *element);

typedef struct value_text {
    char text[80];
} value_text;

/* With enough digits to tell any two elements apart. */
value_text show(ag_dtype dtype, value v);

#endif
