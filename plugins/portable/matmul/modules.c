#include "modules.h"

#include "plugins/common/operands.h"
#include "plugins/portable/source.h"

int matmul_sum_bytes(ag_dtype dtype)
{
    return max_i64(ag_type(dtype)->bytes, 4);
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
    source_printf(s, "#define A_ALONG_K %d\n#define A_WIDTH %d\n", form->a_along_k, form->a_width);
    source_printf(s, "#define B_ALONG_K %d\n#define B_WIDTH %d\n", form->b_along_k, form->b_width);
    source_include(s, "matmul_tuned.h");
}

static ag_status write_source(const void *key, const ag_device *device, char **text)
{
    const matmul_form *form = key;
    source s;
    source_begin(&s, device, TYPE_BIT(form->dtype));
    source_printf(&s, "#define ELEMENT %s\n", ag_type(form->dtype)->tag);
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
    return (module_recipe){form, sizeof *form, write_source, builtin};
}
