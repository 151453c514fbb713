#include "groups.h"

void check_random(checker *c)
{
    (void)c;
}
