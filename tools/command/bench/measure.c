#include "measure.h"

#include "inputs.h"
#include "tools/command/command.h"

#include <stdlib.h>

#define BATCH_SECONDS 0.02

enum { MAX_SAMPLES = 64, MAX_SAMPLED_TERMS = 1 << 27 };

static ag_status evaluate(const operands *o, ag_array **out)
{
    const ag_arg args[MAX_INPUTS] = {AG_ARRAY("a", o->inputs[0]), AG_ARRAY("b", o->inputs[1]),
                                     AG_ARRAY("c", o->inputs[2])};
    return ag_eval(o->queue, o->what->expression, o->what->input_count, args, out);
}

/* Gives the time of one call. */
static ag_status run_batch(const operands *o, long calls, ag_array **out, double *seconds)
{
    ag_status status = AG_OK;
    double start = seconds_now();
    for (long i = 0; status == AG_OK && i < calls; i++) {
        if (!o->what->reuses_output) {
            ag_array_release(*out);
            *out = NULL;
        }
        status = (o->what->call ? o->what->call : evaluate)(o, out);
    }
    if (status == AG_OK)
        status = ag_queue_wait(o->queue);
    *seconds = (seconds_now() - start) / (double)calls;
    return status;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The warm-up doubles the batch until it is long enough. */
static ag_status time_calls(const bench_table *table, const operands *o, ag_array **out,
                            double *seconds)
{
    long calls = 1;
    ag_status status = run_batch(o, 1, out, seconds);
    while (status == AG_OK && (status = run_batch(o, calls, out, seconds)) == AG_OK &&
           *seconds * (double)calls < BATCH_SECONDS)
        calls *= 2;

    double times[MAX_BATCHES] = {0};
    for (int i = 0; status == AG_OK && i < table->batches; i++)
        status = run_batch(o, calls, out, &times[i]);
    qsort(times, table->batches, sizeof *times, compare_times);
    *seconds = times[table->counted];
    return status;
}

static ag_status read_element(const ag_array *x, int64_t position, value *element)
{
    ag_array *flat = NULL, *one = NULL;
    unsigned char bytes[sizeof(double complex)] = {0};
    ag_status status = ag_reshape(x, AG_SHAPE(-1), &flat);
    if (status == AG_OK)
        status = ag_slice(flat, AG_INDEX(AG_AT(position)), &one);
    if (status == AG_OK)
        status = ag_download(one, bytes, ag_dtype_size(ag_array_dtype(x)));
    *element = decode(ag_array_dtype(x), bytes);
    ag_array_release(flat);
    ag_array_release(one);
    return status;
}

/* The last element, and others spread by the golden ratio. The limit is far above rounding, and
 * far below the error of TF32 or of a lost term. */
static ag_status check_samples(const bench_case *what, const ag_array *out, measurement *m)
{
    real tolerance = epsilon(what->dtype) * (is_half(what->dtype) ? 4 : 256);
    int64_t size = ag_array_size(out), terms = 0;
    for (int i = 0; i < MAX_SAMPLES && i < size && (i < 2 || terms < MAX_SAMPLED_TERMS); i++) {
        int64_t position = size - 1 - (int64_t)(fmod(i * 0.6180339887498949, 1) * (double)size);
        value got;
        ag_status status = read_element(out, position, &got);
        if (status != AG_OK)
            return status;
        expectation wanted = what->expect(what, position);
        terms += wanted.terms;
        if (!(cabsl(got - wanted.value) <= tolerance * wanted.gauge)) {
            ag_dtype dtype = ag_array_dtype(out);
            snprintf(m->error, sizeof m->error, "element %ld is %s, not %s", (long)position,
                     show(dtype, got).text, show(dtype, wanted.value).text);
            break;
        }
    }
    return AG_OK;
}

static double bytes_moved(const bench_case *what, const ag_array *out)
{
    double read = (double)(what->input_count * case_size(what) * ag_dtype_size(what->dtype));
    double written = (double)(ag_array_size(out) * ag_dtype_size(ag_array_dtype(out)));
    return what->starts_on_host ? written : read + written;
}

measurement measure(const ag_device *device, const bench_table *table, const bench_case *what)
{
    measurement m = {0};
    operands o = {.what = what};
    ag_array *out = NULL;
    ag_status status =
        ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = device->id), &o.queue);
    if (status == AG_OK)
        status = make_inputs(&o);
    if (status == AG_OK)
        status = time_calls(table, &o, &out, &m.seconds);
    if (status == AG_OK)
        status = check_samples(what, out, &m);
    if (status != AG_OK)
        snprintf(m.error, sizeof m.error, "%s",
                 *ag_error_message() ? ag_error_message() : "out of host memory");
    m.bytes = bytes_moved(what, out);
    ag_array_release(out);
    release_inputs(&o);
    ag_queue_release(o.queue);
    return m;
}
