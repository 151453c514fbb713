/* libamd_comgr's list of targets, from the real one that belongs to the real hiprtc. */
#include "rocm.h"
#include "tests/standins/engine/programs.h"

#include <amd_comgr.h>
#include <stdlib.h>

static void *real_comgr_function(const char *name)
{
    char *library = real_rocm_library("libamd_comgr.so.2", "libamd_comgr.so.2");
    void *function = real_function(library, name);
    free(library);
    return function;
}

#define REAL(function) ((__typeof__(function) *)real_comgr_function(#function))

amd_comgr_status_t amd_comgr_get_isa_count(size_t *count)
{
    return REAL(amd_comgr_get_isa_count)(count);
}

amd_comgr_status_t amd_comgr_get_isa_name(size_t index, const char **isa_name)
{
    return REAL(amd_comgr_get_isa_name)(index, isa_name);
}
