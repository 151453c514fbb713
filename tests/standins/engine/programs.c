#include "programs.h"

#include "store.h"

#include <dlfcn.h>
#include <elf.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_OPTIONS = 32, FIXED_WORDS = 7, INVALID_OPTION = 5 };

program *program_create(const char *source)
{
    program *p = allocate(sizeof *p);
    p->source = text_of("%s", source);
    return p;
}

void program_destroy(program *p)
{
    free(p->source);
    free(p->log);
    free(p->code);
    free(p);
}

static store_key key_of(const program *p, const compiler *real, const char *const *options)
{
    struct stat file;
    if (stat(real->library, &file) != 0)
        die("the real compiler, %s, is missing", real->library);
    store_key key = key_with(EMPTY_KEY, &file.st_size, sizeof file.st_size);
    key = key_with_words(key, (const char *[]){real->library, p->source, NULL});
    return key_with_words(key, options);
}

static int run_real_compiler(const program *p, const compiler *real, const char *const *options,
                             store_key key)
{
    store_write(key, "input", p->source, strlen(p->source));
    char *input = store_path(key, "input"), *output = store_path(key, "output");
    char *log = store_path(key, "log"), *library = text_of("%s", real->library);
    const char *words[FIXED_WORDS + MAX_OPTIONS + 1] = {
        REAL_COMPILER_PROGRAM, real->library, real->prefix, real->output, input, output, log,
    };
    for (int i = 0; options[i]; i++)
        words[FIXED_WORDS + i] = options[i];

    int status = run_program(words, dirname(library));
    if (!WIFEXITED(status))
        die("%s ended the process with signal %d, on %s", real->library, WTERMSIG(status), input);
    if (WEXITSTATUS(status) == 0) {
        store_rename(key, "output", "code");
        unlink(input);
    }
    free(input);
    free(output);
    free(log);
    free(library);
    return WEXITSTATUS(status);
}

static store_key key_of_code(const void *code, size_t bytes)
{
    return key_with(EMPTY_KEY, code, bytes);
}

int program_compile(program *p, const compiler *real, int option_count, const char *const *options)
{
    const char *list[MAX_OPTIONS + 1] = {0};
    bool has_required = false;
    for (int i = 0; i < MIN(option_count, MAX_OPTIONS); i++) {
        list[i] = options[i];
        has_required |= strstr(options[i], real->required_option) != NULL;
    }
    if (!has_required || option_count > MAX_OPTIONS) {
        complain(BAD_VALUE, "compiling needs %s, among at most %d options", real->required_option,
                 MAX_OPTIONS);
        return INVALID_OPTION;
    }

    store_key key = key_of(p, real, list);
    int lock = store_lock(key);
    int result = store_has(key, "code") ? 0 : run_real_compiler(p, real, list, key);
    free(p->log);
    free(p->code);
    p->log = store_read(key, "log", &p->log_bytes);
    p->code = store_read(key, "code", &p->code_bytes);
    close(lock);
    if (p->code)
        keep_source(p->code, p->source);
    return result;
}

void keep_source(const void *code, const char *source)
{
    store_write(key_of_code(code, code_size(code)), "source", source, strlen(source));
}

char *source_of_code(const void *code, size_t bytes)
{
    size_t source_bytes;
    return store_read(key_of_code(code, bytes), "source", &source_bytes);
}

bool is_elf(const void *code)
{
    return strncmp(code, ELFMAG, SELFMAG) == 0;
}

size_t code_size(const void *code)
{
    if (!is_elf(code))
        return strlen(code) + 1;
    Elf64_Ehdr header;
    memcpy(&header, code, sizeof header);
    return MAX(header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr),
               header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr));
}

void *real_function(const char *library, const char *name)
{
    void *opened = dlopen(library, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    void *function = opened ? dlsym(opened, name) : NULL;
    if (!function)
        die("%s", dlerror());
    return function;
}
