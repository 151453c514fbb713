/* A plugin whose devices hold host memory, and whose kernels do nothing. It is built under several
 * names, and set up by variables:
 *
 * MOCK_<name>     its devices, as "kind/pci-address/name,..."; a kind is gpu, igpu, cpu or
 *                 accelerator
 * MOCK_BREAKAGE   how the plugin named "broken" is so: see the calls of is_broken
 * MOCK_FAULT      while set, waiting reports a fault
 * MOCK_LIBRARY    gives it maths slots, which do nothing; while it is "full" they lack memory,
 *                 and while it is "planning" a queue's first job takes half of the device's
 * MOCK_HUNGRY     while set, loading code and launching need half of the device's memory
 * MOCK_COMPILER   the compiler's version
 * MOCK_UNEQUIPPED the names of those that have no compiler */
#include "plugins/common/operands.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MEMORY_BYTES = 1 << 20, HEADER_BYTES = 64 };

static atomic_size_t allocated;

static bool is_broken(const char *how)
{
    const char *breakage = getenv("MOCK_BREAKAGE");
    return breakage && strcmp(breakage, how) == 0 && strcmp(MOCK_NAME, "broken") == 0;
}

/* Every mock exports this, and must get its own. */
AG_API const char *mock_variable(void);

const char *mock_variable(void)
{
    return "MOCK_" MOCK_NAME;
}

static const char *device_text(uint32_t index)
{
    const char *text = getenv(mock_variable());
    for (; text && index > 0; index--)
        if ((text = strchr(text, ',')))
            text++;
    return text;
}

static ag_status device_count(uint32_t *count)
{
    if (is_broken("start"))
        return FAIL(AG_ERR_DEVICE, "the mock driver crashed");
    for (*count = 0; device_text(*count);)
        ++*count;
    return *count || is_broken("none") ? AG_OK : FAIL(AG_ERR_NO_DEVICE, "no mock driver is loaded");
}

static ag_status device_describe(uint32_t index, ag_device *info)
{
    if (is_broken("describe"))
        return FAIL(AG_ERR_DEVICE, "the mock device fell off the bus");
    char kind[16] = "";
    sscanf(device_text(index), "%15[^/]/%15[^/]/%127[^,]", kind, info->pci_address, info->name);
    info->type = strcmp(kind, "cpu") == 0           ? AG_DEVICE_CPU
                 : strcmp(kind, "accelerator") == 0 ? AG_DEVICE_ACCELERATOR
                                                    : AG_DEVICE_GPU;
    info->features = strcmp(kind, "igpu") == 0 ? AG_FEATURE_INTEGRATED : AG_FEATURE_FLOAT64;
    info->dialect = is_broken("dialect") ? (ag_dialect)99 : AG_DIALECT_CUDA;
    info->memory_bytes = info->max_buffer_bytes = MEMORY_BYTES;
    if (strchr(info->pci_address, ':')) /* the UUID's digits are those of the bus, over and over */
        memset(info->uuid, (int)strtol(strchr(info->pci_address, ':') + 1, NULL, 16),
               sizeof info->uuid);
    info->compute_units = 1;
    info->max_group_size = 256;
    info->local_memory_bytes = 32768;
    info->max_argument_bytes = 1024;
    return AG_OK;
}

static ag_status device_open(uint32_t index, void **device)
{
    (void)index;
    *device = &allocated;
    return is_broken("open") ? FAIL(AG_ERR_DEVICE, "the mock device is busy") : AG_OK;
}

typedef struct mock_queue {
    void *plan;
} mock_queue;

static ag_status queue_open(void *device, void **queue)
{
    (void)device;
    *queue = calloc(1, sizeof(mock_queue));
    return *queue ? AG_OK : FAIL_NO_MEMORY();
}

static ag_status queue_wait(void *queue)
{
    (void)queue;
    return getenv("MOCK_FAULT") ? FAIL(AG_ERR_DEVICE, "mock bad address") : AG_OK;
}

static ag_status buffer_alloc(void *device, uint64_t bytes, void **buffer)
{
    (void)device;
    size_t *header = NULL;
    if (allocated + bytes <= MEMORY_BYTES)
        header = aligned_alloc(HEADER_BYTES, HEADER_BYTES + bytes);
    if (!header)
        return FAIL(AG_ERR_NO_MEMORY, "the mock is full");
    allocated += *header = bytes;
    *buffer = (char *)header + HEADER_BYTES;
    return AG_OK;
}

static void buffer_free(void *device, void *buffer)
{
    (void)device;
    size_t *header = (size_t *)((char *)buffer - HEADER_BYTES);
    allocated -= *header;
    free(header);
}

static ag_status download(void *queue, void *to, const ag_address *from, size_t bytes)
{
    (void)queue;
    memcpy(to, address_pointer(*from), bytes);
    return AG_OK;
}

