/* What a reduction gathers: values, extremes and their positions, or products and their exponents.
 * The module defines:
 *
 * AG_VALUE_TYPE, AG_COMBINE  the map's type, and the scalar function that joins two, or that says
 *                            which is the better where AG_POSITION names the field of positions
 * AG_POSITIONS_RISE          1 where they are the index on the one reduced axis
 * AG_IS_SCALED               1 for a product of real or complex numbers (scalar_product.h). Where
 * its factors are partial products, AG_EXPONENT names their exponents' field
 *
 * ag_join takes totals in any order, and ag_append a term that lies after all that the total holds.
 */

#define AG_IDENTITY_VALUE AG_SCALAR(AG_VALUE_TYPE, AG_SCALARS - 1)

#ifdef AG_POSITION

#if AG_POSITIONS_RISE
typedef ag_offset ag_position;
#else
typedef i64 ag_position;
#endif

typedef struct ag_total {
    AG_VALUE_TYPE value;
    ag_position position;
} ag_total;

AG_INLINE ag_total ag_total_of(AG_VALUE_TYPE value, i64 position)
{
    ag_total total;
    total.value = value;
    total.position = (ag_position)position;
    return total;
}

AG_INLINE ag_total ag_contest(ag_total a, ag_total b, bool b_is_earlier)
{
    bool takes_b = AG_REPLACES(AG_COMBINE, AG_VALUE_TYPE, b.value, a.value, b_is_earlier);
    return ag_total_of(takes_b ? b.value : a.value, takes_b ? b.position : a.position);
}

AG_INLINE ag_total ag_join(ag_total a, ag_total b)
{
    return ag_contest(a, b, b.position < a.position);
}

AG_INLINE ag_total ag_append(ag_total a, ag_total b)
{
    return AG_POSITIONS_RISE ? ag_contest(a, b, false) : ag_join(a, b);
}

/* Where no value beats the identity, all equal it, and the first is the answer. */
#define AG_IDENTITY ag_total_of(AG_IDENTITY_VALUE, AG_POSITIONS_RISE ? 0 : (i64)(~(u64)0 >> 1))
#define AG_TERM(values) ag_total_of(ag_map(p, values), (values).AG_POSITION)
#define AG_REDUCED(total) (total).position
#define AG_TAG(total) (total).position

#elif AG_IS_SCALED

typedef AG_PASTE(ag_scaled_, AG_VALUE_TYPE) ag_total;
#define ag_total_of AG_PASTE(ag_make_scaled_, AG_VALUE_TYPE)
#define ag_join AG_PASTE(ag_multiply_scaled_, AG_VALUE_TYPE)
#define ag_append ag_join
#define AG_IDENTITY ag_total_of(AG_IDENTITY_VALUE, 0)
#ifdef AG_EXPONENT
#define AG_TERM(values) ag_total_of(ag_map(p, values), (values).AG_EXPONENT)
#else
#define AG_TERM(values) ag_total_of(ag_map(p, values), 0)
#endif
#define AG_REDUCED(total) AG_PASTE(ag_unscale_, AG_VALUE_TYPE)((total).value, (total).exponent)
#define AG_TAG(total) (total).exponent

#else

typedef AG_VALUE_TYPE ag_total;
#define ag_join AG_COMBINE
#define ag_append AG_COMBINE
#define AG_IDENTITY AG_IDENTITY_VALUE
#define AG_TERM(values) ag_map(p, values)
#define AG_REDUCED(total) (total)

#endif
