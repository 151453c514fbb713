/* The calls that cuFFT and hipFFT have in common. The includer defines FFT(name) and CONSTANT(name)
 * to spell its vendor's names, SPOILS_EVERY_INPUT, vendor_stream, handle_of() and plan_of(). */
#include "tests/standins/engine/fft.h"

typedef FFT(Result) fft_result;
typedef FFT(Handle) fft_handle;

_Static_assert(CONSTANT(FORWARD) == FFT_FORWARD, "the engine's directions are the vendor's");

static fft_result result_of(outcome result)
{
    return result == DONE           ? CONSTANT(SUCCESS)
           : result == BAD_VALUE    ? CONSTANT(INVALID_VALUE)
           : result == NO_WORK_AREA ? CONSTANT(NO_WORKSPACE)
                                    : CONSTANT(INVALID_PLAN);
}

static fft_types types_of(FFT(Type) type)
{
    switch (type) {
    case CONSTANT(R2C):
        return (fft_types){F32, C64};
    case CONSTANT(C2R):
        return (fft_types){C64, F32};
    case CONSTANT(C2C):
        return (fft_types){C64, C64};
    case CONSTANT(D2Z):
        return (fft_types){F64, C128};
    case CONSTANT(Z2D):
        return (fft_types){C128, F64};
    case CONSTANT(Z2Z):
        return (fft_types){C128, C128};
    }
    return (fft_types){UNKNOWN_TYPE, UNKNOWN_TYPE};
}

fft_result FFT(Create)(fft_handle *handle)
{
    if (current_device() == NO_DEVICE)
        return result_of(complain(BAD_CONTEXT, "an FFT plan is made with no current context"));
    *handle = handle_of(fft_create(SPOILS_EVERY_INPUT));
    return CONSTANT(SUCCESS);
}

fft_result FFT(Destroy)(fft_handle plan)
{
    return result_of(fft_destroy(plan_of(plan)));
}

fft_result FFT(SetAutoAllocation)(fft_handle plan, int autoAllocate)
{
    return result_of(fft_set_auto_allocation(plan_of(plan), autoAllocate));
}

fft_result FFT(MakePlanMany64)(fft_handle plan, int rank, long long *n, long long *inembed,
                               long long istride, long long idist, long long *onembed,
                               long long ostride, long long odist, FFT(Type) type, long long batch,
                               size_t *workSize)
{
    fft_request request = {
        rank, n, batch, {inembed, istride, idist}, {onembed, ostride, odist}, types_of(type),
    };
    return result_of(fft_make(plan_of(plan), &request, workSize));
}

fft_result FFT(SetStream)(fft_handle plan, vendor_stream stream)
{
    return result_of(fft_set_stream(plan_of(plan), (struct stream *)stream));
}

fft_result FFT(SetWorkArea)(fft_handle plan, void *workArea)
{
    return result_of(fft_set_work_area(plan_of(plan), workArea));
}

#define DEFINE_EXEC(kind, In, Out, direction, ...)                                                 \
    fft_result FFT(Exec##kind)(fft_handle plan, FFT(In) * idata, FFT(Out) * odata, ##__VA_ARGS__)  \
    {                                                                                              \
        return result_of(                                                                          \
            fft_execute(plan_of(plan), types_of(CONSTANT(kind)), idata, odata, direction));        \
    }

DEFINE_EXEC(R2C, Real, Complex, FFT_FORWARD)
DEFINE_EXEC(C2R, Complex, Real, FFT_INVERSE)
DEFINE_EXEC(C2C, Complex, Complex, direction, int direction)
DEFINE_EXEC(D2Z, DoubleReal, DoubleComplex, FFT_FORWARD)
DEFINE_EXEC(Z2D, DoubleComplex, DoubleReal, FFT_INVERSE)
DEFINE_EXEC(Z2Z, DoubleComplex, DoubleComplex, direction, int direction)
