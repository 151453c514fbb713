/* scipy.fft's cosine and sine transforms, as a job for each axis. */
#include "transform.h"

#include <math.h>

enum { SINE = 1, INVERSE = 2, N_D = 4 };

/* Sets t, and all of the job that is the same for every axis. */
static ag_status read_options(int form, const ag_array *x, const ag_dct_options *options,
                              transform *t, ag_dct_job *job)
{
    ag_dct_options o;
    TRY(options_read(options, &o, sizeof o));
    if ((unsigned)o.type > 4)
        return FAIL(AG_ERR_ARGUMENT, "the type of a cosine or sine transform is 1 to 4, not %d",
                    o.type);
    if ((unsigned)o.orthogonalize > AG_ORTHOGONALIZE_NEVER)
        return FAIL(AG_ERR_ARGUMENT, "%d is not an ag_orthogonalize", (int)o.orthogonalize);
    const ag_fft_options same = {sizeof same, o.axes,         o.axis_count,
                                 o.lengths,   o.length_count, o.norm};
    TRY(transform_read(x, &same, t));
    job->dtype = dtype_part(t->dtype);
    if (!dtype_is_complex(x->dtype))
        t->dtype = job->dtype;
    job->type = o.type ? o.type : 2;
    if (form & INVERSE && (job->type == 2 || job->type == 3))
        job->type = 5 - job->type;
    job->orthogonalizes =
        o.orthogonalize ? o.orthogonalize == AG_ORTHOGONALIZE_ALWAYS : o.norm == AG_NORM_ORTHO;

    double period = 1;
    for (int d = 0; d < t->ndim; d++)
        if (axis_set_has(t->axes, d))
            period *= 2 * ((double)t->signal[d] + (job->type > 1 ? 0 : job->is_sine ? 1 : -1));
    if (period == 0)
        return FAIL(AG_ERR_SHAPE, "a cosine transform of type 1 needs a length of at least 2");
    bool is_divided = !(form & INVERSE) == (o.norm == AG_NORM_FORWARD);
    job->scale = o.norm == AG_NORM_ORTHO ? 1 / sqrt(period) : is_divided ? 1 / period : 1;
    return AG_OK;
}

static lazy *add_jobs(graph *g, const transform *t, ag_dct_job *job, lazy *x)
{
    const job_result result = {&job->output, t->dtype, t->ndim, t->signal, RESULT_MAY_REPLACE};
    job->inner = dtype_is_complex(t->dtype) ? 2 : 1;
    for (int d = t->ndim - 1; d >= 0; job->inner *= t->signal[d--]) {
        if (!axis_set_has(t->axes, d))
            continue;
        job->outer = shape_size(d, t->signal);
        job->length = t->signal[d];
        x = lazy_job(g, AG_DOMAIN_DCT, job, JOB_INPUTS({&job->input, make_contiguous(g, x)}),
                     result);
        job->scale = 1;
    }
    return x;
}

SHARED_BODY static ag_status dct(const ag_array *x, const ag_dct_options *options, ag_array **out,
                                 int form)
{
    REQUIRE(x);
    transform t = {.default_rank = form & N_D ? ALL_AXES : 1};
    ag_dct_job job = {.size = sizeof job, .is_sine = form & SINE};
    TRY(read_options(form, x, options, &t, &job));
    graph g;
    graph_begin(&g, x->queue);
    return deliver_one(&g, add_jobs(&g, &t, &job, transform_input(&g, &t, lazy_array(&g, x))), out);
}

#define DEFINE(name, form)                                                                         \
    ag_status ag_##name(const ag_array *x, const ag_dct_options *options, ag_array **out)          \
    {                                                                                              \
        return dct(x, options, out, form);                                                         \
    }

/* X(name, form, help) */
#define FAMILIES(X)                                                                                \
    X(dct, 0, "The discrete cosine transform")                                                     \
    X(idct, INVERSE, "The inverse of dct")                                                         \
    X(dst, SINE, "The discrete sine transform")                                                    \
    X(idst, SINE | INVERSE, "The inverse of dst")

#define DEFINE_FORMS(name, form, help) DEFINE(name, form) DEFINE(name##n, (form) | N_D)
FAMILIES(DEFINE_FORMS)

static ag_status run_cosines(call *c)
{
    const ag_array *x;
    fft_arguments read;
    int64_t type = 2;
    bool orthogonalizes = false;
    TRY(arg_integer(c, 1, &type));
    if (type < 1 || type > 4)
        return FAIL(AG_ERR_ARGUMENT, "`type` must be 1, 2, 3 or 4");
    TRY(read_fft_options(c, 2, &read));
    TRY(arg_bool(c, 5, &orthogonalizes));
    TRY(arg_array(c, 0, &x));
    const ag_fft_options *o = &read.options;
    ag_dct_options options = {sizeof options,  o->axes, o->axis_count, o->lengths,
                              o->length_count, o->norm, (int)type,     AG_ORTHOGONALIZE_DEFAULT};
    if (arg_given(c, 5))
        options.orthogonalize = orthogonalizes ? AG_ORTHOGONALIZE_ALWAYS : AG_ORTHOGONALIZE_NEVER;
    return dct(x, &options, c->out, c->function->variant);
}

#define ROW(synopsis, form) {synopsis, run_cosines, AS_FUNCTION | IN_SCIPY_FFT, form},
#define ROWS(name, form, help)                                                                     \
    ROW(#name "(x type? n? axis? norm? * orthogonalize?): " help, form)                            \
    ROW(#name "n(x type? s? axes? norm? * orthogonalize?): As " #name ", in N-D", (form) | N_D)

const function dct_functions[] = {FAMILIES(ROWS){0}};
