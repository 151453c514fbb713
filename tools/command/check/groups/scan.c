#include "groups.h"

void check_scan(checker *c)
{
    (void)c;
}
