/* The interpreters: their classes of types, the codes of their operations, and their source. */
#include "bytecode.h"

#include "plugins/portable/families.h"
#include "plugins/portable/source.h"

enum {
    COMPACT_ELEMENTS = 1 << 14,
    MOST_SHARED_SLOTS = 4,
    TYPE_CODES = 16,
    OPERATIONS = OP_CAST_TO + TYPE_CODES
};

#define T(ID) TYPE_BIT(AG_##ID)

/* The classes of operations.h, and others. */
enum {
    BOOL_TYPES = T(BOOL),
    INTEGER_TYPES = T(I8) | T(I16) | T(I32) | T(I64) | T(U8) | T(U16) | T(U32) | T(U64),
    REAL_TYPES = T(F32) | T(F64),
    COMPLEX_TYPES = T(C64) | T(C128),
    HALF_TYPES = T(F16) | T(BF16),
    BITS_TYPES = BOOL_TYPES | INTEGER_TYPES,
    INEXACT_TYPES = REAL_TYPES | COMPLEX_TYPES,
    ORDERED_TYPES = INTEGER_TYPES | REAL_TYPES,
    FLOAT_TYPES = REAL_TYPES | HALF_TYPES,
    NUMERIC_TYPES = ORDERED_TYPES | COMPLEX_TYPES,
    ANY_TYPES = NUMERIC_TYPES | BOOL_TYPES,
    ALL_TYPES = ANY_TYPES | HALF_TYPES,
    SINGLE_TYPES = ALL_TYPES & ~(T(F64) | T(C128)),
    MOVED_TYPES = T(U8) | T(U16) | T(U32), /* as which every interpreter loads and stores */
    COMMON_TYPES = T(I32) | T(I64) | REAL_TYPES,
};

/* The first is for small jobs, where loading the module is most of the wait for a first result. The
 * last holds every type, so no mixture of types ever has to be split. */
static const struct type_class {
    type_set types;
    uint8_t cell_bytes, width;
    bool has_long_index, has_quick_functions, is_compact;
} classes[] = {
    {T(BOOL) | T(F32), 4, 2, .is_compact = true},
    {SINGLE_TYPES & ~(T(I64) | T(U64) | T(C64)), 4, 4, .has_quick_functions = true},
    {SINGLE_TYPES & ~T(C64), 8, 2, .has_long_index = false},
    {ALL_TYPES & ~COMPLEX_TYPES, 8, 2, .has_long_index = false},
    {SINGLE_TYPES, 8, 2, .has_long_index = true},
    {ALL_TYPES, 16, 1, .has_long_index = true},
};

/* Operations that are cheap and common, and so worth a copy of their code for each lane. */
static const struct quick_operation {
    int op;
    type_set types;
} quick_operations[] = {
    {AG_OP_ADD, NUMERIC_TYPES},
    {AG_OP_MULTIPLY, COMMON_TYPES | COMPLEX_TYPES},
    {AG_OP_SUBTRACT, COMMON_TYPES | COMPLEX_TYPES},
    {AG_OP_NEGATIVE, REAL_TYPES},
    {AG_OP_SQUARE, REAL_TYPES},
    {AG_OP_ABS, REAL_TYPES},
    {AG_OP_MAXIMUM, COMMON_TYPES | BOOL_TYPES},
    {AG_OP_MINIMUM, COMMON_TYPES | BOOL_TYPES},
    {AG_OP_EQUAL, COMMON_TYPES},
    {AG_OP_LESS, COMMON_TYPES},
    {AG_OP_GREATER, COMMON_TYPES},
    {AG_OP_BITWISE_AND, BOOL_TYPES},
    {AG_OP_BITWISE_OR, BOOL_TYPES},
    {OP_ARGMIN, REAL_TYPES},
    {OP_ARGMAX, REAL_TYPES},
    {OP_CAST_TO + AG_F16, T(F32)},
    {OP_CAST_TO + AG_BF16, T(F32)},
    {OP_CAST_TO + AG_F32, HALF_TYPES | T(BOOL) | T(U8) | T(I32) | T(I64) | T(F64)},
    {OP_CAST_TO + AG_F64, T(I32) | T(I64) | T(F32)},
    {OP_CAST_TO + AG_I64, T(BOOL) | T(U8) | T(I32)},
};

/* The commonest functions are worth it for float32 in the smallest cells, where a lane has the
 * least time to spare. */
