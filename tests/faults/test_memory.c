/* Sweeps the scenario for running out of memory. */
#include "kinds.h"
#include "scenario.h"

int main(int argc, char **argv)
{
    static const fault_kind *const kinds[] = {&device_memory};
    return sweep_main(argc, argv, kinds, ARRAY_LENGTH(kinds));
}
