/* The order of sorted values, on their bits as the unsigned type ELEMENT. */
#ifndef AG_ARRAYS_ORDER_H
#define AG_ARRAYS_ORDER_H

#include "../indexing.h"
#include "arrays_tasks.h"

#define LAST_KEY ((ELEMENT) ~(ELEMENT)0)
#define MIDDLE_KEY (LAST_KEY / 2 + 1)

/* Keys compare as unsigned numbers. Both zeros have one key, and every NaN has the last. */
ALWAYS_INLINE ELEMENT key_of(ELEMENT bits, key_order order)
{
    ELEMENT key = bits & (ELEMENT)order.sign ? 0 - bits : bits ^ (ELEMENT)order.flip;
    return (bits & (MIDDLE_KEY - 1)) > (ELEMENT)order.greatest ? LAST_KEY : key;
}

#endif