static const ag_op quick_functions[] = {AG_OP_DIVIDE, AG_OP_SQRT, AG_OP_EXP,
                                        AG_OP_LOG,    AG_OP_SIN,  AG_OP_COS};

#undef T

static interpreter interpreter_of_class(const ag_device *device, int index)
{
    interpreter machine = {
        .type_class = index,
        .has_long_index = classes[index].has_long_index,
        .cell_bytes = classes[index].cell_bytes,
        .group_size = usual_group_size(device),
    };
    /* A tile of a reduction may have as few lanes as a group has threads, and holds whole chunks.
     */
    machine.width = min_i64(classes[index].width, machine.group_size);
    int slot_bytes = machine.group_size * BC_CHUNKS * CHUNK_BYTES;
    bool has_room = device->local_memory_bytes >= (uint32_t)(MOST_SHARED_SLOTS * slot_bytes);
    machine.shared_slots = has_room ? MOST_SHARED_SLOTS : MOST_SHARED_SLOTS / 2;
    return machine;
}

interpreter interpreter_with(const ag_device *device, type_set types, bool has_long_index,
                             int64_t points)
{
    const struct type_class *c = classes;
    while (types & ~c->types || has_long_index > c->has_long_index ||
           (c->is_compact && points > COMPACT_ELEMENTS))
        c++;
    return interpreter_of_class(device, (int)(c - classes));
}

interpreter interpreter_for(const ag_device *device, const kernel_form *form,
                            const ag_elementwise_job *job)
{
    return interpreter_with(device, form_types(form), form->has_long_index,
                            shape_size(job->ndim, job->shape));
}

/* Quick codes are consecutive, so that one table of jumps reaches them. */
unsigned interpreter_code(const interpreter *machine, int op, ag_dtype dtype)
{
    for (size_t i = 0; i < ARRAY_LENGTH(quick_operations); i++) {
        if (quick_operations[i].op != op || !(quick_operations[i].types & TYPE_BIT(dtype)))
            continue;
        type_set present = classes[machine->type_class].types;
        int earlier =
            __builtin_popcount(quick_operations[i].types & present & (TYPE_BIT(dtype) - 1));
        for (size_t k = 0; k < i; k++)
            earlier += __builtin_popcount(quick_operations[k].types & present);
        return BC_FIRST_OPERATION + earlier;
    }
    for (size_t i = 0; i < ARRAY_LENGTH(quick_functions); i++)
        if ((int)quick_functions[i] == op && dtype == AG_F32 &&
            classes[machine->type_class].has_quick_functions)
            return BC_FIRST_FUNCTION + i;
    return BC_FIRST_OTHER + op * TYPE_CODES + dtype;
}

_Static_assert((int)AG_C128 < TYPE_CODES &&
                   BC_FIRST_OTHER + OPERATIONS * TYPE_CODES <= 1 << BC_CODE_END,
               "every code fits its field");

/* The types, of those given, on which an operation exists. */
static type_set argument_types(int op, type_set types)
{
#define ROW(ID, name, arity, class, ...) [AG_OP_##ID] = class##_TYPES,
    static const type_set listed[] = {AG_OPERATIONS(ROW)[OP_ARGMIN] = ANY_TYPES, [OP_ARGMAX] =
                                                                                     ANY_TYPES};
#undef ROW
    if (op >= OP_PRODUCT_VALUE && op < OP_CAST_TO)
        return types & TYPE_BIT(AG_I64) ? types & INEXACT_TYPES : 0;
    if (op < OP_CAST_TO)
        return types & listed[op];
    type_set result = TYPE_BIT(op - OP_CAST_TO);
    return types & result ? types & ~result : 0;
}

static ag_dtype result_type(int op, ag_dtype dtype)
{
    enum { GIVES_SAME, GIVES_BOOL, GIVES_PART };
#define ROW(ID, name, arity, class, result, ...) [AG_OP_##ID] = GIVES_##result,
    static const uint8_t results[] = {AG_OPERATIONS(ROW)[OP_ARGMIN] = GIVES_BOOL, [OP_ARGMAX] =
                                                                                      GIVES_BOOL};
#undef ROW
    if (op >= OP_CAST_TO)
        return op - OP_CAST_TO;
    if (op >= OP_PRODUCT_VALUE)
        return op == OP_PRODUCT_EXPONENT ? AG_I64 : dtype;
    if (results[op] == GIVES_PART)
        return dtype == AG_C64 ? AG_F32 : dtype == AG_C128 ? AG_F64 : dtype;
    return results[op] == GIVES_BOOL ? AG_BOOL : dtype;
}

