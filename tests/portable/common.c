#include "common.h"

#include <anygpu/jobs.h>
#include <math.h>
#include <stdlib.h>

ag_queue *open_portable_queue(ag_domain domain)
{
    ag_queue *queue = open_queue(NULL);
    const char *implementation;
    assert_ok(ag_device_implementation(ag_queue_device(queue), domain, &implementation));
    ck_assert_str_eq(implementation, "portable");
    return queue;
}

void *allocate(int64_t count, size_t bytes)
{
    void *data = calloc(count, bytes);
    ck_assert_ptr_nonnull(data);
    return data;
}

void *download_all(const ag_array *x)
{
    size_t bytes = ag_array_size(x) * ag_type(ag_array_dtype(x))->bytes;
    void *data = allocate(1, bytes);
    assert_ok(ag_download(x, data, bytes));
    return data;
}

static uint64_t random_bits(void)
{
    static unsigned short state[3] = {1, 2, 3};
    uint64_t high = (uint32_t)jrand48(state);
    return high << 32 | (uint32_t)jrand48(state);
}

static ag_scalar random_element(ag_dtype dtype)
{
    ag_scalar x = {{random_bits(), random_bits()}};
    double re = (double)(int64_t)x.bits[0] * 0x1p-63, im = (double)(int64_t)x.bits[1] * 0x1p-63;
    if (dtype == AG_BOOL) /* sparse, so that long sums are not all true */
        x.bits[0] = x.bits[1] % 8 == 0;
    else if (dtype == AG_F16) /* from 1/8 to 1/2, of either sign */
        x.bits[0] = (x.bits[0] & 0x87ff) | 0x3000;
    else if (dtype == AG_BF16)
        x.bits[0] = (x.bits[0] & 0x80ff) | 0x3e00;
    else if (dtype == AG_F32 || dtype == AG_C64)
        x = (ag_scalar){.f32 = {(float)re, (float)im}};
    else if (dtype == AG_F64 || dtype == AG_C128)
        x = (ag_scalar){.f64 = {re, im}};
    return x;
}

void *random_elements(ag_dtype dtype, int64_t count)
{
    size_t bytes = ag_type(dtype)->bytes;
    char *elements = allocate(count, bytes);
    for (int64_t i = 0; i < count; i++) {
        ag_scalar x = random_element(dtype);
        memcpy(elements + i * bytes, &x, bytes);
    }
    return elements;
}

static double half_value(uint64_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    return exponent == 31 ? NAN : bits >> 15 ? -size : size;
}

exact element_value(ag_dtype dtype, const void *elements, int64_t index)
{
    size_t bytes = ag_type(dtype)->bytes;
    ag_scalar x = {{0}};
    memcpy(&x, (const char *)elements + index * bytes, bytes);
    if (dtype == AG_F16)
        return half_value(x.bits[0]);
    if (dtype == AG_BF16)
        x.bits[0] <<= 16;
    if (dtype == AG_BF16 || dtype == AG_F32 || dtype == AG_C64)
        return x.f32[0] + I * x.f32[1];
    if (dtype == AG_F64 || dtype == AG_C128)
        return x.f64[0] + I * x.f64[1];
    return x.bits[0];
}
