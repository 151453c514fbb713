#include "modules.h"

#include "plugins/portable/families.h"
#include "plugins/portable/source.h"

_Static_assert(EIGEN_NOT_FINITE == AG_INFO_NOT_FINITE &&
                   EIGEN_NO_CONVERGENCE == AG_INFO_NO_CONVERGENCE,
               "the kernels write ag_info");

uint32_t eigen_group_size(const ag_device *device, eigen_part part)
{
    uint32_t usual = usual_group_size(device);
    return part == PART_CONDENSE ? usual : min_i64(usual, EIGEN_GROUP_SIZE);
}

bool eigen_has_steps(const ag_device *device)
{
    return usual_group_size(device) >= EIGEN_GROUP_SIZE &&
           device->local_memory_bytes >= STEP_LOCAL_BYTES;
}

static ag_status write_source(const void *key, const ag_device *device, char **text)
{
    static const char *const files[] = {
        [PART_JACOBI] = "eigen_jacobi.h",
        [PART_CONDENSE] = "eigen_condense.h",
        [PART_TRIDIAGONAL] = "eigen_tridiagonal.h",
        [PART_GENERAL] = "eigen_general.h",
    };
    const eigen_module *module = key;
    source s;
    source_begin(&s, device, TYPE_BIT(module->dtype));
    source_include(&s, "lanes.h");
    source_printf(&s, "#define ELEMENT %s\n#define GROUP_SIZE %u\n", ag_type(module->dtype)->tag,
                  eigen_group_size(device, module->part));
    source_include(&s, files[module->part]);
    if (module->part == PART_CONDENSE && eigen_has_steps(device)) {
        source_include(&s, "eigen_steps.h");
        source_include(&s, "eigen_bidiagonal.h");
    }
    return source_finish(&s, text);
}

static module_recipe recipe_of(const eigen_module *module)
{
    static const char *const builtins[] = {[AG_F32] = "eigen_f32",
                                           [AG_F64] = "eigen_f64",
                                           [AG_C64] = "eigen_c64",
                                           [AG_C128] = "eigen_c128"};
    return (module_recipe){module, sizeof *module, write_source, builtins[module->dtype], NULL};
}

ag_status eigen_modules(module_visitor *visitor)
{
    static const ag_dtype types[] = {AG_F32, AG_C64, AG_F64, AG_C128};
    for (size_t i = 0; i < ARRAY_LENGTH(types); i++) {
        if (real_type_of(types[i]) == AG_F64 && !(visitor->target->features & AG_FEATURE_FLOAT64))
            continue;
        for (eigen_part part = 0; part < PART_COUNT; part++) {
            eigen_module module = {part, types[i]};
            module_recipe recipe = recipe_of(&module);
            if (part != PART_TRIDIAGONAL || !is_complex_type(types[i]))
                TRY(visitor->visit(visitor, &recipe));
        }
    }
    return AG_OK;
}

ag_status eigen_launch(ag_context *context, eigen_module module, const char *kernel,
                       int64_t threads, const ag_argument *arguments, int argument_count)
{
    module_recipe recipe = recipe_of(&module);
    uint32_t size = eigen_group_size(context->info, module.part);
    return launch_groups(context, &recipe, kernel, divide_up(threads, size), size, arguments,
                         argument_count);
}

ag_status eigen_launch_in_slices(ag_context *context, eigen_module module, const char *name,
                                 int64_t threads, double terms, int64_t *first_group,
                                 const ag_argument *arguments, int argument_count)
{
    module_recipe recipe = recipe_of(&module);
    void *kernel;
    TRY(core->kernel_find(context, &recipe, name, &kernel));
    uint32_t size = eigen_group_size(context->info, module.part);
    group_line line = {divide_up(threads, size), size,
                       size * terms * multiply_add_cost(module.dtype)};
    return launch_in_slices(context, kernel, line, first_group, arguments, argument_count);
}

eigen_view view_of(matrices x)
{
    const int64_t *strides = x.operand.strides;
    return (eigen_view){x.operand.at.offset, strides[0], strides[1], strides[2]};
}
