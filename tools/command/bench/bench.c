#include "tools/command/command.h"

int bench_main(int argc, char **argv)
{
    (void)argc;
    return command_failed("%s is not built", argv[0]);
}
