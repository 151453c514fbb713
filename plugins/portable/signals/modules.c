/* Writing the source of the signal modules. */
#include "modules.h"

#include "plugins/portable/source.h"

static ag_status write_source(const void *key, const ag_device *device, char **text)
{
    ag_dtype dtype = *(const ag_dtype *)key;
    source s;
    source_begin(&s, device, TYPE_BIT(dtype));
    source_printf(&s, "#define GROUP_SIZE %u\n#define ELEMENT %s\n", usual_group_size(device),
                  ag_type(dtype)->tag);
    source_printf(&s, "#define GROUP_BITS %d\n", __builtin_ctz(usual_group_size(device)));
    if (ag_type(dtype)->kind == 'c')
        source_include(&s, "signals_cosines.h");
    source_include(&s, "lanes.h");
    source_include(&s, "signals_convolve.h");
    if (usual_group_size(device) >= FILTER_LANES)
        source_include(&s, "signals_small_filter.h");
    return source_finish(&s, text);
}

static const char *const builtins[] = {
    [AG_U32] = "signals_u32", [AG_U64] = "signals_u64", [AG_F32] = "signals_f32",
    [AG_F64] = "signals_f64", [AG_C64] = "signals_c64", [AG_C128] = "signals_c128",
};

static module_recipe signals_recipe(const ag_dtype *dtype)
{
    return (module_recipe){dtype, sizeof *dtype, write_source, builtins[*dtype], NULL};
}

ag_status signals_launch(ag_context *context, ag_dtype dtype, const char *kernel, item_range items,
                         int argument_count, const ag_argument *arguments)
{
    module_recipe recipe = signals_recipe(&dtype);
    return launch_groups(context, &recipe, kernel, divide_up(items.count, items.batch),
                         usual_group_size(context->info), arguments, argument_count);
}

ag_status signals_launch_in_slices(ag_context *context, ag_dtype dtype, const char *name,
                                   int64_t groups, double terms, int64_t *first_group,
                                   int argument_count, const ag_argument *arguments)
{
    module_recipe recipe = signals_recipe(&dtype);
    void *kernel;
    TRY(core->kernel_find(context, &recipe, name, &kernel));
    group_line line = {groups, usual_group_size(context->info), terms * multiply_add_cost(dtype)};
    return launch_in_slices(context, kernel, line, first_group, arguments, argument_count);
}

ag_status signals_modules(module_visitor *visitor)
{
    bool has_doubles = visitor->target->features & AG_FEATURE_FLOAT64;
    for (ag_dtype dtype = AG_BOOL; dtype <= AG_C128; dtype++) {
        module_recipe recipe = signals_recipe(&dtype);
        if (recipe.builtin && (has_doubles || (dtype != AG_F64 && dtype != AG_C128)))
            TRY(visitor->visit(visitor, &recipe));
    }
    return AG_OK;
}
