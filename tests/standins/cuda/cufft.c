/* libcufft, whose handles are small numbers. */
#include "tests/standins/engine/fft.h"

#include <cufft.h>
#include <stdlib.h>

static fft_plan **plans;
static int plan_count;

static cufftHandle handle_of(fft_plan *plan)
{
    HOLD_LOCK;
    fft_plan **longer = realloc(plans, (plan_count + 1) * sizeof *plans);
    if (!longer)
        die("the host is out of memory");
    plans = longer;
    plans[plan_count] = plan;
    return ++plan_count;
}

static fft_plan *plan_of(cufftHandle number)
{
    HOLD_LOCK;
    return number >= 1 && number <= plan_count ? plans[number - 1] : NULL;
}

#define FFT(name) cufft##name
#define CONSTANT(name) CUFFT_##name
#define SPOILS_EVERY_INPUT false
typedef cudaStream_t vendor_stream;
#include "tests/standins/twins/fft.h"
