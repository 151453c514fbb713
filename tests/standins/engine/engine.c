#include "engine.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static char complaint[512];
static bool complained;
static char targets[MAX_DEVICES][64];
static _Atomic int first_device;
static _Thread_local int chosen_device;
static _Thread_local bool has_chosen;
static tracked *newest_handle;

int engine_lock(void)
{
    return pthread_mutex_lock(&lock);
}

void engine_unlock(const int *unused)
{
    (void)unused;
    pthread_mutex_unlock(&lock);
}

outcome complain(outcome result, const char *format, ...)
{
    HOLD_LOCK;
    va_list args;
    va_start(args, format);
    vsnprintf(complaint, sizeof complaint, format, args);
    va_end(args);
    fprintf(stderr, "stand-in: %s\n", complaint);
    complained = true;
    return result;
}

const char *take_complaint(void)
{
    HOLD_LOCK;
    const char *last = complained ? complaint : "";
    complained = false;
    return last;
}

__attribute__((destructor)) static void fail_if_complained(void)
{
    if (!complained)
        return;
    fflush(NULL);
    _exit(EXIT_COMPLAINED);
}

void die(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fputs("stand-in: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    abort();
}

void *allocate(size_t bytes)
{
    void *memory = calloc(1, bytes ? bytes : 1);
    if (!memory)
        die("the host is out of memory");
    return memory;
}

char *text_of(const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    if (length < 0)
        die("the host is out of memory");
    return text;
}

int device_count(void)
{
    static int count;
    HOLD_LOCK;
    const char *list = count ? NULL : getenv("ANYGPU_STANDIN_TARGETS");
    while (list && *list && count < MAX_DEVICES) {
        int length = (int)strcspn(list, ",");
        snprintf(targets[count++], sizeof targets[0], "%.*s", length, list);
        list += length + (list[length] == ',');
    }
    return count;
}

const char *device_target(int device)
{
    return targets[device];
}

int wave_size_of(int device)
{
    return strncmp(device_target(device), "gfx9", 4) == 0 ? 64 : 32;
}

outcome device_check(int device)
{
    if (device < 0 || device >= device_count())
        return complain(BAD_DEVICE, "there is no device %d", device);
    return DONE;
}

outcome device_name(int device, char *name, int capacity)
{
    ENSURE(device_check(device));
    snprintf(name, capacity, "%s stand-in (runs on the host)", targets[device]);
    return DONE;
}

outcome device_uuid(int device, char uuid[16])
{
    ENSURE(device_check(device));
    memset(uuid, '1' + device, 16); /* HIP's are hexadecimal text */
    return DONE;
}

outcome attribute_find(const attribute_value *values, size_t count, int attribute, int *value)
{
    for (size_t i = 0; i < count; i++)
        if (values[i].attribute == attribute) {
            *value = values[i].value;
            return DONE;
        }
    return complain(BAD_VALUE, "attribute %d is not modelled", attribute);
}

int current_device(void)
{
    return has_chosen ? chosen_device : first_device;
}

void set_current_device(int device)
{
    chosen_device = device;
    has_chosen = true;
}

void set_first_device(int device)
{
    first_device = device;
}

void *handle_create(const char *kind, size_t bytes)
{
    HOLD_LOCK;
    tracked *created = allocate(bytes);
    *created = (tracked){kind, current_device(), newest_handle, NULL};
    newest_handle = created;
    return created;
}

tracked *handle_newest(void)
{
    return newest_handle;
}

outcome handle_check(const void *object, const char *kind)
{
    const tracked *h = object;
    if (!h || !h->kind || strcmp(h->kind, kind) != 0)
        return complain(BAD_HANDLE, "%p is not a live %s", object, kind);
    return DONE;
}

outcome handle_check_current(const void *object, const char *kind)
{
    ENSURE(handle_check(object, kind));
    int owner = ((const tracked *)object)->device;
    if (owner != current_device())
        return complain(BAD_CONTEXT, "a %s of device %d is used while device %d is current", kind,
                        owner, current_device());
    return DONE;
}

outcome handle_destroy(void *object, const char *kind)
{
    HOLD_LOCK;
    ENSURE(handle_check(object, kind));
    ((tracked *)object)->kind = NULL;
    return DONE;
}

uint64_t device_memory_bytes(void)
{
    const char *mebibytes = getenv("ANYGPU_STANDIN_MEMORY_MIB");
    return (mebibytes ? strtoull(mebibytes, NULL, 10) : 6 << 10) << 20;
}
