/* A whole device, with no maths of its own: its memory is the host's, its compiler is `cc`, and it
 * runs each piece of work as it is enqueued. Every operation comes from the portable kernels. */
#define _GNU_SOURCE
#include <anygpu/plugin.h>

#include <dlfcn.h>
#include <fcntl.h>
#include <ffi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define CC "cc -std=c11 -O1 -ffp-contract=off -fno-strict-aliasing -fPIC -shared -pipe"
#define NO_FILE "cannot write a file in " P_tmpdir

enum { ALIGNMENT = 64 };

static const ag_host *host;

/* Devices. There is one, and neither it nor a queue has any state. */

static ag_status device_count(uint32_t *count)
{
    *count = 1;
    return AG_OK;
}

static ag_status device_describe(uint32_t index, ag_device *info)
{
    (void)index;
    struct utsname system;
    uname(&system);
    snprintf(info->name, sizeof info->name, "One core, simply");
    snprintf(info->target, sizeof info->target, "%s", system.machine);
    info->type = AG_DEVICE_CPU;
    info->dialect = AG_DIALECT_HOST;
    info->features = AG_FEATURE_FLOAT64 | AG_FEATURE_ROUNDED_DIVIDE_SQRT | AG_FEATURE_SUBNORMALS;
    info->memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    info->max_buffer_bytes = info->memory_bytes;
    info->compute_units = 1;
    info->max_group_size = 1;
    info->local_memory_bytes = 65536;
    info->max_argument_bytes = 4096;
    return AG_OK;
}

static ag_status device_open(uint32_t index, void **device)
{
    static char stateless;
    (void)index;
    *device = &stateless;
    return AG_OK;
}

/* Queues */

static ag_status queue_open(void *device, void **queue)
{
    *queue = device;
    return AG_OK;
}

static void queue_close(void *queue)
{
    (void)queue;
}

static ag_status queue_wait(void *queue)
{
    (void)queue;
    return AG_OK;
}

/* Memory. A buffer's handle is its address. */

static ag_status buffer_alloc(void *device, uint64_t bytes, void **buffer)
{
    (void)device;
    if (posix_memalign(buffer, ALIGNMENT, bytes) != 0)
        return host->fail(AG_ERR_NO_MEMORY, "the host's memory is full");
    return AG_OK;
}

static void buffer_free(void *device, void *buffer)
{
    (void)device;
    free(buffer);
}

static char *pointer_to(const ag_address *at)
{
    return (char *)at->buffer + at->offset;
}

static ag_status upload(void *queue, const ag_address *to, const void *from, size_t bytes,
                        bool blocking)
{
    (void)queue, (void)blocking;
    memcpy(pointer_to(to), from, bytes);
    return AG_OK;
}

static ag_status download(void *queue, void *to, const ag_address *from, size_t bytes)
{
    (void)queue;
    memcpy(to, pointer_to(from), bytes);
    return AG_OK;
}

static ag_status copy(void *queue, const ag_address *to, const ag_address *from, uint64_t bytes)
{
    (void)queue;
    memcpy(pointer_to(to), pointer_to(from), bytes);
    return AG_OK;
}

/* Kernels. Source and code pass through temporary files. */

typedef struct file {
    char path[sizeof P_tmpdir "/simple-XXXXXX"]; /* empty on failure */
} file;

static file file_of(const void *data, size_t bytes)
{
    file made = {P_tmpdir "/simple-XXXXXX"};
    int descriptor = mkostemp(made.path, O_CLOEXEC);
    if (descriptor < 0)
        return (file){""};
    bool is_written = write(descriptor, data, bytes) == (ssize_t)bytes;
    close(descriptor);
    if (!is_written)
        unlink(made.path);
    return is_written ? made : (file){""};
}

static ag_status read_binary(const char *path, ag_binary *binary)
{
    struct stat facts;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    void *data = descriptor >= 0 && fstat(descriptor, &facts) == 0 ? malloc(facts.st_size) : NULL;
    bool is_read = data && read(descriptor, data, facts.st_size) == facts.st_size;
    close(descriptor);
    if (!is_read) {
        free(data);
        return host->fail(AG_ERR_COMPILE, "cannot read what cc built");
    }
    *binary = (ag_binary){data, facts.st_size, free};
    return AG_OK;
}

