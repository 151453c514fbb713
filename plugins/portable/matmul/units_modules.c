#include "units_modules.h"

#include "plugins/common/intel_gpus.h"
#include "plugins/common/operands.h"
#include "plugins/portable/source.h"

#include <stdlib.h>
#include <string.h>

/* A float32 product takes six of bfloat16. That pays on the A100 and the H100, whose units have 15
 * times the rate of float32, and not on the others, where they have 2 to 8 times. float64 has fast
 * units on those two and on the B200. */
static matrix_unit find_nvidia_unit(const char *target, ag_dtype dtype)
{
    long capability = strtol(target + strcspn(target, "0123456789"), NULL, 10);
    bool takes_all = capability == 80 || capability == 90;
    bool takes_type = real_type_of(dtype) == AG_F32   ? takes_all
                      : real_type_of(dtype) == AG_F64 ? takes_all || capability == 100
                                                      : capability >= 80;
    if (!takes_type)
        return NO_UNIT;
    return strcmp(target, "sm_90") == 0 ? UNIT_WGMMA : UNIT_MMA;
}

static matrix_unit find_amd_unit(const char *target)
{
    static const struct {
        const char *start;
        matrix_unit unit;
    } names[] = {{"gfx90a", UNIT_MFMA},
                 {"gfx94", UNIT_MFMA},
                 {"gfx95", UNIT_MFMA},
                 {"gfx11", UNIT_WMMA3},
                 {"gfx120", UNIT_WMMA4}};
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        if (strncmp(target, names[i].start, strlen(names[i].start)) == 0)
            return names[i].unit;
    return NO_UNIT;
}

static matrix_unit find_intel_unit(const char *target)
{
    const gpu_family *family = gpu_family_of(target);
    if (!family || !family->has_xmx)
        return NO_UNIT;
    return family->register_bytes == 64 ? UNIT_XMX16 : UNIT_XMX8;
}

units_form units_form_of(const ag_device *device, ag_dtype dtype)
{
    bool is_half = dtype == AG_F16 || dtype == AG_BF16;
    char kind = ag_type(dtype)->kind;
    units_form form = {dtype, NO_UNIT};
    if (device->dialect == AG_DIALECT_CUDA && (kind == 'f' || kind == 'c'))
        form.unit = find_nvidia_unit(device->target, dtype);
    else if (is_half && device->dialect == AG_DIALECT_HIP)
        form.unit = find_amd_unit(device->target);
    else if (is_half && strcmp(device->backend, "levelzero") == 0)
        form.unit = find_intel_unit(device->target);
    return form;
}

/* Intel's threads have registers for only 32 sums a lane. Each of its GPUs with XMX takes groups of
 * 1024. */
uint32_t units_group_size(const units_form *form)
{
    if (form->unit == UNIT_XMX8 || form->unit == UNIT_XMX16)
        return 512;
    return is_nvidia_unit(form->unit) && real_type_of(form->dtype) != AG_F64 ? 128 : 256;
}

static ag_status write_source(const void *key, const ag_device *device, char **text)
{
#define UNIT_NAME(name) [UNIT_##name] = "AG_" #name,
    static const char *const names[] = {MATRIX_UNITS(UNIT_NAME)};
#undef UNIT_NAME
    const units_form *form = key;
    source s;
    source_begin(&s, device, TYPE_BIT(form->dtype));
    source_printf(&s, "#define ELEMENT %s\n#define AG_MATRIX_UNIT %s\n#define GROUP_SIZE %u\n",
                  ag_type(form->dtype)->tag, names[form->unit], units_group_size(form));
    source_include(&s, "matmul_units.h");
    return source_finish(&s, text);
}

/* The driver's compiler lacks wgmma, and its stages hold half as many terms. */
static bool rounds_by_compiler(const void *key)
{
    const units_form *form = key;
    return form->unit == UNIT_WGMMA && real_type_of(form->dtype) != AG_F64;
}

module_recipe units_recipe(const units_form *form)
{
    return (module_recipe){form, sizeof *form, write_source, NULL, rounds_by_compiler};
}
