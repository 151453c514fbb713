/* libnvrtc, which forwards to the real one. */
#include <nvrtc.h>

#define RTC(name) nvrtc##name
#define RESULT(name) NVRTC_##name
#define RTC_CODE CUBIN
#define RTC_CODE_PARAMETER cubin
typedef const char *const *rtc_strings;
#include "tests/standins/twins/rtc.h"

#define REAL(function) ((__typeof__(function) *)real_function(REAL_NVRTC, #function))

nvrtcResult nvrtcVersion(int *major, int *minor)
{
    return REAL(nvrtcVersion)(major, minor);
}

nvrtcResult nvrtcGetNumSupportedArchs(int *numArchs)
{
    return REAL(nvrtcGetNumSupportedArchs)(numArchs);
}

nvrtcResult nvrtcGetSupportedArchs(int *supportedArchs)
{
    return REAL(nvrtcGetSupportedArchs)(supportedArchs);
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram prog, int numOptions, const char *const *options)
{
    compiler real = {REAL_NVRTC, "nvrtc", "PTX", "-fmad=false"};
    for (int i = 0; i < numOptions; i++)
        if (strstr(options[i], "=sm_"))
            real.output = "CUBIN";
    return program_compile((program *)prog, &real, numOptions, options);
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram prog, size_t *ptxSizeRet)
{
    const program *p = program_of(prog);
    *ptxSizeRet = p->code_bytes;
    return p->code && !is_elf(p->code) ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_PROGRAM;
}

nvrtcResult nvrtcGetPTX(nvrtcProgram prog, char *ptx)
{
    size_t bytes;
    nvrtcResult result = nvrtcGetPTXSize(prog, &bytes);
    if (result == NVRTC_SUCCESS)
        memcpy(ptx, program_of(prog)->code, bytes);
    return result;
}
