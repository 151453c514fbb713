/* An OpenCL driver that ends the process as soon as it is opened. */
#include <stdlib.h>

__attribute__((constructor)) static void crash(void)
{
    abort();
}
