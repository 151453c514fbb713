/* On the CUDA and HIP stand-ins, the next piece of work faults. */
#include "lose.h"
#include "tests/standins/engine/streams.h"

void lose_device(ag_queue *queue)
{
    (void)queue;
    inject_fault();
}
