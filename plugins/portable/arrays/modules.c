/* The source of this family's modules, and what its launches share. */
#include "modules.h"

#include "plugins/portable/source.h"

uint32_t group_size_of(arrays_module module, const ag_device *device)
{
    uint32_t size = usual_group_size(device);
    uint32_t thread_bytes = module.part == PART_SORT       ? SORT_THREAD_BYTES
                            : module.part == PART_PRODUCTS ? SCAN_THREAD_BYTES(total_bytes(module))
                                                           : 0;
    while (size > 1 && size * thread_bytes > device->local_memory_bytes)
        size /= 2;
    return size;
}

static ag_status write_source(const void *key, const ag_device *device, char **text)
{
    static const char *const files[] = {
        [PART_SCAN] = "arrays_scan.h",       [PART_PRODUCTS] = "arrays_scan.h",
        [PART_SORT] = "arrays_radix.h",      [PART_GATHER] = "arrays_gather.h",
        [PART_RANDOM] = "arrays_random.h",   [PART_SCATTER] = "arrays_scatter.h",
        [PART_COMPACT] = "arrays_compact.h", [PART_ONESWEEP] = "arrays_onesweep.h",
        [PART_SELECT] = "arrays_select.h",
    };
    const arrays_module *module = key;
    bool has_halves = module->part == PART_RANDOM && module->dtype == AG_F32;
    source s;
    source_begin(&s, device,
                 TYPE_BIT(module->dtype) | (has_halves ? TYPE_BIT(AG_F16) | TYPE_BIT(AG_BF16) : 0));
    source_printf(&s, "#define ELEMENT %s\n#define GROUP_SIZE %u\n", ag_type(module->dtype)->tag,
                  group_size_of(*module, device));
    source_printf(&s, "#define LOOKS_BACK %d\n", looks_back(device));
    if (module->part == PART_PRODUCTS)
        source_printf(&s, "#define IS_SCALED 1\n");
    source_include(&s, files[module->part]);
    return source_finish(&s, text);
}

static module_recipe recipe_of(const arrays_module *module)
{
#define BUILTIN_NAME(ID, tag, ...) [AG_##ID] = {"arrays_" #tag, "products_" #tag, "scatter_" #tag},
    static const char *const builtins[][3] = {AG_TYPES(BUILTIN_NAME)};
#undef BUILTIN_NAME
    bool scatters = module->part == PART_SCATTER || module->part == PART_COMPACT;
    return (module_recipe){module, sizeof *module, write_source,
                           builtins[module->dtype][scatters ? 2 : module->part == PART_PRODUCTS],
                           NULL};
}

ag_status arrays_modules(module_visitor *visitor)
{
    static const arrays_module modules[] = {
        {PART_SCAN, AG_U32},     {PART_SCAN, AG_U64},     {PART_SCAN, AG_F32},
        {PART_SCAN, AG_C64},     {PART_SCAN, AG_F64},     {PART_SCAN, AG_C128},
        {PART_SORT, AG_U32},     {PART_SORT, AG_U64},     {PART_GATHER, AG_U64},
        {PART_RANDOM, AG_F32},   {PART_RANDOM, AG_F64},   {PART_PRODUCTS, AG_F32},
        {PART_PRODUCTS, AG_C64}, {PART_PRODUCTS, AG_F64}, {PART_PRODUCTS, AG_C128},
        {PART_SCATTER, AG_U32},  {PART_SCATTER, AG_U64},  {PART_SCATTER, AG_F32},
        {PART_SCATTER, AG_F64},  {PART_SCATTER, AG_C64},  {PART_SCATTER, AG_C128},
        {PART_COMPACT, AG_U64},  {PART_SELECT, AG_U32},   {PART_SELECT, AG_U64},
        {PART_ONESWEEP, AG_U32}, {PART_ONESWEEP, AG_U64},
    };
    for (const arrays_module *m = modules; m < modules + ARRAY_LENGTH(modules); m++) {
        module_recipe recipe = recipe_of(m);
        bool is_double = m->dtype == AG_F64 || m->dtype == AG_C128;
        if ((!is_double || visitor->target->features & AG_FEATURE_FLOAT64) &&
            (m->part != PART_ONESWEEP || looks_back(visitor->target)))
            TRY(visitor->visit(visitor, &recipe));
    }
    return AG_OK;
}

item_range items_of(const ag_device *device, int64_t count, int64_t work)
{
    enum { HOST_WORK = 1 << 16 }; /* that repays the waking of a thread */
    uint32_t group_size = usual_group_size(device);
    return (item_range){count, group_size == 1 ? divide_up(HOST_WORK, work) : group_size};
}

ag_status arrays_launch(ag_context *context, arrays_module module, const char *kernel,
                        item_range items, int argument_count, const ag_argument *arguments)
{
    return arrays_launch_fused(context, NULL, module, kernel, items, argument_count, arguments);
}

ag_status arrays_launch_fused(ag_context *context, const job_ends *ends, arrays_module module,
                              const char *name, item_range items, int argument_count,
                              const ag_argument *arguments)
{
    module_recipe recipe = recipe_of(&module);
    void *kernel;
    TRY(ends_find_kernel(context, ends, WITH_ALL_ENDS, &recipe, name, &kernel));
    return ends_launch(context, ends, WITH_ALL_ENDS, kernel, divide_up(items.count, items.batch),
                       group_size_of(module, context->info), arguments, argument_count);
}

ag_status scratches_add(ag_context *context, scratches *s, int64_t bytes, ag_address *at)
{
    TRY(host->scratch_acquire(context, max_i64(bytes, 1), &s->held[s->count]));
    *at = (ag_address){s->held[s->count++]->buffer, 0};
    return AG_OK;
}

ag_status scratches_add_links(ag_context *context, arrays_module module, scratches *s,
                              int64_t bytes, int64_t zeroed, ag_address *at)
{
    TRY(scratches_add(context, s, bytes, at));
    const item_range words = items_of(context->info, zeroed / 8, 1);
    return arrays_launch(context, module, "clear_words", words,
                         ARGUMENTS(BUFFER_ARGUMENT(at->buffer), VALUE_ARGUMENT(words)));
}

ag_status scratches_release(ag_context *context, scratches *s, ag_status status)
{
    while (s->count > 0)
        host->scratch_release(context, s->held[--s->count]);
    return status;
}
