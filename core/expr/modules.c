#include "modules.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const module modules[] = {
    {"numpy", AS_FUNCTION},
    {"numpy.linalg", IN_NUMPY_LINALG},
    {"numpy.fft", IN_NUMPY_FFT},
    {"numpy.random", IN_RANDOM},
    {"numpy.lib", 0},
    {"numpy.lib.stride_tricks", IN_STRIDE_TRICKS},
    {"math", IN_MATH},
    {"scipy", 0},
    {"scipy.linalg", IN_SCIPY_LINALG},
    {"scipy.fft", IN_SCIPY_FFT},
    {"scipy.signal", IN_SIGNAL},
    {"scipy.special", IN_SPECIAL},
    /* These may have been imported from either library. Where both have a name, it is NumPy's. */
    {"linalg", IN_NUMPY_LINALG | IN_LINALG},
    {"fft", IN_BOTH_FFTS},
    {"random", IN_RANDOM},
    {"signal", IN_SIGNAL},
};

const module *module_find(const module *parent, span name)
{
    char path[128];
    if (parent)
        snprintf(path, sizeof path, "%s.%.*s", parent->path, SPAN_ARGS(name));
    else
        snprintf(path, sizeof path, "%.*s", SPAN_ARGS(name));
    for (size_t i = 0; i < ARRAY_LENGTH(modules); i++)
        if (strcmp(strcmp(path, "np") == 0 ? "numpy" : path, modules[i].path) == 0)
            return &modules[i];
    return NULL;
}

value constant_find(span name)
{
    static const struct {
        const char *names;
        ag_number number;
    } numbers[] = {
        {"False", {.kind = AG_NUMBER_BOOL, .integer = 0}},
        {"True", {.kind = AG_NUMBER_BOOL, .integer = 1}},
        {"pi", {.kind = AG_NUMBER_REAL, .real = M_PI}},
        {"e", {.kind = AG_NUMBER_REAL, .real = M_E}},
        {"inf", {.kind = AG_NUMBER_REAL, .real = INFINITY}},
        {"nan", {.kind = AG_NUMBER_REAL, .real = NAN}},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(numbers); i++)
        if (name_matches(name, numbers[i].names))
            return value_of_number(numbers[i].number);
    if (name_matches(name, "None|newaxis"))
        return (value){.kind = VALUE_NONE};
    ag_dtype dtype = dtype_named(name);
    return (value){.kind = dtype ? VALUE_DTYPE : VALUE_ABSENT, .dtype = dtype};
}
