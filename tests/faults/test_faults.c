/* Sweeps the scenario for running out of memory, on the host and the device, and of disk. */
#include "kinds.h"
#include "scenario.h"

int main(int argc, char **argv)
{
    static const fault_kind *const kinds[] = {&host_memory, &device_memory, &full_disk};
    host_memory_hook();
    full_disk_hook();
    return sweep_main(argc, argv, kinds, ARRAY_LENGTH(kinds));
}