static ag_status upload(void *queue, const ag_address *to, const void *from, size_t bytes,
                        bool blocking)
{
    (void)blocking;
    return download(queue, address_pointer(*to), &(ag_address){(void *)from, 0}, bytes);
}

static ag_status copy(void *queue, const ag_address *to, const ag_address *from, uint64_t bytes)
{
    return download(queue, address_pointer(*to), from, bytes);
}

static ag_status compiler_version(const char **version)
{
    const char *unequipped = getenv("MOCK_UNEQUIPPED");
    if (unequipped && strstr(unequipped, MOCK_NAME))
        return FAIL(AG_ERR_UNSUPPORTED, "install the mock compiler");
    *version = getenv("MOCK_COMPILER") ? getenv("MOCK_COMPILER") : "1";
    return AG_OK;
}

static ag_status compile(const char *target, const char *source, ag_binary *binary)
{
    (void)target, (void)source;
    static char code[] = "mock code";
    *binary = (ag_binary){code, sizeof code, NULL};
    return AG_OK;
}

static ag_status check_room(void)
{
    bool lacks = getenv("MOCK_HUNGRY") && allocated > MEMORY_BYTES / 2;
    return lacks ? FAIL(AG_ERR_NO_MEMORY, "the mock has no room for code") : AG_OK;
}

static ag_status module_load(void *device, const void *data, size_t bytes, void **module)
{
    (void)data, (void)bytes;
    *module = device;
    return check_room();
}

static ag_status kernel_get(void *device, void *module, const char *name, void **kernel)
{
    (void)device, (void)name;
    *kernel = module;
    return AG_OK;
}

static ag_status launch(void *queue, void *kernel, const ag_launch *work)
{
    (void)queue, (void)kernel;
    size_t bytes = 0;
    for (int i = 0; i < work->argument_count; i++)
        bytes += work->arguments[i].bytes;
    return bytes <= 1024 ? check_room() : FAIL(AG_ERR_DEVICE, "%zu bytes of arguments", bytes);
}

static ag_status run_in_library(ag_context *context)
{
    const char *state = getenv("MOCK_LIBRARY");
    mock_queue *queue = context->queue;
    if (state && strcmp(state, "planning") == 0 && !queue->plan)
        return buffer_alloc(NULL, MEMORY_BYTES / 2, &queue->plan);
    bool is_full = state && strcmp(state, "full") == 0;
    return is_full ? FAIL(AG_ERR_NO_MEMORY, "the mock library is full") : AG_OK;
}

static void drop_plan(void *handle)
{
    mock_queue *queue = handle;
    if (queue->plan)
        buffer_free(NULL, queue->plan);
    queue->plan = NULL;
}

#define LIBRARY_SLOTS(X) X(elementwise) X(matmul) X(fft) X(linalg) X(random)
#define DEFINE_SLOT(slot)                                                                          \
    static ag_status library_##slot(ag_context *context, const ag_##slot##_job *job)               \
    {                                                                                              \
        (void)job;                                                                                 \
        return run_in_library(context);                                                            \
    }
LIBRARY_SLOTS(DEFINE_SLOT)

static void add_library(ag_plugin *table)
{
#define SET_SLOT(slot) table->slot = library_##slot;
    LIBRARY_SLOTS(SET_SLOT)
    table->queue_trim = drop_plan;
}

/* As a later header would have it. */
static const ag_plugin *lengthened(const ag_plugin *table)
{
    static struct {
        ag_plugin known;
        char later[256];
    } longer;
    longer.known = *table;
    longer.known.size = sizeof longer;
    memset(longer.later, 0xff, sizeof longer.later);
    return &longer.known;
}

const ag_plugin *ag_plugin_entry(uint32_t abi_min, uint32_t abi_max, const ag_host *offered)
{
    static ag_plugin table = {
        .size = sizeof table,
        .abi = AG_PLUGIN_ABI,
        .device_count = device_count,
        .device_describe = device_describe,
        .device_open = device_open,
        .queue_open = queue_open,
        .queue_close = free,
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
    if (getenv("MOCK_LIBRARY"))
        add_library(&table);
    if (is_broken("table"))
        table.size = offsetof(ag_plugin, upload);
    if (is_broken("short"))
        table.size = offsetof(ag_plugin, compiler_version);
    if (is_broken("old") || is_broken("new"))
        table.abi = is_broken("old") ? abi_min - 1 : abi_max + 1;
    if (is_broken("abort"))
        abort();
    if (is_broken("slot"))
        table.kernel_get = NULL;
    if (!host_agree(abi_min, abi_max, offered) || is_broken("abi"))
        return NULL;
    return is_broken("long") ? lengthened(&table) : &table;
}
