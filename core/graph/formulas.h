/* How a call's scalars follow from its arguments' numbers, so that it can be repeated with others.
 *
 * A formula is an argument, a constant, or an operator on earlier formulas. They count from 1, and
 * 0 stands for a number that no argument changes. An argument that decides anything but a scalar,
 * such as a shape or an index, is pinned: the call is repeated only while that stays the same. */
#ifndef GRAPH_FORMULAS_H
#define GRAPH_FORMULAS_H

#include "core/base/number.h"

enum { MOST_FORMULAS = 64, MOST_FORMULA_USES = 96 };

/* Computes an operator as the call does. `b` is NULL for a unary one. */
typedef bool number_fold_fn(ag_op op, const ag_number *a, const ag_number *b, ag_number *result);

typedef struct formula {
    uint8_t op, a, b;   /* AG_OP_INPUT for an argument, and AG_OP_SCALAR for a constant */
    uint64_t arguments; /* a bit for each that it follows from */
    ag_number number;
} formula;

typedef struct formula_use {
    uint8_t formula, dtype;
    uint8_t word; /* of the scalar, where the value starts */
    int scalar;
} formula_use;

typedef struct formula_list {
    number_fold_fn *fold;
    uint64_t pinned;
    int argument_count, count, use_count;
    formula *items; /* the arguments first */
    formula_use *uses;
} formula_list;

/* These take NULL for a list, and 0 for a formula. Where there is no room, they pin instead. */
int formulas_add_argument(formula_list *list, const ag_number *number);
int formulas_add_operator(formula_list *list, ag_op op, int count, const int *operands,
                          const ag_number *numbers, const ag_number *result);
void formulas_add_use(formula_list *list, formula_use use);
void formulas_pin(formula_list *list, int id);

/* Whether a known call has the arguments of a new one. */
bool formulas_are_current(const formula_list *known, const formula_list *given);

/* Brings a known call's scalars up to date for new arguments. False where the call must be built
 * again; its formulas and scalars are then of no more use. */
bool formulas_update(formula_list *known, const formula_list *given, ag_scalar *scalars);

#endif
