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
    MIN_STRIP_HEIGHT = 2,
    STRIP_ROW_BYTES = 32, /* that a thread needs at least for each of its rows, all told */
    LEAST_LARGE_GROUP = 128,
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

/* A group has whole columns. QR has a row for each thread in local memory. */
static bool fit_strips(const ag_device *device, int64_t rows, factor_form *form)
{
    int64_t bytes = ag_type(form->dtype)->bytes, held = tiles_of(device)->factor_strip_bytes;
    int64_t most = form->group_size, width = min_i64(MAX_SEARCHED_WIDTH, MAX_STRIP_BYTES / bytes);
    if (most < LEAST_LARGE_GROUP || rows > INT32_MAX / 2)
        return false;
    int64_t wanted = power_of_two_from(REGISTER_GROUP, divide_up(rows, MIN_STRIP_HEIGHT));
    form->group_size = min_i64(wanted, most);
    int64_t height = power_of_two_from(MIN_STRIP_HEIGHT, divide_up(rows, form->group_size));
    int64_t local_rows = form->kind == QR_STRIPS ? form->group_size * 3 / 2 : 2 * MAX_WIDTH;
    while (width * height * bytes > held || local_rows * width * bytes > tile_local_bytes(device))
        width /= 2;
    form->width = width;
    form->height = height;
    return width >= MIN_SEARCHED_WIDTH && height * STRIP_ROW_BYTES <= held;
}

/* The least square that holds the matrix, or else the largest. */
static bool fit_square_cholesky(const ag_device *device, int64_t order, factor_form *form)
{
    enum { SMALL_SIDE = 8, LARGE_SIDE = 16, MOST_TILES = 8, TILE_STEP = 2 };
    int64_t bytes = ag_type(form->dtype)->bytes, tiles = MOST_TILES;
    /* A thread has a triangle of tiles, and two columns more. */
    while (tiles > TILE_STEP &&
           tiles * (tiles + 5) / 2 * bytes > tiles_of(device)->factor_strip_bytes)
        tiles -= TILE_STEP;
    bool is_small = order <= SMALL_SIDE * tiles || form->group_size < LARGE_SIDE * LARGE_SIDE;
    int64_t side = is_small ? SMALL_SIDE : LARGE_SIDE, most = form->group_size;
    form->width = side;
    form->height = min_i64(tiles, divide_up(order, side * TILE_STEP) * TILE_STEP);
    form->group_size = side * side;
    return form->group_size <= most &&
           form->height * side * (side + 5) * bytes <= tile_local_bytes(device);
}

/* Local memory has three panels, and room for less than two more. A step waits for one thread's
 * work on a band, so bands are low. */
static bool fit_sweep(const ag_device *device, factor_form *form)
{
    enum { ROWS = 8, LEAST_SIDES = 16, MOST_SIDES = 32 };
    int64_t bytes = ag_type(form->dtype)->bytes;
    int64_t rows = 2 * bytes * ROWS <= tiles_of(device)->factor_strip_bytes ? ROWS : ROWS / 2;
    int64_t panel_bytes = form->group_size / LEAST_SIDES * rows * rows * bytes;
    form->width =
        rows < ROWS || 5 * panel_bytes <= tile_local_bytes(device) ? LEAST_SIDES : MOST_SIDES;
    form->height = rows;
    return form->group_size >= LEAST_LARGE_GROUP &&
           5 * panel_bytes * LEAST_SIDES / form->width <= tile_local_bytes(device);
}

factor_form factor_form_for(const ag_device *device, ag_dtype dtype, factor_kind kind, int64_t rows)
{
    factor_form form = {dtype, kind, .group_size = usual_group_size(device)};
    bool fits = kind == TEAM_KERNELS      ? true
                : kind == TINY_KERNELS    ? fit_tiny(device, rows, &form)
                : kind == ROW_KERNEL      ? fit_rows(device, rows, &form)
                : kind == SQUARE_CHOLESKY ? fit_square_cholesky(device, rows, &form)
                : kind == SQUARE_SWEEP    ? fit_sweep(device, &form)
                                          : fit_strips(device, rows, &form);
    return fits ? form : (factor_form){0};
}

int64_t factor_square_order(factor_form form)
{
    return form.kind == SQUARE_SWEEP ? form.group_size / form.width * form.height
                                     : form.width * form.height;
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
        [TEAM_KERNELS] = "factor_small.h",  [TINY_KERNELS] = "factor_tiny.h",
        [ROW_KERNEL] = "factor_rows.h",     [LU_STRIPS] = "factor_strips_lu.h",
        [QR_STRIPS] = "factor_strips_qr.h", [SQUARE_CHOLESKY] = "factor_square_cholesky.h",
        [SQUARE_SWEEP] = "factor_sweep.h",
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

bool factor_form_is_available(ag_context *context, factor_form form)
{
    module_recipe recipe = factor_recipe(&form);
    return form.group_size && core->kernel_is_available(context, &recipe);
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
