/* The generic form of elementwise work and reductions. The module lists its operations, as
 * X(code, result type, expression), where AG_X(type) and AG_Y(type) are the arguments:
 *
 * AG_QUICK_OPERATIONS(X), AG_QUICK_FUNCTIONS(X)   have a copy of their code for each lane
 * AG_OTHER_OPERATIONS(X)                          have one copy, which keeps the module small */
#include "bytecode_format.h"
#include "elementwise_common.h"

#include "bytecode_vectors.h"

#include "bytecode_operands.h"

#define AG_X(type) AG_FROM_CELL(type, x_cell)
#define AG_Y(type) AG_FROM_CELL(type, y_cell)

/* For argmin and argmax: whether x replaces y, where the chosen lanes have x at the lesser
 * position. */
#define AG_CONTEST(better, type) AG_REPLACES(better, type, AG_X(type), AG_Y(type), is_chosen)

AG_CALLED ag_cell ag_apply_other(u32 code, ag_cell x_cell, ag_cell y_cell, bool is_chosen)
{
#define AG_OTHER_CASE(number, type, expression)                                                    \
    case number:                                                                                   \
        return ag_cell_of_##type(expression);
    switch (code) {
        AG_OTHER_OPERATIONS(AG_OTHER_CASE)
    }
    return x_cell;
}

/* Registers cannot be indexed, so the lanes take turns at the front. */
AG_INLINE void ag_apply_in_turn(u32 code, ag_vector *x, ag_vector *y, u32 chosen)
{
    AG_NO_UNROLL
    for (u32 turn = 0; turn < AG_LANES; turn++) {
        ag_cell result = ag_apply_other(code, x->lane[0], y->lane[0], chosen >> turn & 1);
        AG_EACH (i, AG_LANES - 1) {
            x->lane[i] = x->lane[i + 1];
            y->lane[i] = y->lane[i + 1];
        }
        x->lane[AG_LANES - 1] = result;
    }
}

#define AG_QUICK_CASE(number, type, expression)                                                    \
    case number:                                                                                   \
        AG_EACH (i, AG_LANES) {                                                                    \
            ag_cell x_cell = x.lane[i], y_cell = y.lane[i];                                        \
            bool is_chosen = chosen >> i & 1;                                                      \
            x.lane[i] = ag_cell_of_##type(expression);                                             \
        }                                                                                          \
        break;

AG_INLINE void ag_fetch(const bytecode_parameters *p, i32 *pc, ag_slots slots, u32 source,
                        u32 present, u32 distance, ag_vector *to)
{
    if (source < AG_SHARED_SLOTS) {
        AG_EACH (c, BC_CHUNKS)
            ag_set_chunk(to, c, AG_SHARED_CHUNK(slots, source, c));
    } else if (source == BC_NUMBER) {
        ag_fetch_number(p, pc, to);
    } else if (source < BC_SLOTS) {
        AG_EACH (c, BC_CHUNKS)
            ag_set_chunk(to, c, AG_OWN_CHUNK(slots, source, c));
    } else {
        ag_fetch_partners(slots, source - BC_PARTNER, present, distance, to);
    }
}

/* Asks for all the operands before it waits for one. LOAD(vector, k) reads the kth. */
#define AG_LOAD_INTO_SLOTS(LOAD)                                                                   \
    u32 first_slot = LOAD(first, 0);                                                               \
    if (count > 1) {                                                                               \
        ag_vector second;                                                                          \
        u32 second_slot = LOAD(&second, 1);                                                        \
        if (count > 2) {                                                                           \
            ag_vector third;                                                                       \
            u32 third_slot = LOAD(&third, 2);                                                      \
            ag_keep(slots, third_slot, &third);                                                    \
        }                                                                                          \
        ag_keep(slots, second_slot, &second);                                                      \
    }                                                                                              \
    ag_keep(slots, first_slot, first);
#define AG_LOAD_PLAIN(vector, k) ag_load_plain(p, &pc, place, vector, input##k)
#define AG_LOAD_ANY(vector, k) ag_load(p, &pc, place, vector AG_INPUTS)

AG_INLINE void ag_load_slots(const bytecode_parameters *p, i32 pc, const ag_place *place,
                             ag_slots slots, ag_vector *first AG_INPUT_PARAMETERS)
{
    u32 word = p->code[pc++], count = BC_FIELD(word, BC_OPERANDS);
    if (BC_FIELD(word, BC_ARE_PLAIN) && place->present == AG_EVERY_LANE) {
        AG_LOAD_INTO_SLOTS(AG_LOAD_PLAIN)
    } else {
        AG_LOAD_INTO_SLOTS(AG_LOAD_ANY)
    }
}

AG_INLINE u32 ag_true_lanes(const ag_vector *v)
{
    u32 lanes = 0;
    AG_EACH (i, AG_LANES)
        lanes |= AG_FROM_CELL(b8, v->lane[i]) ? 1U << i : 0;
    return lanes;
}

