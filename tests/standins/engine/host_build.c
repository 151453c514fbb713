#include "host_build.h"

#include "programs.h"
#include "store.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The sanitizers trap what a GPU would fault on, or silently get wrong. */
#define OPTIONS                                                                                    \
    "-std=c++17", "-O1", "-w", "-pipe", "-march=native", "-fPIC", "-fvisibility=hidden",           \
        "-ffp-contract=off", "-fno-math-errno", "-fno-exceptions", "-fno-rtti",                    \
        "-fno-threadsafe-statics", "-fno-asynchronous-unwind-tables",                              \
        "-fsanitize=alignment,bounds", "-fsanitize-undefined-trap-on-error"

static void run_compiler(const char *const *words, const char *input)
{
    if (run_program(words, "") != 0)
        die("the host's compiler refuses %s", input);
}

/* Preprocessing first lets CUDA and HIP share an object wherever their code is the same. */
static char *preprocess(const char *text)
{
    store_key key = key_with(EMPTY_KEY, text, strlen(text));
    char *input = store_path(key, "cpp"), *output = store_path(key, "expanded");
    int lock = store_lock(key);
    store_write(key, "cpp", text, strlen(text));
    run_compiler((const char *[]){HOST_COMPILER, "-std=c++17", "-w", "-E", "-P", "-include",
                                  PRELUDE_FILE, input, "-o", output, NULL},
                 input);
    size_t bytes;
    char *expanded = store_read(key, "expanded", &bytes);
    unlink(input);
    unlink(output);
    close(lock);
    free(input);
    free(output);
    return expanded;
}

static void compile(store_key key, const char *expanded)
{
    store_write(key, "ii", expanded, strlen(expanded));
    char *input = store_path(key, "ii"), *output = store_path(key, "linked");
    run_compiler((const char *[]){HOST_COMPILER, OPTIONS, "-shared", "-nostdlib", input, "-lm",
                                  "-lc", "-lgcc", "-o", output, NULL},
                 input);
    store_rename(key, "linked", "so");
    free(input);
    free(output);
}

/* Gives the key of the object. */
static store_key build(const char *text)
{
    char *expanded = preprocess(text);
    store_key key =
        key_with_words(EMPTY_KEY, (const char *[]){HOST_COMPILER, OPTIONS, expanded, NULL});
    int lock = store_lock(key);
    if (!store_has(key, "so"))
        compile(key, expanded);
    close(lock);
    free(expanded);
    return key;
}

/* Which object a text gave is remembered, so that a warm store runs no program at all. */
static store_key find_or_build(const char *text)
{
    store_key name =
        key_with_words(EMPTY_KEY, (const char *[]){HOST_COMPILER, OPTIONS, text, NULL});
    name = key_with_file(key_with_file(name, PRELUDE_FILE), KERNEL_ABI_FILE);
    name = key_with_file(name, MATRIX_UNITS_FILE);
    size_t bytes = 0;
    char *remembered = store_read(name, "key", &bytes);
    store_key key = EMPTY_KEY;
    if (bytes == sizeof key)
        memcpy(&key, remembered, bytes);
    free(remembered);
    if (!store_has(key, "so")) {
        key = build(text);
        store_write(name, "key", &key, sizeof key);
    }
    return key;
}

/* Gives a module that names a matrix unit its instructions. Two variables can put another unit in
 * its place, and make it faulty. */
static char *with_matrix_units(const char *source)
{
    static const char definition[] = "#define AG_MATRIX_UNIT ";
    const char *unit = strstr(source, definition);
    if (!unit)
        return text_of("%s", source);
    unit += strlen(definition);
    const char *other = getenv("ANYGPU_STANDIN_MATRIX_UNIT");
    const char *fault = getenv("ANYGPU_STANDIN_FAULTY_UNITS");
    return text_of("#define STANDIN_UNIT_FAULT standin_%s\n#include \"%s\"\n%.*s%s%s",
                   fault ? fault : "no_fault", MATRIX_UNITS_FILE, (int)(unit - source), source,
                   other ? other : "", other ? strchr(unit, '\n') : unit);
}

standin_describe_function *build_for_host(const char *source, const char *kernel_list)
{
    char *whole = with_matrix_units(source);
    char *text = text_of("%s\nSTANDIN_MODULE(%s)\n", whole, kernel_list);
    free(whole);
    char *path = store_path(find_or_build(text), "so");
    standin_describe_function *describe = real_function(path, "standin_describe");
    free(path);
    free(text);
    return describe;
}
