#include "modules.h"

#include "plugins/common/operands.h"
#include "plugins/portable/families.h"
#include "plugins/portable/kernels/factor/factor_task.h"
#include "plugins/portable/source.h"
#include "plugins/portable/tiles.h"

enum {
    DRIVER_LOCAL_BYTES = 256, /* that a driver may want for itself */
    REGISTER_GROUP = 64,
};

bool factor_form_suits(const ag_device *device, factor_form form)
{
    bool is_double = form.dtype == AG_F64 || form.dtype == AG_C128;
    if (is_double && !(device->features & AG_FEATURE_FLOAT64))
        return false;
    if (form.width == TEAM_KERNELS)
        return true;
    if (device->dialect == AG_DIALECT_HOST)
        return form.width == TINY_KERNELS;
    /* A thread has two rows in local memory, and a little more; or a tiny matrix. */
    uint32_t row_bytes = form.width * ag_type(form.dtype)->bytes;
    uint32_t thread_bytes = form.width == TINY_KERNELS ? 5 * row_bytes : 2 * row_bytes + 80;
    return device->max_group_size >= REGISTER_GROUP &&
           row_bytes <= tiles_of(device)->factor_row_bytes &&
           REGISTER_GROUP * thread_bytes <= device->local_memory_bytes;
}

uint32_t factor_group_size(const ag_device *device, factor_form form)
{
    uint32_t usual = usual_group_size(device);
    return form.width == TEAM_KERNELS ? usual : min_i64(usual, REGISTER_GROUP);
}

int64_t factor_tile_elements(const ag_device *device, ag_dtype dtype)
{
    int64_t bytes = ag_type(dtype)->bytes;
    if (device->dialect == AG_DIALECT_HOST)
        return FACTOR_HOST_TILE_BYTES / bytes;
    /* Each thread also has an element, a real number and an index. */
    int64_t beside =
        usual_group_size(device) * (bytes + min_i64(bytes, 8) + 4) + DRIVER_LOCAL_BYTES;
    return (tile_local_bytes(device) - beside) / bytes;
}

static ag_status write_source(const void *key, const ag_device *device, char **text)
{
    const factor_form *form = key;
    source s;
    source_begin(&s, device, TYPE_BIT(form->dtype));
    source_include(&s, "lanes.h");
    source_printf(&s, "#define ELEMENT %s\n#define GROUP_SIZE %u\n", ag_type(form->dtype)->tag,
                  factor_group_size(device, *form));
    if (form->width == TEAM_KERNELS) {
        source_printf(&s, "#define TILE_ELEMENTS %d\n",
                      (int)factor_tile_elements(device, form->dtype));
        source_include(&s, "factor_small.h");
        source_include(&s, "factor_panel.h");
        source_include(&s, "factor_passes.h");
    } else if (form->width == TINY_KERNELS) {
        source_include(&s, "factor_tiny.h");
    } else {
        source_printf(&s, "#define WIDTH %d\n", form->width);
        source_include(&s, "factor_rows.h");
    }
    return source_finish(&s, text);
}

module_recipe factor_recipe(const factor_form *form)
{
    static const char *const builtins[] = {
        [AG_F32] = "factor_f32",
        [AG_F64] = "factor_f64",
        [AG_C64] = "factor_c64",
        [AG_C128] = "factor_c128",
    };
    const char *builtin = form->width <= TINY_KERNELS ? builtins[form->dtype] : NULL;
    return (module_recipe){form, sizeof *form, write_source, builtin};
}

ag_status factor_modules(module_visitor *visitor)
{
    static const uint8_t dtypes[] = {AG_F32, AG_F64, AG_C64, AG_C128};
    static const uint8_t widths[] = {TEAM_KERNELS, TINY_KERNELS, 8, 16, MAX_ROW_KERNEL};
    for (size_t i = 0; i < ARRAY_LENGTH(dtypes); i++) {
        for (size_t j = 0; j < ARRAY_LENGTH(widths); j++) {
            factor_form form = {dtypes[i], widths[j]};
            module_recipe recipe = factor_recipe(&form);
            if (factor_form_suits(visitor->target, form))
                TRY(visitor->visit(visitor, &recipe));
        }
    }
    return AG_OK;
}
