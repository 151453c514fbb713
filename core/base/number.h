/* Plain numbers, and their conversion to elements. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include "error.h"

static inline ag_number number_int(int64_t value)
{
    return (ag_number){.kind = AG_NUMBER_INT, .integer = value};
}

static inline ag_number number_real(double value)
{
    return (ag_number){.kind = AG_NUMBER_REAL, .real = value};
}

static inline bool number_is_integer(const ag_number *number)
{
    return number->kind == AG_NUMBER_INT || number->kind == AG_NUMBER_UINT;
}

/* An integer or a bool. */
static inline bool number_is_whole(const ag_number *number)
{
    return number_is_integer(number) || number->kind == AG_NUMBER_BOOL;
}

/* Fails for NULL or an unknown kind. */
ag_status number_check(const ag_number *number);

/* Checks a caller's number, and copies the fields that its kind uses. The others become zeros. */
ag_status number_copy(const ag_number *given, ag_number *copy);

double number_real_part(const ag_number *number);
double number_imag_part(const ag_number *number);

/* The type of an array made from the number alone: bool, int64, uint64, float64 or complex128. */
ag_dtype number_dtype(const ag_number *number);

/* False only for an integer that lies outside an integer type. */
bool number_fits(const ag_number *number, ag_dtype dtype);

/* Converts as a cast does, but fails where the number does not fit, or would lose an imaginary
 * part. */
ag_status number_to_scalar(const ag_number *number, ag_dtype dtype, ag_scalar *scalar);

#endif
