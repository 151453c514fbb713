#include "dtype.h"

#define ROW(ID, tag, name, bytes, kind) [AG_##ID] = {#tag, name, bytes, kind},
const ag_type_info type_table[] = {AG_TYPES(ROW)};
#undef ROW

size_t ag_dtype_size(ag_dtype dtype)
{
    return dtype_is_valid(dtype) ? (size_t)ag_type(dtype)->bytes : 0;
}

const char *ag_dtype_name(ag_dtype dtype)
{
    return dtype_is_valid(dtype) ? ag_type(dtype)->name : NULL;
}

ag_status dtype_check(const ag_device *info, ag_dtype dtype)
{
    if (!dtype_is_valid(dtype))
        return FAIL(AG_ERR_TYPE, "%d is not an element type", (int)dtype);
    ag_dtype substitute = dtype_on_device(info, dtype);
    if (substitute != dtype)
        return FAIL(AG_ERR_UNSUPPORTED, "%s (%s) has no %s: use %s, or select another device",
                    info->id, info->name, ag_type(dtype)->name, ag_type(substitute)->name);
    return AG_OK;
}

static int kind_rank(ag_dtype dtype)
{
    switch (ag_type(dtype)->kind) {
    case 'b':
        return 0;
    case 'u':
        return 1;
    case 'i':
        return 2;
    case 'f':
        return 3;
    default:
        return 4;
    }
}

/* The bytes of the smallest float that NumPy takes to hold the type, or each part of it. */
static int float_bytes(ag_dtype dtype)
{
    int bytes = ag_type(dtype_part(dtype))->bytes;
    return dtype_is_inexact(dtype) || bytes == 8 ? bytes : 2 * bytes;
}

ag_dtype dtype_promote(ag_dtype a, ag_dtype b)
{
    ag_dtype low = a < b ? a : b, high = a < b ? b : a;
    if (low == high || low == AG_BOOL)
        return high;
    if (dtype_is_integer(high)) {
        if (ag_type(low)->kind == ag_type(high)->kind)
            return high;
        if (high == AG_U64)
            return AG_F64;
        ag_dtype holds_unsigned = (ag_dtype)(AG_I16 + (high - AG_U8));
        return low > holds_unsigned ? low : holds_unsigned;
    }

    int bytes = float_bytes(low) > float_bytes(high) ? float_bytes(low) : float_bytes(high);
    if (dtype_is_complex(high))
        return bytes == 8 ? AG_C128 : AG_C64;
    if (bytes == 2 && !dtype_is_half(low))
        return high;
    return bytes == 8 ? AG_F64 : AG_F32;
}

bool dtype_casts_within_kind(ag_dtype from, ag_dtype to)
{
    return from == to || kind_rank(from) <= kind_rank(to);
}
