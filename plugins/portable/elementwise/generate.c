/* The generated part of an elementwise module: its form as macros, and its programs as functions.
 */
#include "form.h"
#include "plugins/portable/rounding.h"

static const char *tag_of(int dtype)
{
    return ag_type(dtype)->tag;
}

void write_application(source *s, ag_op op, ag_dtype dtype, ag_dtype from, const char *const *args)
{
    if (op == AG_OP_WHERE)
        source_printf(s, "%s ? %s : %s", args[0], args[1], args[2]);
    else if (op == AG_OP_CAST)
        source_printf(s, "ag_%s_from_%s(%s)", tag_of(dtype), tag_of(from), args[0]);
    else if (operation_of(op)->arity == 1)
        source_printf(s, "ag_%s_%s(%s)", operation_of(op)->name, tag_of(from), args[0]);
    else
        source_printf(s, "ag_%s_%s(%s, %s)", operation_of(op)->name, tag_of(from), args[0],
                      args[1]);
}

const char *find_half_arithmetic(node_reader *read, const void *program, int index, int *operands)
{
    ag_node narrowing = read(program, index);
    if (narrowing.op != AG_OP_CAST || narrowing.dtype != AG_F16)
        return NULL;
    ag_node wide = read(program, narrowing.args[0]);
    if (wide.dtype != AG_F32 ||
        (wide.op != AG_OP_ADD && wide.op != AG_OP_SUBTRACT && wide.op != AG_OP_MULTIPLY))
        return NULL;
    for (int k = 0; k < 2; k++) {
        ag_node widening = read(program, wide.args[k]);
        operands[k] = widening.args[0];
        if (widening.op != AG_OP_CAST || read(program, operands[k]).dtype != AG_F16)
            return NULL;
    }
    return operation_of(wide.op)->name;
}

static ag_node read_node(const void *nodes, int index)
{
    return ((const ag_node *)nodes)[index];
}

static void write_node(source *s, const ag_node *nodes, int index, bool is_finish)
{
    const ag_node *node = &nodes[index];
    const uint16_t *args = node->args;
    int halves[2];
    const char *on_halves = find_half_arithmetic(read_node, nodes, index, halves);
    source_printf(s, "    %s v%d = ", tag_of(node->dtype), index);
    if (node->op == AG_OP_INPUT && is_finish) {
        source_printf(s, "reduced");
    } else if (node->op == AG_OP_INPUT) {
        source_printf(s, "inputs.x%d", args[0] + 1);
    } else if (node->op == AG_OP_SCALAR) {
        source_printf(s, "AG_SCALAR(%s, %d)", tag_of(node->dtype), args[0]);
    } else if (on_halves) {
        source_printf(s, "ag_half_%s(v%d, v%d)", on_halves, halves[0], halves[1]);
    } else {
        char names[3][8];
        for (int k = 0; k < 3; k++)
            snprintf(names[k], sizeof names[k], "v%d", args[k]);
        write_application(s, node->op, node->dtype, nodes[args[0]].dtype,
                          (const char *[]){names[0], names[1], names[2]});
    }
    source_printf(s, ";\n");
}

static void write_body(source *s, const ag_node *nodes, int count, bool is_finish)
{
    source_printf(s, "{\n");
    for (int i = 0; i < count; i++)
        write_node(s, nodes, i, is_finish);
    source_printf(s, "    return v%d;\n}\n", count - 1);
}

static void define(source *s, const char *name, int value)
{
    source_printf(s, "#define AG_%s %d\n", name, value);
}

