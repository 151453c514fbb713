/* Facts about element types. */
#ifndef BASE_DTYPE_H
#define BASE_DTYPE_H

#include "error.h"

/* The public ag_type is inline, and would give each file its own copy of this table. */
extern const ag_type_info type_table[];
#define ag_type(dtype) (&type_table[dtype])

static inline bool dtype_is_valid(ag_dtype dtype)
{
    return dtype >= AG_BOOL && dtype <= AG_C128;
}

static inline bool dtype_is_integer(ag_dtype dtype)
{
    return dtype >= AG_I8 && dtype <= AG_U64;
}

static inline bool dtype_is_half(ag_dtype dtype)
{
    return dtype == AG_F16 || dtype == AG_BF16;
}

static inline bool dtype_is_complex(ag_dtype dtype)
{
    return dtype == AG_C64 || dtype == AG_C128;
}

/* Real or complex. */
static inline bool dtype_is_inexact(ag_dtype dtype)
{
    return dtype >= AG_F16;
}

/* The type of the real part. */
static inline ag_dtype dtype_part(ag_dtype dtype)
{
    return dtype == AG_C64 ? AG_F32 : dtype == AG_C128 ? AG_F64 : dtype;
}

/* What NumPy adds or multiplies many such values in. */
static inline ag_dtype dtype_of_sum(ag_dtype dtype)
{
    return dtype_is_inexact(dtype) ? dtype : ag_type(dtype)->kind == 'u' ? AG_U64 : AG_I64;
}

/* What a type that promotion chose becomes on a device, which may have no float64. */
static inline ag_dtype dtype_on_device(const ag_device *info, ag_dtype dtype)
{
    if (info->features & AG_FEATURE_FLOAT64)
        return dtype;
    return dtype == AG_F64 ? AG_F32 : dtype == AG_C128 ? AG_C64 : dtype;
}

/* Fails for a value that is no type, or a type that the device lacks. */
ag_status dtype_check(const ag_device *info, ag_dtype dtype);

/* NumPy's result_type of two arrays. */
ag_dtype dtype_promote(ag_dtype a, ag_dtype b);

/* NumPy's can_cast(from, to, "same_kind"). */
bool dtype_casts_within_kind(ag_dtype from, ag_dtype to);

#endif
