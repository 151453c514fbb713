/* The calls that NVRTC and hiprtc have in common. The includer defines RTC(name) and RESULT(name)
 * to spell its vendor's names, RTC_CODE and RTC_CODE_PARAMETER, its words for machine code, and
 * rtc_strings. */
#include "tests/standins/engine/programs.h"

#include <string.h>

#define RTC_GET(noun, ending) RTC_GET_(noun, ending)
#define RTC_GET_(noun, ending) RTC(Get##noun##ending)

typedef RTC(Result) rtc_result;
typedef RTC(Program) rtc_program;

static const program *program_of(rtc_program prog)
{
    return (const program *)prog;
}

const char *RTC(GetErrorString)(rtc_result result)
{
    return result == RESULT(SUCCESS)             ? "success"
           : result == RESULT(ERROR_COMPILATION) ? "compilation failed"
                                                 : "the compiler refused the call";
}

rtc_result RTC(CreateProgram)(rtc_program *prog, const char *src, const char *name, int numHeaders,
                              rtc_strings headers, rtc_strings includeNames)
{
    (void)name, (void)headers, (void)includeNames;
    if (!src || numHeaders != 0)
        return RESULT(ERROR_INVALID_INPUT);
    *prog = (rtc_program)program_create(src);
    return RESULT(SUCCESS);
}

rtc_result RTC(DestroyProgram)(rtc_program *prog)
{
    program_destroy((program *)*prog);
    *prog = NULL;
    return RESULT(SUCCESS);
}

rtc_result RTC(GetProgramLogSize)(rtc_program prog, size_t *logSizeRet)
{
    *logSizeRet = program_of(prog)->log_bytes;
    return RESULT(SUCCESS);
}

rtc_result RTC(GetProgramLog)(rtc_program prog, char *log)
{
    if (program_of(prog)->log)
        memcpy(log, program_of(prog)->log, program_of(prog)->log_bytes);
    return RESULT(SUCCESS);
}

rtc_result RTC_GET(RTC_CODE, Size)(rtc_program prog, size_t *SizeRet)
{
    const program *p = program_of(prog);
    *SizeRet = p->code && is_elf(p->code) ? p->code_bytes : 0;
    return RESULT(SUCCESS);
}

rtc_result RTC_GET(RTC_CODE, )(rtc_program prog, char *RTC_CODE_PARAMETER)
{
    const program *p = program_of(prog);
    if (!p->code || !is_elf(p->code))
        return RESULT(ERROR_INVALID_PROGRAM);
    memcpy(RTC_CODE_PARAMETER, p->code, p->code_bytes);
    return RESULT(SUCCESS);
}