/* Takes a result to an instruction's destination, and returns the lanes that are then chosen. */
AG_INLINE u32 ag_deliver(ag_slots slots, u32 word, const ag_vector *x, u32 present, u32 round_lanes,
                         u32 chosen)
{
    u32 destination = BC_FIELD(word, BC_KEEP), which = BC_FIELD(word, BC_LANES);
    if (destination == BC_CHOICE)
        return ag_true_lanes(x);
    if (which != BC_ALL_LANES) {
        u32 lanes = which == BC_PRESENT_LANES ? present
                    : which == BC_ROUND_LANES ? round_lanes
                                              : chosen & present;
        if (lanes != AG_EVERY_LANE) {
            ag_keep_lanes(slots, destination, x, lanes);
            return chosen;
        }
    }
    ag_keep(slots, destination, x);
    return chosen;
}

AG_INLINE void ag_run(const bytecode_parameters *p, u32 part, ag_place place, u32 distance,
                      ag_slots slots, AG_GLOBAL char *output AG_INPUT_PARAMETERS)
{
    ag_vector x;
    AG_EACH (i, AG_LANES)
        x.lane[i] = ag_cell_of_u8(0);
    u32 chosen = 0, step = 0, round_lanes = place.present;
    AG_NO_UNROLL
    for (i32 pc = p->part_starts[part], end = p->part_starts[part + 1]; pc < end;) {
        const u32 word = p->code[pc++], code = BC_FIELD(word, BC_CODE);
        ag_vector y = x;
        if (!(word & BC_NONE << BC_Y))
            ag_fetch(p, &pc, slots, BC_FIELD(word, BC_Y), place.present, distance, &y);
        if (!(word & BC_NONE << BC_X))
            ag_fetch(p, &pc, slots, BC_FIELD(word, BC_X), place.present, distance, &x);

        if (code >= BC_FIRST_FUNCTION) {
            switch (code) {
                AG_QUICK_FUNCTIONS(AG_QUICK_CASE)
            default:
                ag_apply_in_turn(code, &x, &y, chosen);
            }
        } else {
            switch (code) {
            case BC_LOAD:
                ag_load_slots(p, pc, &place, slots, &x AG_INPUTS);
                pc = BC_FIELD(p->code[pc], BC_NEXT_INSTRUCTION);
                break;
            case BC_STORE:
                ag_store(p, pc, &place, &x, output);
                pc += ag_operand_words(p->code[pc]);
                break;
            case BC_WHERE:
                AG_EACH (i, AG_LANES)
                    x.lane[i] = chosen >> i & 1 ? x.lane[i] : y.lane[i];
                break;
            case BC_NEXT_STEP:
                ag_take_step(p, &place);
                pc = ++step & (p->steps_a_round - 1) ? (i32)p->code[pc] : pc + 1;
                break;
            case BC_NEXT_ROUND:
                round_lanes = place.present;
                pc = step < p->steps ? (i32)p->code[pc] : pc + 1;
                break;
                AG_QUICK_OPERATIONS(AG_QUICK_CASE)
            }
        }
        if (!(word & BC_NONE << BC_KEEP))
            chosen = ag_deliver(slots, word, &x, place.present, round_lanes, chosen);
    }
}

/* The lanes whose numbers have none of these bits. */
AG_INLINE u32 ag_lanes_without(u32 bits)
{
    u32 in_chunk = 0, lanes = 0;
    AG_EACH (i, AG_WIDTH)
        in_chunk |= i & bits ? 0 : 1U << i;
    AG_EACH (c, BC_CHUNKS)
        lanes |= ag_first_lane(c) & bits ? 0 : in_chunk << c * AG_WIDTH;
    return lanes;
}

AG_KERNEL(ag_bytecode, AG_GROUP_SIZE)
(const bytecode_parameters parameters, AG_GLOBAL char *output AG_INPUT_PARAMETERS)
{
    AG_SHARED ag_chunk shared[AG_SHARED_SLOTS * BC_CHUNKS * AG_GROUP_SIZE];
    ag_chunk own[(BC_SLOTS - AG_SHARED_SLOTS) * BC_CHUNKS];
    const bytecode_parameters *p = &parameters;

    const ag_count group = (ag_count)p->first_group + AG_GROUP_ID;
    u32 joined = 0; /* a lane whose number has one of these bits has handed its total on */
    AG_NO_UNROLL
    for (u32 phase = 0; phase < p->phases; phase++) {
        u32 part = phase == 0 ? BC_GATHER : phase + 1 < p->phases ? BC_JOIN : BC_FINISH;
        u32 distance = 0;
        ag_place place = {{0}, {0}, 0, AG_EVERY_LANE};
        if (part == BC_JOIN)
            distance = 1U << (p->levels >> 4 * (phase - 1) & 15);
        else
            ag_locate(p, part == BC_GATHER ? p->elements : p->results, group, &place);
        joined |= distance;
        if (joined)
            place.present &= ag_lanes_without(joined);
        ag_slots slots = {shared + AG_LOCAL_ID, own};
        ag_run(p, part, place, distance, slots, output AG_INPUTS);
        AG_BARRIER();
    }
}
