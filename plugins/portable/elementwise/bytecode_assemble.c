/* Translating a job's nodes into instructions. A result stays in the accumulator, and gets a slot
 * only if the next instruction is not its last use. */
#include "bytecode.h"

/* A reduction's slots, which its tree reads across threads. */
enum { TOTAL_SLOT, SUM_SLOT, TAG_SLOT = SUM_SLOT, REDUCTION_SLOTS };

/* What an instruction can read. */
typedef struct value {
    int source; /* BC_NONE until it has a slot */
    int uses;   /* that are still to come */
    const ag_scalar *number;
    const ag_operand *input;
} value;

typedef struct assembler {
    bytecode *b;
    const ag_elementwise_job *job;
    unsigned words, busy_slots;
    bool has_overflowed;
    value *accumulator;
    unsigned accumulator_word; /* the instruction that made it */
    int value_count;
    value values[AG_MAX_NODES + 1]; /* of the nodes, and then an element's tag */
} assembler;

static value pinned(int place)
{
    return (value){.source = place, .uses = INT16_MAX};
}

static void put(assembler *a, uint32_t word)
{
    if (a->words < BC_WORDS)
        a->b->parameters.code[a->words++] = word;
    else
        a->has_overflowed = true;
}

static void put_wide(assembler *a, uint64_t bits, bool is_wide)
{
    put(a, (uint32_t)bits);
    if (is_wide)
        put(a, bits >> 32);
}

static void amend(assembler *a, unsigned at, uint32_t flipped_bits)
{
    if (at < BC_WORDS)
        a->b->parameters.code[at] ^= flipped_bits;
}

static int take_slot(assembler *a)
{
    int slot = __builtin_ctz(~a->busy_slots);
    if (slot == BC_SLOTS) {
        a->has_overflowed = true;
        return 0;
    }
    a->busy_slots |= 1U << slot;
    return slot;
}

/* Axes that continue one another in the operand share a term. Says whether it is plain. */
static bool put_operand(assembler *a, const ag_operand *x, const axis_order *order, uint32_t header)
{
    const interpreter *machine = &a->b->machine;
    uint64_t step = order->count ? x->strides[order->axes[order->count - 1]] : 0;
    unsigned header_word = a->words, terms = 0;
    put(a, header);
    put_wide(a, x->at.offset, true);
    put_wide(a, step, machine->has_long_index);

    uint64_t inner_size = 1, positions = 0;
    for (int d = order->count - 1; d > 0; d--) {
        uint64_t reach = (uint64_t)x->strides[order->axes[d]] * order->extents[d];
        uint64_t stride = x->strides[order->axes[d - 1]] - reach;
        inner_size *= order->extents[d];
        if (stride == 0)
            continue;
        put_wide(a, a->b->parameters.is_long ? inner_size : pack_divisor(inner_size), true);
        put_wide(a, stride, machine->has_long_index);
        positions |= inner_size | stride;
        terms++;
    }

    unsigned size_bits = __builtin_ctz(ag_type(x->dtype)->bytes);
    positions |= x->at.offset >> size_bits;
    bool is_chunked = x->at.buffer && order->aligns_chunks && step == 1 &&
                      (positions & (machine->width - 1)) == 0;
    bool is_plain = is_chunked && terms == 0 && 1 << size_bits == machine->cell_bytes;
    amend(a, header_word,
          (x->at.buffer ? size_bits : BC_RAMP) << BC_SIZE_BITS | is_chunked << BC_IS_CHUNKED |
              terms << BC_TERMS | is_plain << BC_IS_PLAIN);
    return is_plain;
}

/* Says where the last instruction's result goes. */
static void keep(assembler *a, int destination, int lanes)
{
    amend(a, a->accumulator_word, (BC_NONE ^ destination) << BC_KEEP | lanes << BC_LANES);
}

