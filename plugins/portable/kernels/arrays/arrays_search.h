/* Binary search among sorted values. */
#include "arrays_order.h"

/* Negative where a comes first. Complex numbers with a NaN follow all the others. */
AG_FN int compare_values(AG_GLOBAL const ELEMENT *a, AG_GLOBAL const ELEMENT *b, key_order order,
                         int is_complex)
{
    ELEMENT a_key = key_of(a[0], order), b_key = key_of(b[0], order);
    if (is_complex) {
        ELEMENT a_imag = key_of(a[1], order), b_imag = key_of(b[1], order);
        int by_nans = 2 * ((a_key == LAST_KEY) - (b_key == LAST_KEY)) + (a_imag == LAST_KEY) -
                      (b_imag == LAST_KEY);
        if (by_nans)
            return by_nans;
        if (a_key == b_key)
            return (a_imag > b_imag) - (a_imag < b_imag);
    }
    return (a_key > b_key) - (a_key < b_key);
}

AG_KERNEL(search_sorted, GROUP_SIZE)
(AG_GLOBAL const char *sorted, AG_GLOBAL const char *values, AG_GLOBAL char *places,
 search_task task)
{
    AG_GLOBAL const ELEMENT *among = AG_AT(const ELEMENT, sorted, task.sorted);
    FOR_EACH_ITEM (i, task.items) {
        AG_GLOBAL const ELEMENT *sought =
            AG_AT(const ELEMENT, values, task.values) + (i << task.is_complex);
        i64 low = 0, high = task.length;
        while (low < high) {
            i64 middle = low + (high - low) / 2;
            if (compare_values(among + (middle << task.is_complex), sought, task.order,
                               task.is_complex) < task.right)
                low = middle + 1;
            else
                high = middle;
        }
        AG_AT(i64, places, task.places)[i] = low;
    }
}
