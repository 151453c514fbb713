/* The test driver's lock, checks and start-up. */
#include "driver.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
engine opencl;

void breach(rule broken, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fputs("Level Zero stand-in: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    _exit(broken);
}

void must_succeed(cl_int code, const char *what)
{
    REQUIRE(code == CL_SUCCESS, RULE_STAND_IN, "%s gave OpenCL error %d", what, code);
}

void *new_zeroed(size_t bytes)
{
    void *memory = calloc(1, bytes);
    REQUIRE(memory, RULE_STAND_IN, "out of memory");
    return memory;
}

bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value;
}

int lock_driver(void)
{
    return pthread_mutex_lock(&lock);
}

void unlock_driver(const int *unused)
{
    (void)unused;
    pthread_mutex_unlock(&lock);
}

void start_engine(void)
{
    if (opencl.queue)
        return;
    cl_platform_id platform;
    cl_int code;
    MUST(clGetPlatformIDs(1, &platform, NULL));
    MUST(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &opencl.device, NULL));
    opencl.context = clCreateContext(NULL, 1, &opencl.device, NULL, NULL, &code);
    must_succeed(code, "clCreateContext");
    opencl.queue = clCreateCommandQueue(opencl.context, opencl.device, 0, &code);
    must_succeed(code, "clCreateCommandQueue");
}