/* Starts an instruction, which overwrites the accumulator. */
static void put_instruction(assembler *a, unsigned code, int x_source, int y_source)
{
    value *last = a->accumulator;
    if (last && last->uses > 0 && last->source == BC_NONE) {
        last->source = take_slot(a);
        keep(a, last->source, BC_ALL_LANES);
    }
    a->accumulator = NULL;
    a->accumulator_word = a->words;
    put(a, code << BC_CODE | x_source << BC_X | y_source << BC_Y | BC_NONE << BC_KEEP);
}

static bool awaits_load(const value *v)
{
    return v && v->input && v->source == BC_NONE && v->uses > 0;
}

static bool put_input(assembler *a, value *v)
{
    bytecode *b = a->b;
    v->source = take_slot(a);
    if (b->input_count == AG_MAX_INPUTS) {
        a->has_overflowed = true;
        return false;
    }
    b->inputs[b->input_count] = v->input;
    return put_operand(a, v->input, &b->elements,
                       b->input_count++ << BC_INPUT | v->source << BC_SLOT);
}

/* Later inputs come along while quick slots are free, since loads that go together wait once. */
static void load(assembler *a, value *x, value *y)
{
    put_instruction(a, BC_LOAD, BC_NONE, BC_NONE);
    unsigned summary_word = a->words, count = 0;
    bool are_plain = a->b->input_count == 0;
    put(a, 0);
    for (int i = -2; i < a->value_count && count < BC_LOADS_AT_ONCE; i++) {
        value *v = i == -2 ? x : i == -1 ? y : &a->values[i];
        bool has_quick_slot = __builtin_ctz(~a->busy_slots) < a->b->machine.shared_slots;
        if (awaits_load(v) && (i < 0 || has_quick_slot)) {
            are_plain &= put_input(a, v);
            count++;
        }
    }
    amend(a, summary_word,
          count << BC_OPERANDS | are_plain << BC_ARE_PLAIN | a->words << BC_NEXT_INSTRUCTION);
}

/* Where an argument is, if not in the accumulator. */
static int use(assembler *a, value *v)
{
    if (!v)
        return BC_NONE;
    v->uses--;
    return v == a->accumulator ? BC_NONE : v->source;
}

/* A value's last use frees its slot, and a number goes after the instruction. */
static void settle(assembler *a, const value *v)
{
    if (v && v->uses == 0 && v->source < BC_SLOTS)
        a->busy_slots &= ~(1U << v->source);
    for (int bytes = 0; v && v->number && bytes < a->b->machine.cell_bytes; bytes += 8)
        put_wide(a, v->number->bits[bytes / 8], a->b->machine.cell_bytes > 4);
}

/* An argument that the instruction does not read is NULL. */
static void emit(assembler *a, unsigned code, value *x, value *y)
{
    if (awaits_load(x) || awaits_load(y))
        load(a, x, y);
    int y_source = use(a, y), x_source = use(a, x);
    put_instruction(a, code, x_source, y_source);
    settle(a, y);
    settle(a, x);
}

static void copy(assembler *a, value *x, int destination, int lanes)
{
    emit(a, BC_MOVE, x, NULL);
    keep(a, destination, lanes);
}

static void translate_node(assembler *a, const ag_node *nodes, int index)
{
    const ag_node *node = &nodes[index];
    value *first = &a->values[node->args[0]], *second = &a->values[node->args[1]];
    if (node->op == AG_OP_WHERE) {
        copy(a, first, BC_CHOICE, BC_ALL_LANES);
        emit(a, BC_WHERE, second, &a->values[node->args[2]]);
    } else {
        int op = node->op == AG_OP_CAST ? OP_CAST_TO + node->dtype : node->op;
        emit(a, interpreter_code(&a->b->machine, op, nodes[node->args[0]].dtype), first,
             operation_of(node->op)->arity == 2 ? second : NULL);
    }
    a->accumulator = &a->values[index];
}

/* Returns the result, which may then be used `uses` times. A finish reads `reduced` as its input.
 */
