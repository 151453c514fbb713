/* Runs the real NVRTC or hiprtc, in a process of its own: they have the stand-ins' sonames.
 * Usage: real_compiler LIBRARY PREFIX GETTER SOURCE_FILE CODE_FILE LOG_FILE OPTION...
 * The exit status is the compiler's result. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { LIBRARY = 1, PREFIX, GETTER, SOURCE_FILE, CODE_FILE, LOG_FILE, FIRST_OPTION };

typedef int create_function(void **program, const char *source, const char *name, int header_count,
                            const char **headers, const char **header_names);
typedef int compile_function(void *program, int option_count, char **options);
typedef int size_function(void *program, size_t *bytes);
typedef int get_function(void *program, char *data);

static void *library;
static const char *prefix;

static _Noreturn void give_up(const char *reason)
{
    fprintf(stderr, "stand-in: real_compiler: %s\n", reason);
    abort();
}

static void *function_named(const char *verb, const char *noun, const char *ending)
{
    char name[64];
    snprintf(name, sizeof name, "%s%s%s%s", prefix, verb, noun, ending);
    void *function = dlsym(library, name);
    if (!function)
        give_up(dlerror());
    return function;
}

static char *read_text(const char *path)
{
    char *text = NULL;
    size_t capacity = 0;
    FILE *file = fopen(path, "r");
    if (!file || getdelim(&text, &capacity, '\0', file) < 0)
        give_up("cannot read the source");
    fclose(file);
    return text;
}

static void save(void *program, const char *noun, const char *path)
{
    size_t bytes = 0;
    ((size_function *)function_named("Get", noun, "Size"))(program, &bytes);
    char *data = calloc(1, bytes + 1);
    if (data && bytes)
        ((get_function *)function_named("Get", noun, ""))(program, data);
    FILE *file = fopen(path, "wb");
    if (!data || !file || fwrite(data, 1, bytes, file) != bytes || fclose(file) != 0)
        give_up("cannot save the result");
    free(data);
}

int main(int argc, char **argv)
{
    if (argc < FIRST_OPTION)
        give_up("too few arguments");
    prefix = argv[PREFIX];
    library = dlopen(argv[LIBRARY], RTLD_LAZY);
    if (!library)
        give_up(dlerror());

    create_function *create = function_named("Create", "Program", "");
    compile_function *compile = function_named("Compile", "Program", "");
    void *program = NULL;
    int result = create(&program, read_text(argv[SOURCE_FILE]), "module", 0, NULL, NULL);
    if (result == 0)
        result = compile(program, argc - FIRST_OPTION, argv + FIRST_OPTION);
    save(program, "ProgramLog", argv[LOG_FILE]);
    if (result == 0)
        save(program, argv[GETTER], argv[CODE_FILE]);
    _exit(result); /* the compilers' destructors only cost time */
}
