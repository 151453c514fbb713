#include "inputs.h"

#include <stdio.h>
#include <stdlib.h>

#define HASH(h)                                                                                    \
    h " = i + " h "_start; " h " = (" h " ^ (" h " >> 16)) * first; " h " = (" h " ^ (" h          \
      " >> 15)) * second; " h " = astype(astype(" h " ^ (" h " >> 16), int32), real) * scale; "

static ag_status make_input(const operands *o, int input, ag_array **array)
{
    const bench_case *what = o->what;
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

ag_status make_inputs(operands *o)
{
    ag_status status = AG_OK;
    for (int i = 0; status == AG_OK && i < o->what->input_count; i++)
        status = make_input(o, i, &o->inputs[i]);
    if (status != AG_OK || !o->what->starts_on_host)
        return status;
    size_t bytes = case_size(o->what) * ag_dtype_size(o->what->dtype);
    o->host = malloc(bytes);
    return o->host ? ag_download(o->inputs[0], o->host, bytes) : AG_ERR_NO_MEMORY;
}

void release_inputs(operands *o)
{
    for (int i = 0; i < MAX_INPUTS; i++)
        ag_array_release(o->inputs[i]);
    free(o->host);
}