static value *translate(assembler *a, ag_program program, const value *reduced, int uses)
{
    for (int i = 0; i < program.count; i++) {
        const ag_node *node = &program.nodes[i];
        value *v = &a->values[i];
        *v = (value){.source = BC_NONE};
        if (node->op == AG_OP_SCALAR)
            *v = (value){.source = BC_NUMBER, .number = &a->job->scalars[node->args[0]]};
        else if (node->op == AG_OP_INPUT && reduced)
            *v = *reduced;
        else if (node->op == AG_OP_INPUT)
            v->input = &a->job->inputs[node->args[0]];
        for (int k = 0; k < operation_of(node->op)->arity; k++)
            a->values[node->args[k]].uses++;
    }
    a->value_count = program.count;
    a->values[program.count - 1].uses += uses;
    for (int i = 0; i < program.count && !a->has_overflowed; i++)
        if (operation_of(program.nodes[i].op)->arity > 0)
            translate_node(a, program.nodes, i);
    return &a->values[program.count - 1];
}

static void store(assembler *a, value *x, const ag_operand *to, const axis_order *order)
{
    emit(a, BC_STORE, x, NULL);
    put_operand(a, to, order, 0);
}

/* slot = slot joined with x, in some lanes. */
static void join(assembler *a, int slot, value *x, int lanes)
{
    value total = pinned(slot);
    ag_op op = combining_operation(a->job->reduction);
    emit(a, interpreter_code(&a->b->machine, op, reduced_type(a->job)), &total, x);
    keep(a, slot, lanes);
}

/* Uses each argument twice. */
static void contest(assembler *a, value *x, value *position)
{
    const interpreter *machine = &a->b->machine;
    value best = pinned(TOTAL_SLOT), best_position = pinned(TAG_SLOT);
    int op = a->job->reduction == AG_REDUCE_ARGMIN ? OP_ARGMIN : OP_ARGMAX;
    emit(a, interpreter_code(machine, AG_OP_LESS, AG_I64), position, &best_position);
    keep(a, BC_CHOICE, BC_ALL_LANES);
    emit(a, interpreter_code(machine, op, reduced_type(a->job)), x, &best);
    keep(a, BC_CHOICE, BC_ALL_LANES);
    copy(a, x, TOTAL_SLOT, BC_CHOSEN_LANES);
    copy(a, position, TAG_SLOT, BC_CHOSEN_LANES);
}

static void add_exponent(assembler *a, value *x)
{
    value exponent = pinned(TAG_SLOT);
    emit(a, interpreter_code(&a->b->machine, AG_OP_ADD, AG_I64), &exponent, x);
    keep(a, TAG_SLOT, BC_PRESENT_LANES);
}

/* Multiplies the total by x, which it uses twice, and which may have an exponent. */
static void multiply_scaled(assembler *a, value *x, value *exponent)
{
    const interpreter *machine = &a->b->machine;
    value total = pinned(TOTAL_SLOT), excess = {.source = BC_NONE, .uses = 1};
    emit(a, interpreter_code(machine, OP_PRODUCT_EXPONENT, reduced_type(a->job)), &total, x);
    a->accumulator = &excess;
    add_exponent(a, &excess);
    if (exponent)
        add_exponent(a, exponent);
    emit(a, interpreter_code(machine, OP_PRODUCT_VALUE, reduced_type(a->job)), &total, x);
    keep(a, TOTAL_SLOT, BC_PRESENT_LANES);
}

static void fill(assembler *a, int slot, const ag_scalar *number)
{
    copy(a, &(value){.source = BC_NUMBER, .uses = 1, .number = number}, slot, BC_ALL_LANES);
}

static void jump(assembler *a, unsigned code, unsigned target)
{
    emit(a, code, NULL, NULL);
    put(a, target);
}

/* The last input, which the map does not read. */
static value *read_tag(assembler *a, int uses)
{
    value *tag = &a->values[a->value_count++];
    *tag = (value){BC_NONE, uses, .input = &a->job->inputs[a->job->input_count - 1]};
    return tag;
}

