#include "groups.h"

static void expect_scalar(checker *c, const char *text, const ag_array *x, ag_dtype dtype,
                          real wanted)
{
    tensor *out = new_tensor(c, dtype, 0, NULL);
    out->values[0] = wanted;
    begin_part(c, text);
    expect_ok(c, ag_eval(c->queue, text, AG_ARGS(AG_ARRAY("x", x)), result(c, out, NULL)));
    expect_exact(c, out);
}

/* It counts up to 2^31 in 8 GiB, and so is left to devices with plenty. */
static void scan(checker *c, const ag_array *ones_then_zero, int64_t last)
{
    uint64_t bytes = (last + 1) * sizeof(uint32_t);
    if (c->device->max_buffer_bytes < bytes || c->device->memory_bytes < 4 * bytes) {
        c->tally->skipped++;
        return;
    }
    ag_array **counts = array_slot(c);
    begin_part(c, "cumsum");
    expect_ok(c, ag_eval(c->queue, "cumsum(x & 1, dtype=uint32)",
                         AG_ARGS(AG_ARRAY("x", ones_then_zero)), counts));
    expect_scalar(c, "x[-1]", *counts, AG_U32, last);
    expect_scalar(c, "sum(x[1:] - x[:-1] != 1)", *counts, AG_I64, 1);
}

void check_huge(checker *c)
{
    const int64_t last = INT64_C(1) << 31;
    if (!begin_case(c, AG_U8, "2^31 zeros and a one"))
        return;
    ag_array **x = array_slot(c), **end = array_slot(c);
    ag_status status = ag_zeros(c->queue, AG_U8, AG_SHAPE(last + 1), x);
    if (c->device->max_buffer_bytes <= (uint64_t)last) {
        expect_status(c, status, AG_ERR_NO_MEMORY);
        return;
    }
    expect_ok(c, status);
    expect_ok(c, ag_slice(*x, AG_INDEX(AG_AT(-1)), end));
    if (!expect_ok(c, ag_ones(c->queue, AG_U8, 0, NULL, end)))
        return;
    expect_scalar(c, "argmax(x)", *x, AG_I64, last);
    expect_scalar(c, "sum(x)", *x, AG_U64, 1);
    expect_ok(c, ag_invert(*x, x));
    expect_scalar(c, "x[-2] - x[-1]", *x, AG_U8, 1);
    scan(c, *x, last);
}
