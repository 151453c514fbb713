#include "groups.h"

void check_convolve(checker *c)
{
    (void)c;
}
