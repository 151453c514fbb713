/* Cosine and sine transforms, and convolution. */
#include "fft.h"

#define ONE_AXIS "x type? n? axis? norm? * orthogonalize?"
#define MANY_AXES "x type? s? axes? norm? * orthogonalize?"

#define FAMILY(X, name) X(name, ONE_AXIS) X(name##n, MANY_AXES)
#define TRANSFORMS(X) FAMILY(X, dct) FAMILY(X, idct) FAMILY(X, dst) FAMILY(X, idst)

#define VARIANT(name, parameters) VARIANT_##name,
enum { TRANSFORMS(VARIANT) };

#define ENTRY(name, parameters) ag_##name,
static ag_status (*const transforms[])(const ag_array *x, const ag_dct_options *options,
                                       ag_array **out) = {TRANSFORMS(ENTRY)};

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
    return transforms[c->function->variant](x, &options, c->out);
}

enum { CONVOLVE, CORRELATE };

static ag_status run_convolve(call *c)
{
    static const char *const modes[] = {"full", "same", "valid"};
    static const char *const methods[] = {"auto", "direct", "fft"};
    const ag_array *a, *b;
    TRY(arg_array(c, 0, &a));
    TRY(arg_array(c, 1, &b));
    bool correlates = c->function->variant == CORRELATE, is_scipy = c->function->flags & AS_SIGNAL;
    int mode = correlates && !is_scipy && a->ndim <= 1 ? AG_CONVOLVE_VALID : AG_CONVOLVE_FULL;
    int method = AG_CONVOLVE_AUTO;
    TRY(arg_choice(c, 2, ARRAY_LENGTH(modes), modes, &mode));
    TRY(arg_choice(c, 3, ARRAY_LENGTH(methods), methods, &method));
    if (method == AG_CONVOLVE_AUTO && (is_scipy || arg_given(c, 3)))
        method = AG_CONVOLVE_FASTEST;
    if (is_scipy && mode == AG_CONVOLVE_SAME)
        mode = AG_CONVOLVE_SAME_AS_FIRST;
    const ag_convolve_options options = {sizeof options, mode, method};
    return (correlates ? ag_correlate : ag_convolve)(a, b, &options, c->out);
}

#define TWO_SIGNALS "a|in1 v|in2 mode? method?"
#define ROW(name, parameters) {#name, parameters, run_cosines, AS_FUNCTION, VARIANT_##name},

const function signal_functions[] = {
    {"convolve", TWO_SIGNALS, run_convolve, AS_FUNCTION, CONVOLVE},
    {"correlate", TWO_SIGNALS, run_convolve, AS_FUNCTION, CORRELATE},
    {"convolve", TWO_SIGNALS, run_convolve, AS_SIGNAL, CONVOLVE},
    {"correlate", TWO_SIGNALS, run_convolve, AS_SIGNAL, CORRELATE},
    TRANSFORMS(ROW){0},
};
