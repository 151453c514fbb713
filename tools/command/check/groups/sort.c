#include "groups.h"

void check_sort(checker *c)
{
    (void)c;
}
