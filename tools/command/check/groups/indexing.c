#include "groups.h"

void check_indexing(checker *c)
{
    (void)c;
}
