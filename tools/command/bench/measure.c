#include "measure.h"

#include "inputs.h"
#include "residuals.h"
#include "tools/command/command.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BATCH_SECONDS 0.02

enum { MAX_SAMPLES = 64, MAX_SAMPLED_TERMS = 1 << 27 };

static ag_status evaluate(const operands *o, ag_array **out)
{
    const ag_arg args[MAX_INPUTS] = {AG_ARRAY("a", o->inputs[0]), AG_ARRAY("b", o->inputs[1]),
                                     AG_ARRAY("c", o->inputs[2])};
    return ag_eval(o->queue, o->what->expression, o->what->input_count, args, out);
}

static void release_outputs(ag_array **out)
{
    for (int i = 0; i < MAX_OUTPUTS && out[i]; i++) {
        ag_array_release(out[i]);
        out[i] = NULL;
    }
}

/* Gives the time of one call. */
static ag_status run_batch(const operands *o, long calls, ag_array **out, double *seconds)
{
    ag_status status = AG_OK;
    double start = seconds_now();
    for (long i = 0; status == AG_OK && i < calls; i++) {
        if (!o->what->reuses_output)
            release_outputs(out);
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

double counted_time(const bench_table *table, double *times)
{
    qsort(times, table->batches, sizeof *times, compare_times);
    return times[table->counted];
}

/* The batch is doubled until it is long enough. */
static ag_status time_calls(const bench_table *table, const operands *o, ag_array **out,
                            double *seconds)
{
    long calls = 1;
    ag_status status = run_batch(o, 1, out, seconds);
    if (is_timed_once(o->what))
        return status;
    while (status == AG_OK && (status = run_batch(o, calls, out, seconds)) == AG_OK &&
           *seconds * (double)calls < BATCH_SECONDS)
        calls *= 2;

    double times[MAX_BATCHES] = {0};
    for (int i = 0; status == AG_OK && i < table->batches; i++)
        status = run_batch(o, calls, out, &times[i]);
    *seconds = counted_time(table, times);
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

/* The last, and others spread by the golden ratio. */
static int64_t sample_of(int64_t count, int which)
{
    return count - 1 - (int64_t)(fmod(which * 0.6180339887498949, 1) * (double)count);
}

static ag_status check_samples(const operands *o, const ag_array *out, measurement *m)
{
    const bench_case *what = o->what;
    real tolerance = epsilon(what->dtype) * (is_half(what->dtype) ? 4 : ERROR_LIMIT);
    int64_t size = ag_array_size(out), terms = 0;
    for (int i = 0; i < (is_timed_once(what) ? 1 : MAX_SAMPLES) && i < size &&
                    (i < 2 || terms < MAX_SAMPLED_TERMS);
         i++) {
        int64_t position = sample_of(size, i);
        value got;
        ag_status status = read_element(out, position, &got);
        if (status != AG_OK)
            return status;
        if (what->route == TO_HOST)
            got = decode(what->dtype, (char *)o->host + position * ag_dtype_size(what->dtype));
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

static ag_status check_residuals(const operands *o, ag_array **out, measurement *m)
{
    int64_t count = case_ndim(o->what) > 2 ? o->what->shape[0] : 1;
    for (int i = 0; i < MAX_SAMPLES && i < count && !*m->error; i++) {
        double residual = NAN;
        ag_status status = residual_of(o, out, sample_of(count, i), &residual);
        if (status != AG_OK)
            return status;
        if (!(residual <= RESIDUAL_LIMIT))
            snprintf(m->error, sizeof m->error, "matrix %ld has a residual of %.3g eps, over %d",
                     (long)sample_of(count, i), residual, RESIDUAL_LIMIT);
    }
    return AG_OK;
}

static ag_status check_whole(const bench_case *what, const ag_array *out, measurement *m)
{
    size_t bytes = case_size(what) * sizeof(float);
    float *result = malloc(bytes);
    ag_status status = result ? ag_download(out, result, bytes) : AG_ERR_NO_MEMORY;
    int64_t wrong = status == AG_OK ? what->first_wrong(what, result) : -1;
    if (wrong >= 0)
        snprintf(m->error, sizeof m->error, "element %ld, %.9g, or one before it is wrong",
                 (long)wrong, result[wrong]);
    free(result);
    return status;
}

static double bytes_of(ag_array *const *arrays, int count)
{
    double bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += (double)(ag_array_size(arrays[i]) * ag_dtype_size(ag_array_dtype(arrays[i])));
    return bytes;
}

static ag_status open_operands(const char *selector, ag_compile_policy policy, operands *o)
{
    ag_status status = ag_queue_open(
        AG_OPTIONS(ag_queue_options, .selector = selector, .compile = policy), &o->queue);
    if (status == AG_OK)
        status = make_inputs(o);
    return status == AG_OK ? ag_queue_wait(o->queue) : status;
}

static void close_operands(operands *o, ag_array **out)
{
    release_outputs(out);
    release_inputs(o);
    ag_queue_release(o->queue);
}

/* Compiles the kernels that the default policy would come to. They belong to the device. */
static ag_status warm_up(const char *selector, const bench_case *what)
{
    const char *policy = getenv("ANYGPU_COMPILE");
    if (policy && strcasecmp(policy, "never") == 0)
        return AG_OK;
    operands o = {.what = what};
    ag_array *out[MAX_OUTPUTS] = {0};
    double seconds;
    ag_status status = open_operands(selector, AG_COMPILE_EAGER, &o);
    if (status == AG_OK)
        status = run_batch(&o, 2, out, &seconds); /* the second may have an output to reuse */
    close_operands(&o, out);
    return status;
}

measurement measure(const char *selector, const bench_table *table, const bench_case *what)
{
    measurement m = {0};
    operands o = {.what = what};
    ag_array *out[MAX_OUTPUTS] = {0};
    ag_compile_policy policy = is_timed_once(what)            ? AG_COMPILE_AUTO
                               : what->timing == TIME_GENERIC ? AG_COMPILE_NEVER
                                                              : AG_COMPILE_DEFAULT;
    ag_status status = what->timing == TIME_STEADY ? warm_up(selector, what) : AG_OK;
    if (status == AG_OK)
        status = open_operands(selector, policy, &o);
    if (status == AG_OK)
        status = time_calls(table, &o, out, &m.seconds);
    if (status == AG_OK)
        status = what->residual      ? check_residuals(&o, out, &m)
                 : what->first_wrong ? check_whole(what, out[0], &m)
                                     : check_samples(&o, out[0], &m);
    if (status != AG_OK)
        snprintf(m.error, sizeof m.error, "%s",
                 *ag_error_message() ? ag_error_message() : "out of host memory");
    m.lacks_pack = status == AG_ERR_UNSUPPORTED && what->timing == TIME_GENERIC;
    m.bytes = bytes_of(out, MAX_OUTPUTS) +
              (what->route == ON_DEVICE ? bytes_of(o.inputs, MAX_INPUTS) : 0);
    close_operands(&o, out);
    return m;
}
