/* A back end with targets, whose kernels do nothing. Code for t2 runs on t2 and t3, and so on.
 * ANYGPU_DISABLE=toycc takes its compiler away. It is set up by variables:
 *
 * MOCK_toy         its devices, as in the mock that it extends
 * TOY_NAME         their name
 * TOY_TARGET       their target, by default t2
 * TOY_GROUP_SIZE   their largest group, which is part of most kernels' source
 * TOY_REFUSES      a target whose code the driver refuses
 * TOY_FAILS        text that the compiler fails on
 * TOY_DIARY        a file that gets a line for each start, use of the compiler, and load
 *
 * A test may set toy_hook, which is called for the same events, on the thread that has them. */
#define MOCK_NAME "toy"
#include <anygpu/plugin.h>

#define ag_plugin_entry mock_entry
static ag_plugin_entry_fn mock_entry;
#include "tests/core/mocks/mock_plugin.c"
#undef ag_plugin_entry

#include <unistd.h>

static const char *setting(const char *name, const char *otherwise)
{
    return getenv(name) ? getenv(name) : otherwise;
}

AG_API void (*toy_hook)(const char *event);

static void note(const char *event, const char *detail)
{
    if (toy_hook)
        toy_hook(event);
    FILE *diary = fopen(setting("TOY_DIARY", ""), "ae");
    if (diary) {
        fprintf(diary, "%s %s %d\n", event, detail, (int)getpid());
        fclose(diary);
    }
}

static ag_status toy_device_count(uint32_t *count)
{
    note("start", "-");
    return device_count(count);
}

static ag_status toy_target_describe(const char *target, ag_device *info)
{
    *info = (ag_device){.type = AG_DEVICE_GPU,
                        .dialect = AG_DIALECT_CUDA,
                        .features = strcmp(target, "t1") == 0 ? 0 : AG_FEATURE_FLOAT64,
                        .max_group_size = 256,
                        .local_memory_bytes = 32768,
                        .max_argument_bytes = 4096};
    snprintf(info->target, sizeof info->target, "%s", target);
    return AG_OK;
}

static ag_status toy_device_describe(uint32_t index, ag_device *info)
{
    (void)index;
    toy_target_describe(setting("TOY_TARGET", "t2"), info);
    info->max_group_size = strtol(setting("TOY_GROUP_SIZE", "1024"), NULL, 10);
    info->memory_bytes = info->max_buffer_bytes = 1 << 30;
    info->compute_units = 100;
    snprintf(info->name, sizeof info->name, "%s", setting("TOY_NAME", ""));
    return AG_OK;
}

static uint32_t toy_target_fit(const char *target, const ag_device *device)
{
    return strcmp(target, device->target) <= 0 ? target[1] : 0;
}

static ag_status toy_buffer_alloc(void *device, uint64_t bytes, void **buffer)
{
    (void)device;
    *buffer = calloc(1, bytes);
    return *buffer ? AG_OK : FAIL_NO_MEMORY();
}

static void toy_buffer_free(void *device, void *buffer)
{
    (void)device;
    free(buffer);
}

static ag_status toy_compiler_version(const char **version)
{
    note("compiler", "-");
    if (host->is_disabled("toycc", false))
        return FAIL(AG_ERR_UNSUPPORTED, "install toycc");
    *version = "toycc 1";
    return AG_OK;
}

static ag_status toy_target_names(const char **names)
{
    TRY(toy_compiler_version(names));
    *names = "t1 t2 t3";
    return AG_OK;
}

/* The code is its target, and a word that names the kind of its source. */
static ag_status toy_compile(const char *target, const char *source, ag_binary *binary)
{
    if (getenv("TOY_FAILS") && strstr(source, setting("TOY_FAILS", ""))) {
        note("failure", "-");
        return FAIL(AG_ERR_COMPILE, "toycc cannot compile this");
    }
    const char *kind = strstr(source, "DEFINE_TUNED_KERNEL") ? "tuned-fft"
                       : strstr(source, "(fft_generic,")     ? "generic-fft"
                                                             : "other";
    note("compile", kind);
    usleep(1000); /* so that one process does not do it all before the next has started */
    char *code;
    int length = asprintf(&code, "%s/%s", target, kind);
    if (length < 0)
        return FAIL_NO_MEMORY();
    *binary = (ag_binary){code, length + 1, free};
    return AG_OK;
}

static ag_status toy_module_load(void *device, const void *data, size_t bytes, void **module)
{
    const char *refused = getenv("TOY_REFUSES");
    if (refused && strncmp(data, refused, strlen(refused)) == 0)
        return FAIL(AG_ERR_DEVICE, "the toy driver is too old");
    note("load", data);
    return module_load(device, data, bytes, module);
}

static ag_status toy_launch(void *queue, void *kernel, const ag_launch *work)
{
    (void)queue, (void)kernel, (void)work;
    return AG_OK;
}

/* Any stream is in a context of the caller's. */
static ag_status toy_queue_locate(const ag_native_queue *native, uint32_t *index, void **device)
{
    *index = 0;
    *device = native->stream;
    return AG_OK;
}

static ag_status toy_queue_wrap(void *device, const ag_native_queue *native, void **queue)
{
    (void)native;
    return queue_open(device, queue);
}

const ag_plugin *ag_plugin_entry(uint32_t abi_min, uint32_t abi_max, const ag_host *offered)
{
    static ag_plugin table;
    table = *mock_entry(abi_min, abi_max, offered);
    table.device_count = toy_device_count;
    table.device_describe = toy_device_describe;
    table.buffer_alloc = toy_buffer_alloc;
    table.buffer_free = toy_buffer_free;
    table.compiler_version = toy_compiler_version;
    table.compile = toy_compile;
    table.module_load = toy_module_load;
    table.launch = toy_launch;
    table.target_describe = toy_target_describe;
    table.target_fit = toy_target_fit;
    table.target_names = toy_target_names;
    table.queue_locate = toy_queue_locate;
    table.queue_wrap = toy_queue_wrap;
    return &table;
}
