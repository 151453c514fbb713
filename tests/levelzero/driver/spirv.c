/* SPIR-V to an OpenCL program. Debian's PoCL takes only SPIR, which llvm-spirv translates it to. */
#include "driver.h"

#include <inttypes.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAGIC = 0x07230203, HEADER_WORDS = 5, OP_CAPABILITY = 2 << 16 | 17, FLOAT64 = 10 };

bool spirv_is_valid(const void *spirv, size_t bytes)
{
    return bytes % 4 == 0 && bytes / 4 > HEADER_WORDS && *(const uint32_t *)spirv == MAGIC;
}

/* Capabilities are the first instructions. */
bool spirv_needs_float64(const void *spirv, size_t bytes)
{
    const uint32_t *words = spirv;
    for (size_t i = HEADER_WORDS; i + 1 < bytes / 4 && words[i] == OP_CAPABILITY; i += 2)
        if (words[i + 1] == FLOAT64)
            return true;
    return false;
}

/* Notes the size of a type, or the value of a constant, under its id. */
static void note_size(const uint32_t *op, uint64_t *sizes)
{
    enum { INT = 21, FLOAT, VECTOR, ARRAY = 28, STRUCT = 30, POINTER = 32, CONSTANT = 43 };
    uint32_t code = op[0] & 0xffff;
    if (code == INT || code == FLOAT)
        sizes[op[1]] = op[2] / 8;
    else if (code == VECTOR || code == ARRAY)
        sizes[op[1]] = sizes[op[2]] * (code == ARRAY ? sizes[op[3]] : op[3]);
    else if (code == POINTER) /* a variable's type is a pointer to what it holds */
        sizes[op[1]] = sizes[op[3]];
    else if (code == CONSTANT)
        sizes[op[2]] = op[3];
    for (uint32_t member = 2; code == STRUCT && member < op[0] >> 16; member++)
        sizes[op[1]] += sizes[op[member]];
}

/* Clang names a kernel's local variable "kernel.variable". */
uint64_t spirv_local_bytes(const void *spirv, size_t bytes, const char *kernel)
{
    enum { NAME = 5, VARIABLE = 59, WORKGROUP = 4, ID_BOUND = 3 };
    const uint32_t *words = spirv;
    uint64_t *sizes = new_zeroed(words[ID_BOUND] * sizeof *sizes), total = 0;
    bool *is_own = new_zeroed(words[ID_BOUND]);
    size_t length = strlen(kernel);
    for (const uint32_t *op = words + HEADER_WORDS; op < words + bytes / 4; op += op[0] >> 16) {
        const char *name = (const char *)(op + 2);
        if ((op[0] & 0xffff) == NAME)
            is_own[op[1]] = strncmp(name, kernel, length) == 0 && name[length] == '.';
        else if ((op[0] & 0xffff) == VARIABLE && op[3] == WORKGROUP && is_own[op[2]])
            total += sizes[op[1]];
        note_size(op, sizes);
    }
    free(is_own);
    free(sizes);
    return total;
}

/* An instruction's first word is its length and its code. */
#define WRITE_OP(file, code, ...)                                                                  \
    do {                                                                                           \
        uint32_t written[] = {code, __VA_ARGS__};                                                  \
        written[0] |= sizeof written / sizeof *written << 16;                                      \
        fwrite(written, sizeof written, 1, file);                                                  \
    } while (0)

/* Where a branch directly follows a barrier in a loop, PoCL 3.1 sends all threads the same way. So
 * each barrier is followed by a volatile load of a constant. */
