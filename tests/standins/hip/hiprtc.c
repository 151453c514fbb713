/* hiprtc, which forwards to the real one: so an unknown target ends the process here too. */
#include "rocm.h"

#include <hip/hiprtc.h>
#include <stdlib.h>

#define RTC(name) hiprtc##name
#define RESULT(name) HIPRTC_##name
#define RTC_CODE Code
#define RTC_CODE_PARAMETER code
typedef const char **rtc_strings;
#include "tests/standins/twins/rtc.h"

hiprtcResult hiprtcCompileProgram(hiprtcProgram prog, int numOptions, const char **options)
{
    char *library = real_rocm_library("libamdhip64.so.5", "libhiprtc.so.6");
    compiler real = {library, "hiprtc", "Code", "-ffp-contract=off"};
    int result = program_compile((program *)prog, &real, numOptions, options);
    free(library);
    return result;
}
