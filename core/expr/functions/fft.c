#include "core/expr/call.h"

#define ONE_AXIS "a|x n? axis? norm?"
#define MANY_AXES "a|x s? axes? norm?"

#define FAMILY(X, name) X(name, ONE_AXIS) X(name##2, MANY_AXES) X(name##n, MANY_AXES)
#define TRANSFORMS(X)                                                                              \
    FAMILY(X, fft) FAMILY(X, ifft) FAMILY(X, rfft) FAMILY(X, irfft) FAMILY(X, hfft) FAMILY(X, ihfft)

#define VARIANT(name, parameters) VARIANT_##name,
enum { TRANSFORMS(VARIANT) };

static ag_status run_transform(call *c)
{
#define ENTRY(name, parameters) ag_##name,
    static ag_status (*const transforms[])(const ag_array *, const ag_fft_options *,
                                           ag_array **) = {TRANSFORMS(ENTRY)};
    static const char *const norms[] = {
        [AG_NORM_BACKWARD] = "backward", [AG_NORM_ORTHO] = "ortho", [AG_NORM_FORWARD] = "forward"};
    const ag_array *x;
    integers lengths = {0};
    axis_list axes;
    int norm = AG_NORM_BACKWARD;
    TRY(arg_integers(c, 1, &lengths));
    TRY(arg_axes(c, 2, &axes));
    TRY(arg_choice(c, 3, ARRAY_LENGTH(norms), norms, &norm));
    TRY(arg_array(c, 0, &x));
    ag_fft_options options = {.size = sizeof options,
                              .axes = axes.axes,
                              .axis_count = axes.count,
                              .lengths = arg_given(c, 1) ? lengths.items : NULL,
                              .length_count = lengths.count,
                              .norm = norm};
    return transforms[c->function->variant](x, &options, c->out);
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
