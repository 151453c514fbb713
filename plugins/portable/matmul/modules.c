#include "modules.h"

#include "plugins/common/operands.h"
#include "plugins/portable/families.h"
#include "plugins/portable/source.h"
#include "small.h"
#include "units_modules.h"

int matmul_sum_bytes(ag_dtype dtype)
{
    return max_i64(ag_type(dtype)->bytes, 4);
}

matmul_tiling matmul_tiling_of(const ag_device *device, ag_dtype dtype, tile_kind kind)
{
    const matmul_tiling *sizes = (*tiles_of(device)->products)[matmul_sum_bytes(dtype) / 8];
    if (kind != WIDE_DEEP)
        return sizes[kind];
    matmul_tiling tiling = sizes[DEEP];
    tiling.rows /= 2;
    tiling.columns *= 2;
    return tiling;
}

uint32_t matmul_threads(matmul_tiling tiling)
{
    return tiling.rows / tiling.patch_rows * (tiling.columns / tiling.patch_columns) * tiling.teams;
}

bool matmul_tiling_suits(const ag_device *device, ag_dtype dtype, matmul_tiling tiling)
{
    uint32_t step_bytes =
        (tiling.rows + tiling.columns) * matmul_sum_bytes(dtype) + 2 * PACKET_BYTES;
    return device->dialect != AG_DIALECT_HOST && matmul_threads(tiling) <= device->max_group_size &&
           2 * tiling.depth * step_bytes <= device->local_memory_bytes;
}

matmul_form matmul_any_layout_form(const ag_device *device, ag_dtype dtype)
{
    return (matmul_form){dtype, matmul_tiling_of(device, dtype, MEDIUM), 1, 1, true, false, false};
}

matmul_form matmul_baseline_form(ag_dtype dtype)
{
    bool is_signed = ag_type(dtype)->kind == 'i';
    return (matmul_form){.dtype = is_signed ? dtype + (AG_U8 - AG_I8) : dtype};
}

static void write_tuned(source *s, const matmul_form *form)
{
    const matmul_tiling *tiling = &form->tiling;
    source_printf(s, "#define TILE_ROWS %d\n#define TILE_COLUMNS %d\n#define DEPTH %d\n",
                  tiling->rows, tiling->columns, tiling->depth);
    source_printf(s, "#define PATCH_ROWS %d\n#define PATCH_COLUMNS %d\n#define PACKET %d\n",
                  tiling->patch_rows, tiling->patch_columns,
                  PACKET_BYTES / matmul_sum_bytes(form->dtype));
    source_printf(s, "#define TEAMS %d\n", tiling->teams);
    source_printf(s, "#define A_ALONG_K %d\n#define A_WIDTH %d\n", form->a_along_k, form->a_width);
    source_printf(s, "#define B_ALONG_K %d\n#define B_WIDTH %d\n", form->b_along_k, form->b_width);
    source_include(s, "matmul_tuned.h");
}

static ag_status write_source(const void *key, const ag_device *device, char **text)
{
    const matmul_form *form = key;
    source s;
    source_begin(&s, device, TYPE_BIT(form->dtype));
    source_include(&s, "lanes.h");
    source_printf(&s, "#define ELEMENT %s\n", ag_type(form->dtype)->tag);
    if (form->is_transposed)
        source_printf(&s, "#define IS_TRANSPOSED 1\n");
    if (form->tiling.rows) {
        write_tuned(&s, form);
    } else {
        source_printf(&s, "#define GROUP_SIZE %u\n", usual_group_size(device));
        source_include(&s, "matmul_baseline.h");
    }
    return source_finish(&s, text);
}

module_recipe matmul_recipe(const matmul_form *form)
{
#define BUILTIN_NAME(ID, tag, ...) [AG_##ID] = "matmul_" #tag,
    static const char *const builtins[] = {AG_TYPES(BUILTIN_NAME)};
#undef BUILTIN_NAME
    const char *builtin = form->tiling.rows ? NULL : builtins[form->dtype];
    return (module_recipe){form, sizeof *form, write_source, builtin, NULL};
}

static ag_status visit_form(module_visitor *visitor, matmul_form form)
{
    module_recipe recipe = matmul_recipe(&form);
    bool suits = !form.tiling.rows || matmul_tiling_suits(visitor->target, form.dtype, form.tiling);
    return suits ? visitor->visit(visitor, &recipe) : AG_OK;
}

/* The commonest forms: aligned operands of which at most one is transposed. */
static ag_status visit_tuned(module_visitor *visitor, ag_dtype dtype)
{
    static const struct {
        tile_kind kind;
        bool a_along_k, b_along_k;
    } common[] = {{LARGE, true, false},  {MEDIUM, true, false}, {LARGE, true, true},
                  {LARGE, false, false}, {MEDIUM, true, true},  {MEDIUM, false, false}};
    /* Transposed operands are the rule in float32 and float64, which the factorisations use most.
     */
    size_t count = dtype == AG_F32 || dtype == AG_F64 ? ARRAY_LENGTH(common) : 1;
    uint8_t packet = PACKET_BYTES / matmul_sum_bytes(dtype);
    for (size_t i = 0; i < count; i++)
        TRY(visit_form(
            visitor,
            (matmul_form){dtype, matmul_tiling_of(visitor->target, dtype, common[i].kind), packet,
                          packet, common[i].a_along_k, common[i].b_along_k, false}));
    return visit_form(visitor, matmul_any_layout_form(visitor->target, dtype));
}

ag_status matmul_modules(module_visitor *visitor)
{
    for (ag_dtype dtype = AG_BOOL; dtype <= AG_C128; dtype++) {
        char kind = ag_type(dtype)->kind;
        bool is_double = dtype == AG_F64 || dtype == AG_C128;
        if (kind == 'i' || (is_double && !(visitor->target->features & AG_FEATURE_FLOAT64)))
            continue;
        TRY(visit_form(visitor, matmul_baseline_form(dtype)));
        if (kind == 'f' || kind == 'c')
            TRY(visit_tuned(visitor, dtype));
        units_form on_units = units_form_of(visitor->target, dtype);
        module_recipe recipe = units_recipe(&on_units);
        if (on_units.unit != NO_UNIT)
            TRY(visitor->visit(visitor, &recipe));
        if (dtype == AG_F32 || dtype == AG_F64)
            TRY(small_modules(visitor, dtype));
    }
    return AG_OK;
}