static void write_operation(source *s, unsigned code, int op, ag_dtype dtype)
{
    const char *tag = ag_type(dtype)->tag, *result = ag_type(result_type(op, dtype))->tag;
    if (op >= OP_CAST_TO)
        source_printf(s, " \\\nX(%u, %s, ag_%s_from_%s(AG_X(%s)))", code, result, result, tag, tag);
    else if (op == OP_UNSCALE)
        source_printf(s, " \\\nX(%u, %s, ag_unscale_%s(AG_X(%s), AG_Y(i64)))", code, result, tag,
                      tag);
    else if (op >= OP_PRODUCT_VALUE)
        source_printf(s, " \\\nX(%u, %s, ag_product_%s_%s(AG_X(%s), AG_Y(%s)))", code, result,
                      op == OP_PRODUCT_VALUE ? "value" : "exponent", tag, tag, tag);
    else if (op >= OP_ARGMIN)
        source_printf(s, " \\\nX(%u, b8, AG_CONTEST(ag_%s_%s, %s))", code,
                      op == OP_ARGMIN ? "less" : "greater", tag, tag);
    else if (operation_of(op)->arity == 1)
        source_printf(s, " \\\nX(%u, %s, ag_%s_%s(AG_X(%s)))", code, result, operation_of(op)->name,
                      tag, tag);
    else
        source_printf(s, " \\\nX(%u, %s, ag_%s_%s(AG_X(%s), AG_Y(%s)))", code, result,
                      operation_of(op)->name, tag, tag, tag);
}

/* The operation on each of these types that the machine has. */
static void write_operations(source *s, const interpreter *machine, int op, type_set types)
{
    types &= argument_types(op, classes[machine->type_class].types);
    for (; types; types &= types - 1) {
        ag_dtype dtype = __builtin_ctz(types);
        write_operation(s, interpreter_code(machine, op, dtype), op, dtype);
    }
}

static void write_lists(source *s, const interpreter *machine)
{
    type_set quick[OPERATIONS] = {0};
    source_printf(s, "#define AG_QUICK_OPERATIONS(X)");
    for (size_t i = 0; i < ARRAY_LENGTH(quick_operations); i++) {
        quick[quick_operations[i].op] = quick_operations[i].types;
        write_operations(s, machine, quick_operations[i].op, quick_operations[i].types);
    }
    source_printf(s, "\n#define AG_QUICK_FUNCTIONS(X)");
    for (size_t i = 0;
         i < ARRAY_LENGTH(quick_functions) && classes[machine->type_class].has_quick_functions;
         i++) {
        quick[quick_functions[i]] = TYPE_BIT(AG_F32);
        write_operations(s, machine, quick_functions[i], TYPE_BIT(AG_F32));
    }
    source_printf(s, "\n#define AG_OTHER_OPERATIONS(X)");
    for (int op = 0; op < OPERATIONS; op++)
        write_operations(s, machine, op, ~quick[op]);
    source_printf(s, "\n");
}

static ag_status write_source(const void *key, const ag_device *device, char **text)
{
    const interpreter *machine = key;
    source s;
    source_begin(&s, device, classes[machine->type_class].types | MOVED_TYPES);
    source_include(&s, "bytecode_calls.h");
    source_include(&s, "scalar.h");
    source_printf(&s,
                  "#define AG_GROUP_SIZE %d\n#define AG_HAS_LONG_INDEX %d\n"
                  "#define AG_CELL_BYTES %d\n#define AG_WIDTH %d\n#define AG_SHARED_SLOTS %d\n",
                  machine->group_size, machine->has_long_index, machine->cell_bytes, machine->width,
                  machine->shared_slots);
    write_lists(&s, machine);
    source_include(&s, "bytecode_interpreter.h");
    return source_finish(&s, text);
}

module_recipe interpreter_recipe(const interpreter *machine)
{
    return (module_recipe){machine, sizeof *machine, write_source, NULL, NULL};
}

ag_status elementwise_modules(module_visitor *visitor)
{
    bool has_float64 = visitor->target->features & AG_FEATURE_FLOAT64;
    for (int i = 0; i < (int)ARRAY_LENGTH(classes); i++) {
        interpreter machine = interpreter_of_class(visitor->target, i);
        module_recipe recipe = interpreter_recipe(&machine);
        if (has_float64 || !(classes[i].types & TYPE_BIT(AG_F64)))
            TRY(visitor->visit(visitor, &recipe));
    }
    return AG_OK;
}
