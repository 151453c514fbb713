/* The three steps stay, so that each checks its own arguments and fails at its own place. But `fft`
 * passes its signal on as it is, with the spectrum's shape and type; the product is lazy; and
 * `ifft` takes that product apart. */
#include "filters.h"

#include "core/ops/compose.h"
#include "core/ops/transform.h"
#include "functions/fft.h"

/* One for each bit of machine.deferred. */
enum { MAX_FILTERS = 64 };

static bool is_plain(const ag_fft_options *o, int ndim)
{
    bool on_last_axis =
        !o->axes || (o->axis_count == 1 && (*o->axes == -1 || *o->axes == ndim - 1));
    return on_last_axis && o->norm == AG_NORM_BACKWARD;
}

static ag_status run_forward(call *c)
{
    const ag_array *x;
    fft_arguments read;
    TRY(read_fft_options(c, 1, &read));
    TRY(read_fft_signal(c, AG_FFT_FORWARD, &x));
    bool defers = is_plain(&read.options, x->ndim) && ag_array_size(x) > 0;
    c->machine->deferred = c->machine->deferred << 1 | defers;
    if (!defers)
        return ag_fft(x, &read.options, c->out);

    transform t = {.default_rank = 1};
    TRY(transform_read(x, &read.options, &t));
    ag_array *prepared = NULL;
    ag_status status = transform_prepare(&t, x, &prepared);
    c->result = *c->args[0];
    if (prepared)
        TRY(value_adopt(call_heap(c), prepared, true, &c->result));
    return status;
}

/* The variant says which factor is the signal. */
static ag_status run_backward(call *c)
{
    const ag_array *x;
    fft_arguments read;
    graph *g = call_graph(c);
    bool is_deferred = c->machine->deferred & 1;
    c->machine->deferred >>= 1;
    TRY(read_fft_options(c, 1, &read));
    if (is_deferred) {
        lazy *product = c->args[0]->array, *signal = product->args[c->function->variant];
        lazy *response = product->args[!c->function->variant];
        x = (signal->op == AG_OP_CAST ? signal->args[0] : signal)->array;
        if (is_plain(&read.options, product->ndim) && !read.options.lengths) {
            const ag_array *computed = lazy_computed(g, response);
            return computed ? ag_fft_filter(x, computed, NULL, c->out) : g->status;
        }
        ag_array *spectrum = NULL;
        TRY(ag_fft(x, NULL, &spectrum));
        TRY(value_of_lazy(call_heap(c), APPLY(MULTIPLY, lazy_adopt_new(g, spectrum), response),
                          c->args[0]));
    }
    TRY(read_fft_signal(c, AG_FFT_BACKWARD, &x));
    return ag_ifft(x, &read.options, c->out);
}

static const function forward = {"fft", FFT_ON_ONE_AXIS, run_forward, AS_FUNCTION, 0};
static const function backward[] = {
    {"ifft", FFT_ON_ONE_AXIS, run_backward, AS_FUNCTION, 0},
    {"ifft", FFT_ON_ONE_AXIS, run_backward, AS_FUNCTION, 1},
};

static bool calls(const instruction *step, const char *name)
{
    return step->op == CALL && strcmp(step->function->names, name) == 0;
}

/* The instruction that makes the value for a call's parameter, which has one. */
static instruction *find_argument(instruction *step, int index)
{
    int later = 0; /* values above it on the stack */
    while (step->parameters[step->count - 1 - later] != index)
        later++;
    for (step--; later > 0; step--)
        later += instruction_pops(step) - 1;
    return step;
}

void filters_join(script *s)
{
    int joined = 0;
    for (instruction *step = s->code; step < s->code + s->code_count; step++) {
        instruction *product = calls(step, "ifft") ? find_argument(step, 0) : NULL;
        for (int side = 0; product && calls(product, "*") && side < 2; side++) {
            instruction *factor = find_argument(product, side);
            if (calls(factor, "fft") && joined++ < MAX_FILTERS) {
                factor->function = &forward;
                step->function = &backward[side];
                break;
            }
        }
    }
}
