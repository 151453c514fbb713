#include "fft.h"

#define MANY_AXES "a|x s? axes? norm?"

/* X(name, parameters) */
#define FAMILY(X, name) X(name, FFT_ON_ONE_AXIS) X(name##2, MANY_AXES) X(name##n, MANY_AXES)
#define TRANSFORMS(X)                                                                              \
    FAMILY(X, fft)                                                                                 \
    FAMILY(X, ifft)                                                                                \
    FAMILY(X, rfft)                                                                                \
    FAMILY(X, irfft)                                                                               \
    FAMILY(X, hfft)                                                                                \
    FAMILY(X, ihfft)

#define VARIANT(name, parameters) VARIANT_##name,
enum { TRANSFORMS(VARIANT) };

#define ENTRY(name, parameters) ag_##name,
static ag_status (*const transforms[])(const ag_array *x, const ag_fft_options *options,
                                       ag_array **out) = {TRANSFORMS(ENTRY)};

ag_status read_fft_options(call *c, int first, fft_arguments *read)
{
    static const char *const norms[] = {
        [AG_NORM_BACKWARD] = "backward", [AG_NORM_ORTHO] = "ortho", [AG_NORM_FORWARD] = "forward"};
    int norm = AG_NORM_BACKWARD;
    read->lengths.count = 0;
    TRY(arg_integers(c, first, &read->lengths));
    TRY(arg_axes(c, first + 1, &read->axes));
    TRY(arg_choice(c, first + 2, ARRAY_LENGTH(norms), norms, &norm));
    read->options = (ag_fft_options){.size = sizeof read->options,
                                     .axes = read->axes.axes,
                                     .axis_count = read->axes.count,
                                     .lengths = arg_given(c, first) ? read->lengths.items : NULL,
                                     .length_count = read->lengths.count,
                                     .norm = norm};
    return AG_OK;
}

static ag_status run_transform(call *c)
{
    const ag_array *x;
    fft_arguments read;
    TRY(read_fft_options(c, 1, &read));
    TRY(arg_array(c, 0, &x));
    return transforms[c->function->variant](x, &read.options, c->out);
}

enum { SHIFT, UNSHIFT };

static ag_status run_shift(call *c)
{
    const ag_array *x;
    axis_list axes;
    TRY(arg_axes(c, 1, &axes));
    TRY(arg_array(c, 0, &x));
    return (c->function->variant == SHIFT ? ag_fftshift : ag_ifftshift)(x, axes.count, axes.axes,
                                                                        c->out);
}

enum { ALL_BINS, HALF_BINS };

static ag_status run_frequencies(call *c)
{
    int64_t n = 0;
    double spacing = 1;
    ag_dtype dtype = AG_DTYPE_DEFAULT;
    TRY(arg_integer(c, 0, &n));
    TRY(arg_real(c, 1, &spacing));
    TRY(arg_dtype(c, 2, &dtype));
    return (c->function->variant == ALL_BINS ? ag_fftfreq : ag_rfftfreq)(call_queue(c), n, spacing,
                                                                         dtype, c->out);
}

#define ROW(name, parameters) {#name, parameters, run_transform, AS_FUNCTION, VARIANT_##name},

const function fft_functions[] = {
    {"fftshift", "x axes?", run_shift, AS_FUNCTION, SHIFT},
    {"ifftshift", "x axes?", run_shift, AS_FUNCTION, UNSHIFT},
    {"fftfreq", "n d? * dtype?", run_frequencies, AS_FUNCTION, ALL_BINS},
    {"rfftfreq", "n d? * dtype?", run_frequencies, AS_FUNCTION, HALF_BINS},
    TRANSFORMS(ROW){0},
};