static void gather_products(assembler *a, bool reads_exponents)
{
    fill(a, TAG_SLOT, &(ag_scalar){{0}});
    unsigned start = a->words;
    value *x = translate(a, a->job->map, NULL, 2);
    multiply_scaled(a, x, reads_exponents ? read_tag(a, 1) : NULL);
    jump(a, BC_NEXT_STEP, start);
    jump(a, BC_NEXT_ROUND, start);
}

static void gather_extremes(assembler *a)
{
    fill(a, TAG_SLOT, &(ag_scalar){{INT64_MAX}});
    unsigned start = a->words;
    value *x = translate(a, a->job->map, NULL, 2);
    contest(a, x, read_tag(a, 2));
    jump(a, BC_NEXT_STEP, start);
    jump(a, BC_NEXT_ROUND, start);
}

/* Where the order matters, the values of a round are summed among themselves first. */
static void gather_totals(assembler *a, bool has_rounds)
{
    unsigned round_start = a->words;
    if (has_rounds)
        fill(a, SUM_SLOT, &a->job->identity);
    unsigned step_start = a->words;
    join(a, has_rounds ? SUM_SLOT : TOTAL_SLOT, translate(a, a->job->map, NULL, 1),
         BC_PRESENT_LANES);
    jump(a, BC_NEXT_STEP, step_start);
    value sum = pinned(SUM_SLOT);
    if (has_rounds)
        join(a, TOTAL_SLOT, &sum, BC_ROUND_LANES);
    jump(a, BC_NEXT_ROUND, round_start);
}

static void assemble_reduction(assembler *a, const planned_job *plan)
{
    const ag_elementwise_job *job = a->job;
    const ag_operand *partials = plan->partials;
    unsigned *starts = a->b->parameters.part_starts;
    bool has_positions = finds_position(job->reduction);
    a->busy_slots = (1U << REDUCTION_SLOTS) - 1;
    fill(a, TOTAL_SLOT, &job->identity);
    if (has_positions)
        gather_extremes(a);
    else if (is_scaled(plan->form))
        gather_products(a, plan->form->reads_exponents);
    else
        gather_totals(a, order_matters(plan->form));

    starts[BC_JOIN] = a->words;
    value other = pinned(BC_PARTNER + TOTAL_SLOT);
    value other_tag = pinned(BC_PARTNER + TAG_SLOT);
    if (has_positions)
        contest(a, &other, &other_tag);
    else if (is_scaled(plan->form))
        multiply_scaled(a, &other, &other_tag);
    else
        join(a, TOTAL_SLOT, &other, BC_PRESENT_LANES);

    starts[BC_FINISH] = a->words;
    value total = pinned(TOTAL_SLOT), tag = pinned(TAG_SLOT);
    if (partials) {
        store(a, &total, &partials[0], &a->b->results);
        if (has_tags(plan->form))
            store(a, &tag, &partials[1], &a->b->results);
    } else {
        if (is_scaled(plan->form)) {
            emit(a, interpreter_code(&a->b->machine, OP_UNSCALE, reduced_type(job)), &total, &tag);
            keep(a, TOTAL_SLOT, BC_ALL_LANES);
        }
        value *result = translate(a, job->finish, has_positions ? &tag : &total, 1);
        store(a, result, &job->output, &a->b->results);
    }
    starts[BC_PARTS] = a->words;
}

bool bytecode_assemble(bytecode *b, const planned_job *plan)
{
    const ag_elementwise_job *job = plan->job;
    assembler a; /* not cleared, since its values are many */
    a.b = b;
    b->input_count = 0;
    a.job = job;
    a.words = a.busy_slots = 0;
    a.has_overflowed = false;
    a.accumulator = NULL;
    a.value_count = 0;
    if (job->reduction) {
        assemble_reduction(&a, plan);
    } else {
        store(&a, translate(&a, job->map, NULL, 1), &job->output, &b->elements);
        b->parameters.part_starts[BC_GATHER + 1] = a.words;
    }
    return !a.has_overflowed;
}