static bool write_for_pocl(const uint32_t *words, size_t count, FILE *file)
{
    enum { INT = 21, POINTER = 32, CONSTANT = 43, FUNCTION = 54, VARIABLE = 59, LOAD = 61 };
    enum { BARRIER = 224, CONSTANT_MEMORY = 0, VOLATILE = 1, ID_BOUND = 3 };
    uint32_t id = words[ID_BOUND], pointer = id++, zero = id++, variable = id++, integer = 0;
    bool is_declared = false;
    fwrite(words, sizeof *words, HEADER_WORDS, file);
    for (const uint32_t *op = words + HEADER_WORDS; op < words + count; op += op[0] >> 16) {
        uint32_t code = op[0] & 0xffff;
        if (code == INT && op[2] == 32)
            integer = op[1];
        if (code == FUNCTION && integer && !is_declared) {
            WRITE_OP(file, POINTER, pointer, CONSTANT_MEMORY, integer);
            WRITE_OP(file, CONSTANT, integer, zero, 0);
            WRITE_OP(file, VARIABLE, pointer, variable, CONSTANT_MEMORY, zero);
            is_declared = true;
        }
        fwrite(op, sizeof *op, op[0] >> 16, file);
        if (code == BARRIER)
            WRITE_OP(file, LOAD, integer, id++, variable, VOLATILE);
    }
    return fseek(file, ID_BOUND * sizeof id, SEEK_SET) == 0 &&
           fwrite(&id, sizeof id, 1, file) == 1 && !ferror(file);
}

static void translate(const void *spirv, size_t bytes, const char *path)
{
    char input[PATH_MAX + 32], output[PATH_MAX + 32];
    snprintf(input, sizeof input, "%s.%d.spv", path, gettid());
    snprintf(output, sizeof output, "%s.%d", path, gettid());
    FILE *file = fopen(input, "we");
    REQUIRE(file && write_for_pocl(spirv, bytes / 4, file) && fclose(file) == 0, RULE_STAND_IN,
            "cannot write %s", input);

    char *arguments[] = {LLVM_SPIRV, "-r", input, "-o", output, NULL};
    pid_t child;
    int status;
    REQUIRE(posix_spawn(&child, LLVM_SPIRV, NULL, NULL, arguments, environ) == 0 &&
                waitpid(child, &status, 0) == child && status == 0 && rename(output, path) == 0,
            RULE_STAND_IN, "cannot translate %s", input);
    unlink(input);
}

static unsigned char *read_spir(const void *spirv, size_t *bytes)
{
    uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
    for (size_t i = 0; i < *bytes; i++)
        hash = (hash ^ ((const unsigned char *)spirv)[i]) * 0x100000001b3;
    const char *folder = getenv("ZE_STANDIN_CACHE");
    REQUIRE(folder, RULE_STAND_IN, "ZE_STANDIN_CACHE is not set");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%016" PRIx64 ".bc", folder, hash);
    mkdir(folder, 0700);
    if (access(path, R_OK) != 0)
        translate(spirv, *bytes, path);

    struct stat about;
    FILE *file = fopen(path, "re");
    REQUIRE(file && fstat(fileno(file), &about) == 0, RULE_STAND_IN, "cannot open %s", path);
    *bytes = about.st_size;
    unsigned char *spir = new_zeroed(*bytes);
    REQUIRE(fread(spir, *bytes, 1, file) == 1, RULE_STAND_IN, "cannot read %s", path);
    fclose(file);
    return spir;
}

cl_program spirv_build(const void *spirv, size_t bytes)
{
    unsigned char *spir = read_spir(spirv, &bytes);
    cl_int code;
    cl_program program = clCreateProgramWithBinary(opencl.context, 1, &opencl.device, &bytes,
                                                   (const unsigned char **)&spir, NULL, &code);
    must_succeed(code, "clCreateProgramWithBinary");
    free(spir);
    if (clBuildProgram(program, 0, NULL, "-x spir -spir-std=1.2 -cl-kernel-arg-info", NULL, NULL)) {
        char log[8192] = "";
        clGetProgramBuildInfo(program, opencl.device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        breach(RULE_STAND_IN, "OpenCL cannot build a module:\n%s", log);
    }
    return program;
}
