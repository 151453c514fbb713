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
    source_printf(s,
                  "#define TILE %d\n#define DEPTH %d\n"
                  "#define PATCH_ROWS %d\n#define PATCH_COLUMNS %d\n"
                  "#define PACKET %d\n#define FETCH_WIDTH %d\n"
                  "#define A_ALONG_K %d\n#define B_ALONG_K %d\n",
                  form->tiling.tile, form->tiling.depth, form->tiling.patch_rows,
                  form->tiling.patch_columns, PACKET_BYTES / matmul_sum_bytes(form->dtype),
                  form->fetch_width, form->a_along_k, form->b_along_k);
    source_include(s, "matmul_tuned.h");
}

static ag_status write_source(const void *key, const ag_device *device, char **text)
{
    const matmul_form *form = key;
    source s;
    source_begin(&s, device, TYPE_BIT(form->dtype));
    source_printf(&s, "#define ELEMENT %s\n", ag_type(form->dtype)->tag);
    if (form->tiling.tile) {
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
    const char *builtin = form->tiling.tile ? NULL : builtins[form->dtype];
    return (module_recipe){form, sizeof *form, write_source, builtin};
}
