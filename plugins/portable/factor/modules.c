#include "modules.h"

#include "plugins/common/operands.h"
#include "plugins/portable/families.h"
#include "plugins/portable/kernels/factor/factor_task.h"
#include "plugins/portable/source.h"
#include "plugins/portable/tiles.h"

enum {
    DRIVER_LOCAL_BYTES = 256, /* that a driver may want for itself */
    REGISTER_GROUP = 64,
    MAX_WIDTH = 32,
    /* A wider strip saves launches, and makes each step longer. */
    MAX_STRIP_BYTES = 128,
    MAX_SEARCHED_WIDTH = 16,
    MIN_SEARCHED_WIDTH = 4,
    SWEEP_BYTES = 32,
    MIN_STRIP_HEIGHT = 2,
    STRIP_ROW_BYTES = 32, /* that a thread needs at least for each of its rows, all told */
    ONE_ROW_GROUP = 128,
};

static int64_t power_of_two_from(int64_t least, int64_t wanted)
{
    while (least < wanted)
        least *= 2;
    return least;
}

static bool fit_tiny(const ag_device *device, int64_t order, factor_form *form)
{
    form->width = form->height = MAX_TINY_ORDER;
    form->group_size = min_i64(form->group_size, REGISTER_GROUP);
    uint32_t thread_bytes = (MAX_TINY_ORDER + 1) * MAX_TINY_ORDER * ag_type(form->dtype)->bytes;
    return order <= MAX_TINY_ORDER &&
           (device->dialect == AG_DIALECT_HOST ||
            (form->group_size == REGISTER_GROUP &&
             REGISTER_GROUP * thread_bytes <= device->local_memory_bytes));
}

static bool fit_rows(const ag_device *device, int64_t order, factor_form *form)
{
    if (order > MAX_WIDTH || form->group_size < REGISTER_GROUP)
        return false;
    form->width = power_of_two_from(1, order);
    form->group_size = REGISTER_GROUP;
    /* A thread has two rows in local memory, and a little more. */
    uint32_t row_bytes = form->width * ag_type(form->dtype)->bytes;
    return row_bytes <= tiles_of(device)->factor_row_bytes &&
           REGISTER_GROUP * (2 * row_bytes + 80) <= device->local_memory_bytes;
}

/* LU and QR give a group whole columns. QR and Cholesky have a row for each thread in local memory.
 */
static bool fit_strips(const ag_device *device, int64_t rows, factor_form *form)
{
    int64_t bytes = ag_type(form->dtype)->bytes, held = tiles_of(device)->factor_strip_bytes;
    int64_t most = form->group_size, height = 1,
            width = min_i64(MAX_WIDTH, MAX_STRIP_BYTES / bytes);
    if (most < ONE_ROW_GROUP || rows > INT32_MAX / 2)
        return false;
    form->group_size = ONE_ROW_GROUP;
    if (form->kind == SWEEP_STRIPS) {
        width = SWEEP_BYTES / bytes;
    } else if (form->kind != CHOLESKY_STRIPS) {
        width = min_i64(width, MAX_SEARCHED_WIDTH);
        int64_t wanted = power_of_two_from(REGISTER_GROUP, divide_up(rows, MIN_STRIP_HEIGHT));
        form->group_size = min_i64(wanted, most);
        height = power_of_two_from(MIN_STRIP_HEIGHT, divide_up(rows, form->group_size));
    }
    bool is_staged = form->kind == QR_STRIPS || form->kind == CHOLESKY_STRIPS;
    int64_t local_rows = is_staged ? form->group_size * 3 / 2 : 2 * MAX_WIDTH;
    while (width * height * bytes > held || local_rows * width * bytes > tile_local_bytes(device))
        width /= 2;
    form->width = width;
    form->height = height;
    return (height == 1 || width >= MIN_SEARCHED_WIDTH) && height * STRIP_ROW_BYTES <= held;
}

factor_form factor_form_for(const ag_device *device, ag_dtype dtype, factor_kind kind, int64_t rows)
{
    factor_form form = {dtype, kind, .group_size = usual_group_size(device)};
    bool fits = kind == TEAM_KERNELS   ? true
                : kind == TINY_KERNELS ? fit_tiny(device, rows, &form)
                : kind == ROW_KERNEL   ? fit_rows(device, rows, &form)
                                       : fit_strips(device, rows, &form);
    return fits ? form : (factor_form){0};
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
    static const char *const files[] = {
        [TEAM_KERNELS] = "factor_small.h",        [TINY_KERNELS] = "factor_tiny.h",
        [ROW_KERNEL] = "factor_rows.h",           [LU_STRIPS] = "factor_strips_lu.h",
        [QR_STRIPS] = "factor_strips_qr.h",       [CHOLESKY_STRIPS] = "factor_strips_cholesky.h",
        [SWEEP_STRIPS] = "factor_strips_sweep.h",
    };
    const factor_form *form = key;
    source s;
    source_begin(&s, device, TYPE_BIT(form->dtype));
    source_include(&s, "lanes.h");
    source_printf(&s, "#define ELEMENT %s\n#define GROUP_SIZE %u\n", ag_type(form->dtype)->tag,
                  form->group_size);
    source_printf(&s, "#define WIDTH %d\n#define HEIGHT %d\n#define TILE_ELEMENTS %d\n",
                  form->width, form->height, (int)factor_tile_elements(device, form->dtype));
    source_include(&s, files[form->kind]);
    if (form->kind == TEAM_KERNELS) {
        source_include(&s, "factor_panel.h");
        source_include(&s, "factor_passes.h");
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
    const char *builtin = form->kind <= TINY_KERNELS ? builtins[form->dtype] : NULL;
    return (module_recipe){form, sizeof *form, write_source, builtin, NULL};
}

static ag_status visit_kind(module_visitor *visitor, ag_dtype dtype, factor_kind kind, int order)
{
    factor_form form = factor_form_for(visitor->target, dtype, kind, order);
    module_recipe recipe = factor_recipe(&form);
    return form.group_size ? visitor->visit(visitor, &recipe) : AG_OK;
}

ag_status factor_modules(module_visitor *visitor)
{
    for (ag_dtype dtype = AG_F32; dtype <= AG_C128; dtype++) {
        bool is_double = dtype == AG_F64 || dtype == AG_C128;
        if (is_double && !(visitor->target->features & AG_FEATURE_FLOAT64))
            continue;
        TRY(visit_kind(visitor, dtype, TEAM_KERNELS, 0));
        TRY(visit_kind(visitor, dtype, TINY_KERNELS, MAX_TINY_ORDER));
        for (int order = 2 * MAX_TINY_ORDER; order <= MAX_WIDTH; order *= 2)
            TRY(visit_kind(visitor, dtype, ROW_KERNEL, order));
    }
    return AG_OK;
}
