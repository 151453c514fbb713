#include "groups.h"

void check_dct(checker *c)
{
    (void)c;
}
