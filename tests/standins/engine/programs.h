/* Compiling with a vendor's real compiler. The caller gets its code unchanged, and the store keeps
 * the source under the hash of that code, for whichever process loads it. */
#ifndef STANDINS_PROGRAMS_H
#define STANDINS_PROGRAMS_H

#include "engine.h"

typedef struct compiler {
    const char *library;         /* the full path of the real NVRTC or hiprtc */
    const char *prefix;          /* of its functions */
    const char *output;          /* the word in the name of its getter: "CUBIN", "PTX" or "Code" */
    const char *required_option; /* turns off contraction, which the host's build would hide */
} compiler;

typedef struct program {
    char *source;
    char *log;
    char *code;
    size_t log_bytes, code_bytes;
} program;

program *program_create(const char *source);
void program_destroy(program *p);

/* Returns the real compiler's code. If that crashes, so does this process. */
int program_compile(program *p, const compiler *real, int option_count, const char *const *options);

/* Notes that this source gave this code, as program_compile does. */
void keep_source(const void *code, const char *source);

/* The source that gave this code, for the caller to free, or NULL. */
char *source_of_code(const void *code, size_t bytes);

/* The size of an ELF file or of a text with its NUL, which loading calls are not told. */
size_t code_size(const void *code);
bool is_elf(const void *code);

/* A function of a real library, for questions that need no isolation. */
void *real_function(const char *library, const char *name);

#endif
