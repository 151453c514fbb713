#include "fft.h"

#define MANY_AXES "a|x s? axes? norm?"

/* X(name, parameters, kind), where the kind says which sides are real. */
#define FAMILY(X, name, kind)                                                                      \
    X(name, FFT_ON_ONE_AXIS, kind) X(name##2, MANY_AXES, kind) X(name##n, MANY_AXES, kind)
#define TRANSFORMS(X)                                                                              \
    FAMILY(X, fft, FORWARD)                                                                        \
    FAMILY(X, ifft, BACKWARD)                                                                      \
    FAMILY(X, rfft, FROM_REAL)                                                                     \
    FAMILY(X, irfft, TO_REAL)                                                                      \
    FAMILY(X, hfft, TO_REAL)                                                                       \
    FAMILY(X, ihfft, FROM_REAL)

#define VARIANT(name, parameters, kind) VARIANT_##name,
enum { TRANSFORMS(VARIANT) };

#define ENTRY(name, parameters, kind) {ag_##name, AG_FFT_##kind},
static const struct transform {
    ag_status (*run)(const ag_array *x, const ag_fft_options *options, ag_array **out);
    ag_fft_kind kind;
} transforms[] = {TRANSFORMS(ENTRY)};

/* Unfinished work is stored in the type that the transform reads, which saves it a pass. */
ag_status read_fft_signal(call *c, ag_fft_kind kind, const ag_array **signal)
{
    lazy *x;
    TRY(arg_lazy(c, 0, &x));
    if (x->op != AG_OP_INPUT && kind != AG_FFT_TO_REAL && !dtype_is_complex(x->dtype)) {
        ag_dtype dtype = dtype_is_inexact(x->dtype) ? dtype_promote(x->dtype, AG_C64) : AG_C128;
        dtype = dtype_on_device(ag_queue_device(call_queue(c)),
                                kind == AG_FFT_FROM_REAL ? dtype_part(dtype) : dtype);
        TRY(value_to_array(call_heap(c), c->args[0], dtype, c->args[0]));
    }
    return arg_array(c, 0, signal);
}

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
    const struct transform *transform = &transforms[c->function->variant];
    const ag_array *x;
    fft_arguments read;
    TRY(read_fft_options(c, 1, &read));
    TRY(read_fft_signal(c, transform->kind, &x));
    return transform->run(x, &read.options, c->out);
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

#define ROW(name, parameters, kind) {#name, parameters, run_transform, AS_FUNCTION, VARIANT_##name},

const function fft_functions[] = {
    {"fftshift", "x axes?", run_shift, AS_FUNCTION, SHIFT},
    {"ifftshift", "x axes?", run_shift, AS_FUNCTION, UNSHIFT},
    {"fftfreq", "n d? * dtype?", run_frequencies, AS_FUNCTION, ALL_BINS},
    {"rfftfreq", "n d? * dtype?", run_frequencies, AS_FUNCTION, HALF_BINS},
    TRANSFORMS(ROW){0},
};
