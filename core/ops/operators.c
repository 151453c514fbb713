/* Python's operators and its conversions of numbers. Plain numbers stay on the host, and weak. */
#include "elementwise.h"
#include "fold.h"

#include <string.h>

/* Python and NumPy would disagree about `(1, 2) * 2`. */
static ag_status no_tuple_arithmetic(void)
{
    return FAIL(AG_ERR_TYPE, "tuples can only be joined with `+`; for arithmetic, write a [list]");
}

static ag_status run_prefix(call *c)
{
    if (value_is_number(c->args[0]))
        return fold_unary(c->function->variant, c->args[0], &c->result);
    return c->args[0]->kind == VALUE_TUPLE ? no_tuple_arithmetic() : apply_unary(c);
}

static ag_status join_tuples(call *c, const sequence *a, const sequence *b)
{
    sequence *joined;
    TRY(sequence_new(c->heap, a->count + b->count, &joined));
    memcpy(joined->items, a->items, a->count * sizeof(value));
    memcpy(joined->items + a->count, b->items, b->count * sizeof(value));
    return sequence_seal(joined, VALUE_TUPLE, &c->result);
}

static ag_status run_infix(call *c)
{
    const value *a = c->args[0], *b = c->args[1];
    ag_op op = c->function->variant;
    if (a->kind == VALUE_ARRAY || b->kind == VALUE_ARRAY)
        return apply_binary(c);
    if (value_is_number(a) && value_is_number(b))
        return fold_binary(op, a, b, &c->result);
    if (a->kind == VALUE_TUPLE && b->kind == VALUE_TUPLE && op == AG_OP_ADD)
        return join_tuples(c, a->sequence, b->sequence);
    if (a->kind == VALUE_TUPLE || b->kind == VALUE_TUPLE)
        return no_tuple_arithmetic();
    return apply_binary(c);
}

static ag_status run_float(call *c)
{
    c->result = value_of_number(number_real(0));
    return arg_real(c, 0, &c->result.number.real);
}

static ag_status run_complex(call *c)
{
    ag_number re = number_int(0), im = number_int(0);
    TRY(arg_number(c, 0, &re));
    TRY(arg_number(c, 1, &im));
    c->result = value_of_number(*AG_COMPLEX_VALUE(
        number_real_part(&re) - number_imag_part(&im),
        re.kind == AG_NUMBER_COMPLEX ? re.imag + number_real_part(&im) : number_real_part(&im)));
    return AG_OK;
}

/* clang-format off */
#define PREFIX(symbol, name, ID) \
    {symbol "(x): As " name, run_prefix, AS_PREFIX | TAKES_SCALARS, AG_OP_##ID}
#define INFIX(symbol, name, ID) \
    {symbol "(x1 x2): As " name, run_infix, AS_INFIX | TAKES_SCALARS, AG_OP_##ID}
/* clang-format on */

const function operator_functions[] = {
    PREFIX("-", "negative", NEGATIVE),
    PREFIX("+", "positive", POSITIVE),
    PREFIX("~", "invert", INVERT),
    INFIX("+", "add", ADD),
    INFIX("-", "subtract", SUBTRACT),
    INFIX("*", "multiply", MULTIPLY),
    INFIX("/", "divide", DIVIDE),
    INFIX("//", "floor_divide", FLOOR_DIVIDE),
    INFIX("%", "remainder", REMAINDER),
    INFIX("**", "power", POWER),
    INFIX("&", "bitwise_and", BITWISE_AND),
    INFIX("|", "bitwise_or", BITWISE_OR),
    INFIX("^", "bitwise_xor", BITWISE_XOR),
    INFIX("<<", "left_shift", LEFT_SHIFT),
    INFIX(">>", "right_shift", RIGHT_SHIFT),
    INFIX("==", "equal", EQUAL),
    INFIX("!=", "not_equal", NOT_EQUAL),
    INFIX("<", "less", LESS),
    INFIX("<=", "less_equal", LESS_EQUAL),
    INFIX(">", "greater", GREATER),
    INFIX(">=", "greater_equal", GREATER_EQUAL),
    {"float(x): A plain float", run_float, AS_FUNCTION, 0},
    {"complex(real imag?): A plain complex number", run_complex, AS_FUNCTION, 0},
    {0},
};
