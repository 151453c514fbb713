/* The anygpu command: picks the subcommand. */
#include "command.h"

#include <errno.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"devices", devices_main, "list the devices, and say why any plugin or GPU offers nothing"},
    {"eval", eval_main, "evaluate a NumPy expression on files and numbers"},
    {"check", check_main, "run the conformance suite on the selected device"},
    {"bench", bench_main, "run the benchmarks on the selected device"},
    {"precompile", precompile_main, "build a pack of kernels, so that no compiler is needed later"},
    {"cache", cache_main, "show or clear the cache of compiled kernels"},
};

static int print_help(void)
{
    puts("Usage: anygpu COMMAND [--device SELECTOR] [ARGUMENT]...\n"
         "NumPy's maths on whichever GPU is present, or on the CPU.\n");
    for (size_t i = 0; i < ARRAY_LENGTH(commands); i++)
        printf("  %-11s %s\n", commands[i].name, commands[i].summary);
    puts("\n`anygpu COMMAND --help` lists a command's arguments; `anygpu --version` gives the\n"
         "version. A selector, such as cuda:1, gpu or cpu, picks among the devices that\n"
         "DEVICE_SELECTOR allows.\n\n"
         "Exit status: 0 done, 1 failed, 2 wrong usage or selector syntax.");
    return EXIT_DONE;
}

static int run(int argc, char **argv)
{
    if (argc < 1)
        return command_usage("a command is needed");
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0)
        return print_help();
    if (strcmp(argv[0], "--version") == 0) {
        printf("anygpu %s\n", ag_version());
        return EXIT_DONE;
    }
    for (size_t i = 0; i < ARRAY_LENGTH(commands); i++)
        if (strcmp(argv[0], commands[i].name) == 0)
            return commands[i].run(argc, argv);
    if (argv[0][0] == '-')
        return command_usage("the command comes first, before `%s`", argv[0]);
    return command_usage("there is no command `%s`", argv[0]);
}

int main(int argc, char **argv)
{
    int status = run(argc - 1, argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout))
        return command_failed("cannot write the output: %s", strerror(errno));
    return status;
}
