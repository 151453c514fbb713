/* The stand-in Level Zero driver reads this variable at each wait. */
#include "lose.h"

#include <stdlib.h>

void lose_device(ag_queue *queue)
{
    (void)queue;
    setenv("ZE_STANDIN_LOST", "1", 1);
}
