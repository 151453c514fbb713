/* The source of a program's module: what comes before its kernels, and their outline. */
#include "plugins/portable/rounding.h"
#include "writer.h"

#include <stdlib.h>

const char *stage_kernel_name(int stage)
{
    return stage == 0 ? "ag_fused" : "ag_fused_partials";
}

static void write_stage(writer *w, int number, const char *own_group)
{
    w->stage_number = number;
    use_stage(w, &w->code->stages[number]);
    open_block(w);
    WRITE(w, "const ag_grid *grid = &p.grid[%d];\n", number);
    WRITE(w, "const ag_offset group = (ag_offset)(%s);\n", own_group);
    if (w->code->pass_count > 0)
        write_reductions(w);
    else
        write_map(w);
    close_block(w);
}

static void write_kernel(writer *w, int number)
{
    const program *code = w->code;
    use_stage(w, &code->stages[number]);
    if (w->stage->groups_a_unit)
        WRITE(w, "AG_SHARING_KERNEL(%s, AG_GROUP_SIZE, %d)", stage_kernel_name(number),
              w->stage->groups_a_unit);
    else
        WRITE(w, "AG_KERNEL(%s, AG_GROUP_SIZE)", stage_kernel_name(number));
    WRITE(w, "(const ag_parameters p, u64 first_group");
    for (int i = 0; i < code->buffer_count; i++)
        WRITE(w, ", AG_GLOBAL char *buffer%d", i);
    WRITE(w, "%s%s)\n", code->stage_count > 1 ? ", AG_GLOBAL char *partials" : "",
          code->has_one_kernel ? ", AG_GLOBAL u32 *counter, u32 groups" : "");
    open_block(w);
    declare_trees(w);
    if (code->has_one_kernel)
        WRITE(w, "AG_SHARED u32 flag;\n");
    write_stage(w, number, "first_group + AG_GROUP_ID");
    if (code->has_one_kernel) {
        WRITE(w, "if (ag_is_last_group(counter, groups, &flag)) ");
        write_stage(w, 1, "0");
    }
    close_block(w);
}

void define_pieces(source *out, type_set types)
{
    for (types |= TYPE_BIT(AG_U32); types; types &= types - 1) {
        const ag_type_info *type = ag_type(__builtin_ctz(types));
        for (int width = 1; width * type->bytes <= CHUNK_BYTES; width *= 2)
            source_printf(out, "AG_DEFINE_VECTOR(%s, %d)\n", type->tag, width);
    }
}

static void write_preamble(writer *w, const ag_device *device)
{
    const program *code = w->code;
    source_begin(w->out, device, code->types);
    source_include(w->out, "lanes.h");
    source_include(w->out, "scalar.h");
    source_include(w->out, "group_memory.h");
    if (code->has_one_kernel)
        source_include(w->out, "atomics.h");
    if (code->draw_count > 0)
        source_include(w->out, "arrays_philox.h");
    WRITE(w,
          "#define AG_GROUP_SIZE %d\n#define AG_HAS_LONG_INDEX %d\n#define AG_NDIM %d\n"
          "#define AG_STAGES %d\n#define AG_WORDS %d\n#define AG_NUMBERS %d\n",
          code->group_size, code->has_long_index, code->ndim, code->stage_count, code->word_count,
          code->number_count);
    source_include(w->out, "fused_threads.h");
    source_include(w->out, "fused_access.h");
    source_include(w->out, "fused_totals.h");
    define_pieces(w->out, code->types);
    define_totals(w);
}

/* Each load reads at most one piece at each point. */
static size_t most_elements(const program *code)
{
    const stage_form *stage = code->stages;
    size_t count = 0;
    EACH_VALUE (v, code)
        count += reads_elements(v->kind) ? program_bases(code)[v->index.base].alignment : 0;
    return count * stage->chunks * stage->sets * tile_points(stage->tile, EVERY_AXIS);
}

writer *writer_new(source *out, const program *code, int copies)
{
    writer *w = calloc(1, sizeof *w + copies * most_elements(code) * sizeof(element));
    if (w) {
        w->out = out;
        w->code = code;
    }
    return w;
}

static ag_status write_source(const void *key, const ag_device *device, char **text)
{
    const program *code = key;
    source out;
    writer *w = writer_new(&out, code, 1);
    if (!w)
        return FAIL_NO_MEMORY();
    write_preamble(w, device);
    for (int stage = 0; stage < count_kernels(code); stage++)
        write_kernel(w, stage);
    free(w);
    return source_finish(&out, text);
}

static bool program_rounds_by_compiler(const void *key)
{
    const program *code = key;
    EACH_VALUE (v, code) {
        bool is_normal_draw =
            v->kind == GROUP_DRAW && code->draws[v->source].distribution == AG_DISTRIBUTION_NORMAL;
        if (is_normal_draw ? normal_draws_round_by_compiler(v->dtype)
                           : v->kind == GROUP_APPLY && rounds_by_compiler(v->op, v->dtype))
            return true;
    }
    return false;
}

module_recipe program_recipe(const program *code)
{
    const char *end = (const char *)(program_bases(code) + code->base_count);
    return (module_recipe){code, end - (const char *)code, write_source, NULL,
                           program_rounds_by_compiler};
}