static void write_form(source *s, const kernel_form *form)
{
    static const char *const access_names[] = {
        [ACCESS_STRIDED] = "STRIDED", [ACCESS_WIDE] = "WIDE", [ACCESS_SAME] = "SAME",
        [ACCESS_TILED] = "TILED",     [ACCESS_RAMP] = "RAMP", [ACCESS_UNALIGNED] = "UNALIGNED",
        [ACCESS_PACKED] = "PACKED",
    };
    define(s, "GROUP_SIZE", form->group_size);
    define(s, "NDIM", form->ndim);
    define(s, "OPERANDS", form->operand_count);
    define(s, "SCALARS", form->scalar_count + 1);
    define(s, "HAS_LONG_INDEX", form->has_long_index);
    define(s, "WIDTH", form->width);
    define(s, "WIDE_AXIS", form->wide_axis);
    define(s, "CHUNKS", form->chunks);
    define(s, "STREAMS", form->streams);
    define(s, "IS_RAGGED", form->is_ragged);
    define(s, "REDUCES", form->reduction != AG_REDUCE_NONE);
    define(s, "HAS_WIDE_OUTPUT", form->accesses[0] == ACCESS_WIDE);
    source_printf(s, "#define AG_STEP(axis) (");
    for (int d = 0; d < form->ndim; d++)
        source_printf(s, "(axis) == %d ? %d : ", d, form_step(form, d));
    source_printf(s, "1)\n");
    source_printf(s, "#define AG_OUTPUT_TYPE %s\n#define AG_INPUTS(X)", tag_of(form->dtypes[0]));
    for (int o = 1; o < form->operand_count; o++)
        source_printf(s, " X(%d, %s, %s)", o, tag_of(form->dtypes[o]),
                      access_names[form->accesses[o]]);
    source_printf(s, "\n");
}

static void write_reduction(source *s, const kernel_form *form, const char *value_type)
{
    define(s, "KEPT_NDIM", form->kept_ndim);
    define(s, "ACROSS", form->layout == LAYOUT_ACROSS);
    define(s, "SETS", form->sets);
    define(s, "PARTIAL_CHUNKS", PARTIAL_CHUNKS);
    define(s, "ORDER_MATTERS", order_matters(form));
    define(s, "IS_SCALED", is_scaled(form));
    define(s, "POSITIONS_RISE", form->positions_rise);
    source_printf(s, "#define AG_VALUE_TYPE %s\n#define AG_COMBINE ag_%s_%s\n", value_type,
                  operation_of(combining_operation(form->reduction))->name, value_type);
    if (finds_position(form->reduction))
        source_printf(s, "#define AG_POSITION x%d\n", form->operand_count - 1);
    if (form->reads_exponents)
        source_printf(s, "#define AG_EXPONENT x%d\n", form->operand_count - 1);
    source_printf(s, "AG_INLINE AG_OUTPUT_TYPE ag_finish(const ag_parameters *p, %s reduced)\n",
                  finds_position(form->reduction) ? tag_of(AG_I64) : value_type);
    write_body(s, form->nodes + form->map_count, form->finish_count, true);
}

static ag_status write_source(const void *key, const ag_device *device, char **text)
{
    static const char *const kernels[] = {
        [LAYOUT_MAP] = "elementwise_map.h",
        [LAYOUT_TILED] = "elementwise_tiled.h",
        [LAYOUT_ALONG] = "elementwise_reduce.h",
        [LAYOUT_ACROSS] = "elementwise_reduce.h",
    };
    const kernel_form *form = key;
    const ag_node *nodes = form->nodes;
    const char *value_type = tag_of(nodes[form->map_count - 1].dtype);

    source s;
    source_begin(&s, device, form_types(form));
    source_include(&s, "scalar.h");
    write_form(&s, form);
    source_include(&s, "elementwise_operands.h");
    source_printf(&s, "AG_INLINE %s ag_map(const ag_parameters *p, ag_values inputs)\n",
                  value_type);
    write_body(&s, nodes, form->map_count, false);
    if (form->reduction)
        write_reduction(&s, form, value_type);
    source_include(&s, kernels[form->layout]);
    return source_finish(&s, text);
}

static bool form_rounds_by_compiler(const void *key)
{
    const kernel_form *form = key;
    for (int i = 0; i < form->map_count + form->finish_count; i++)
        if (rounds_by_compiler(form->nodes[i].op, form->nodes[i].dtype))
            return true;
    return false;
}

module_recipe form_recipe(const kernel_form *form)
{
    size_t node_bytes = (form->map_count + form->finish_count) * sizeof(ag_node);
    return (module_recipe){form, offsetof(kernel_form, nodes) + node_bytes, write_source, NULL,
                           form_rounds_by_compiler};
}
