/* Loading code and launching its kernels. The real code says which kernels there are and what
 * they allow; its source, built for the host, does the work. */
#ifndef STANDINS_MODULES_H
#define STANDINS_MODULES_H

#include "kernel_abi.h"
#include "streams.h"

struct module;
typedef struct kernel kernel;

/* A face's reader of its vendor's code. It checks that the code suits the current device, and calls
 * module_add_kernel for each kernel. */
typedef outcome code_reader(struct module *m, const char *code, size_t bytes);
void module_add_kernel(struct module *m, const char *name, size_t name_length,
                       unsigned max_group_size);

outcome module_load(const void *code, code_reader *read, struct module **loaded);
outcome module_find_kernel(struct module *m, const char *name, kernel **found);

typedef struct launch_request {
    standin_triple group_count, group_size;
    unsigned dynamic_local_bytes;
    void **arguments, **extra;
} launch_request;

outcome kernel_launch(kernel *k, struct stream *s, const launch_request *request);

#endif
