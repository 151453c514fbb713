#include "formulas.h"

#include "core/base/dtype.h"

#include <string.h>

static int add(formula_list *list, formula next)
{
    list->items[list->count++] = next;
    return list->count;
}

int formulas_add_argument(formula_list *list, const ag_number *number)
{
    if (!list || list->count == MOST_FORMULAS)
        return 0;
    formula argument = {AG_OP_INPUT, .arguments = (uint64_t)1 << list->argument_count++};
    number_copy(number, &argument.number);
    return add(list, argument);
}

void formulas_pin(formula_list *list, int id)
{
    if (list && id)
        list->pinned |= list->items[id - 1].arguments;
}

int formulas_add_operator(formula_list *list, ag_op op, int count, const int *operands,
                          const ag_number *numbers, const ag_number *result)
{
    if (!list || !(operands[0] || operands[count - 1]))
        return 0;
    if (list->count + count >= MOST_FORMULAS) {
        formulas_pin(list, operands[0]);
        formulas_pin(list, operands[count - 1]);
        return 0;
    }
    formula next = {op, .number = *result};
    for (int i = 0; i < count; i++) {
        int id =
            operands[i] ? operands[i] : add(list, (formula){AG_OP_SCALAR, .number = numbers[i]});
        *(i ? &next.b : &next.a) = id;
        next.arguments |= list->items[id - 1].arguments;
    }
    return add(list, next);
}

void formulas_add_use(formula_list *list, formula_use use)
{
    if (list && use.formula && list->use_count < MOST_FORMULA_USES)
        list->uses[list->use_count++] = use;
    else
        formulas_pin(list, use.formula);
}

/* Their kinds are equal. Zeros of either sign differ, and a NaN equals itself. */
static bool have_same_bits(const ag_number *a, const ag_number *b)
{
    size_t first = offsetof(ag_number, integer);
    return memcmp((const char *)a + first, (const char *)b + first, sizeof *a - first) == 0;
}

bool formulas_are_current(const formula_list *known, const formula_list *given)
{
    for (int i = 0; i < given->argument_count; i++)
        if (!have_same_bits(&known->items[i].number, &given->items[i].number))
            return false;
    return true;
}

bool formulas_update(formula_list *known, const formula_list *given, ag_scalar *scalars)
{
    formula *items = known->items;
    for (int i = 0; i < given->argument_count; i++) {
        if (known->pinned >> i & 1 && !have_same_bits(&items[i].number, &given->items[i].number))
            return false;
        items[i].number = given->items[i].number;
    }
    for (formula *f = items + known->argument_count; f < items + known->count; f++) {
        ag_number_kind kind = f->number.kind;
        if (f->op != AG_OP_SCALAR &&
            (!known->fold(f->op, &items[f->a - 1].number, f->b ? &items[f->b - 1].number : NULL,
                          &f->number) ||
             f->number.kind != kind))
            return false;
    }
    for (const formula_use *use = known->uses; use < known->uses + known->use_count; use++) {
        ag_scalar value;
        if (number_to_scalar(&items[use->formula - 1].number, use->dtype, &value))
            return false;
        memcpy(&scalars[use->scalar].bits[use->word], &value, ag_type(use->dtype)->bytes);
    }
    return true;
}
