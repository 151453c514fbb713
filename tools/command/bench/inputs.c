#include "inputs.h"

#include <stdio.h>
#include <stdlib.h>

#define HASH(h)                                                                                    \
    h " = i + " h "_start; " h " = (" h " ^ (" h " >> 16)) * first; " h " = (" h " ^ (" h          \
      " >> 15)) * second; " h " = astype(astype(" h " ^ (" h " >> 16), int32), real) * scale; "

static ag_status make_input(const operands *o, int input, ag_array **array)
{
    bench_case shaped = *o->what, *what = &shaped;
    if (input && what->sides)
        shaped.shape[case_ndim(what) - 1] = what->sides;
    if (input && what->b_is_row)
        shaped = (bench_case){.dtype = what->dtype, .shape = {last_extent(what)}};
    char text[1024];
    snprintf(text, sizeof text, "real = %s; i = arange(n, dtype=uint32); %s%s astype(%s, %s)",
             is_double(what->dtype) ? "float64" : "float32", HASH("x"), HASH("y"),
             is_complex(what->dtype) ? "x + 1j * y" : "x", ag_dtype_name(what->dtype));
    ag_array *flat = NULL;
    ag_status status =
        ag_eval(o->queue, text,
                AG_ARGS(AG_INT("n", case_size(what)), AG_INT("x_start", stream_start(input, 0)),
                        AG_INT("y_start", stream_start(input, 1)), AG_INT("first", HASH_FIRST),
                        AG_INT("second", HASH_SECOND), AG_REAL("scale", HASH_SCALE)),
                &flat);
    if (status == AG_OK)
        status = ag_reshape(flat, case_ndim(what), what->shape, array);
    ag_array_release(flat);
    return status;
}

/* Runs no kernel, so that the case's own is the first. */
static ag_status upload_input(const operands *o, int input, ag_array **array)
{
    const bench_case *what = o->what;
    size_t size = ag_dtype_size(what->dtype), bytes = case_size(what) * size;
    char *data = malloc(bytes);
    if (!data)
        return AG_ERR_NO_MEMORY;
    for (int64_t i = 0; i < case_size(what); i++)
        encode(what->dtype,
               make_value(input_part(what, input, 0, i), input_part(what, input, 1, i)),
               data + i * size);
    ag_status status =
        ag_upload(o->queue, data, bytes, what->dtype, case_ndim(what), what->shape, array);
    free(data);
    return status;
}

/* A random symmetric matrix's eigenvalues lie within 1.2 sqrt(n) of zero. */
static ag_status make_symmetric(operands *o)
{
    int64_t n = last_extent(o->what);
    double shift = o->what->structure == DEFINITE ? 2 * sqrt((double)n) : 0;
    return ag_eval(
        o->queue,
        "i = arange(n); where(i[:, None] < i, a.mT, where(i[:, None] == i, a + shift, a))",
        AG_ARGS(AG_ARRAY("a", o->inputs[0]), AG_INT("n", n), AG_REAL("shift", shift)),
        &o->inputs[0]);
}

ag_status make_inputs(operands *o)
{
    ag_status status = AG_OK;
    for (int i = 0; status == AG_OK && i < o->what->input_count; i++)
        status = (is_timed_once(o->what) ? upload_input : make_input)(o, i, &o->inputs[i]);
    if (status == AG_OK && o->what->structure != GENERAL)
        status = make_symmetric(o);
    if (status != AG_OK || o->what->route == ON_DEVICE)
        return status;
    size_t bytes = case_size(o->what) * ag_dtype_size(o->what->dtype);
    o->host = calloc(bytes, 1);
    if (!o->host)
        return AG_ERR_NO_MEMORY;
    return o->what->route == FROM_HOST ? ag_download(o->inputs[0], o->host, bytes) : AG_OK;
}

void release_inputs(operands *o)
{
    for (int i = 0; i < MAX_INPUTS; i++)
        ag_array_release(o->inputs[i]);
    free(o->host);
}