/* Keeps the start of what the command prints. */
static bool run(const char *command, char *output, size_t size)
{
    FILE *printed = popen(command, "re");
    output[printed ? fread(output, 1, size - 1, printed) : 0] = '\0';
    while (printed && fgetc(printed) != EOF)
        continue;
    return printed && pclose(printed) == 0;
}

static char version_text[256] = CC " ";
static bool has_compiler;

static void ask_compiler(void)
{
    has_compiler =
        run("cc --version 2>&1", version_text + sizeof CC, sizeof version_text - sizeof CC);
}

static ag_status compiler_version(const char **version)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, ask_compiler);
    *version = version_text;
    return has_compiler ? AG_OK
                        : host->fail(AG_ERR_UNSUPPORTED, "there is no cc: install GCC or Clang");
}

static ag_status compile(const char *target, const char *source, ag_binary *binary)
{
    (void)target;
    file text = file_of(source, strlen(source)), code = file_of("", 0);
    char command[256], log[2048] = NO_FILE;
    snprintf(command, sizeof command, CC " -x c %s -o %s -lm 2>&1", text.path, code.path);
    bool is_built = *text.path && *code.path && run(command, log, sizeof log);
    ag_status status = is_built ? read_binary(code.path, binary) : host->fail(AG_ERR_COMPILE, log);
    unlink(text.path);
    unlink(code.path);
    return status;
}

static ag_status module_load(void *device, const void *data, size_t bytes, void **module)
{
    (void)device;
    file code = file_of(data, bytes);
    if (!*code.path)
        return host->fail(AG_ERR_DEVICE, NO_FILE);
    *module = dlopen(code.path, RTLD_NOW | RTLD_LOCAL);
    unlink(code.path);
    return *module ? AG_OK : host->fail(AG_ERR_DEVICE, dlerror());
}

static ag_status kernel_get(void *device, void *module, const char *name, void **kernel)
{
    (void)device;
    *kernel = dlsym(module, name);
    return *kernel ? AG_OK : host->fail(AG_ERR_DEVICE, dlerror());
}

/* Calls kernel(group, groups, a pointer to each argument...) for each group. */
static ag_status launch(void *queue, void *kernel, const ag_launch *work)
{
    (void)queue;
    uint32_t group = 0, groups = work->groups[0];
    ffi_type *types[2 + AG_MAX_ARGUMENTS] = {&ffi_type_uint32, &ffi_type_uint32};
    ffi_cif call;
    for (int i = 0; i < work->argument_count; i++)
        types[2 + i] = &ffi_type_pointer;
    if (ffi_prep_cif(&call, FFI_DEFAULT_ABI, 2 + work->argument_count, &ffi_type_void, types) !=
        FFI_OK)
        return host->fail(AG_ERR_DEVICE, "libffi cannot call this kernel");
    void *values[2 + AG_MAX_ARGUMENTS] = {&group, &groups};
    for (int i = 0; i < work->argument_count; i++)
        values[2 + i] = (void *)&work->arguments[i].value;
    for (group = 0; group < groups; group++)
        ffi_call(&call, FFI_FN(kernel), NULL, values);
    return AG_OK;
}

static const ag_plugin table = {
    .size = sizeof table,
    .abi = AG_PLUGIN_ABI,
    .device_count = device_count,
    .device_describe = device_describe,
    .device_open = device_open,
    .queue_open = queue_open,
    .queue_close = queue_close,
    .queue_wait = queue_wait,
    .buffer_alloc = buffer_alloc,
    .buffer_free = buffer_free,
    .upload = upload,
    .download = download,
    .copy = copy,
    .compiler_version = compiler_version,
    .compile = compile,
    .module_load = module_load,
    .kernel_get = kernel_get,
    .launch = launch,
};

const ag_plugin *ag_plugin_entry(uint32_t abi_min, uint32_t abi_max, const ag_host *offered)
{
    if (AG_PLUGIN_ABI < abi_min || AG_PLUGIN_ABI > abi_max)
        return NULL;
    host = offered;
    return &table;
}
