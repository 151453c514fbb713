#include "rocm.h"

#include "tests/standins/engine/engine.h"

#include <stdlib.h>

char *real_rocm_library(const char *older, const char *newer)
{
    const char *prefix = ROCM >= 6 ? getenv("ANYGPU_TEST_ROCM") : NULL;
    if (prefix && *prefix)
        return text_of("%s/lib/%s", prefix, newer);
    return text_of("%s/%s", REAL_ROCM_FOLDER, older);
}
