/* The devices that this process can use, and the plugins that offer them. */
#ifndef ANYGPU_DEVICE_H
#define ANYGPU_DEVICE_H

#include "base.h"

AG_BEGIN_DECLS

typedef enum ag_device_type {
    AG_DEVICE_GPU = 1,
    AG_DEVICE_CPU = 2,
    AG_DEVICE_ACCELERATOR = 3,
} ag_device_type;

enum ag_device_feature {
    AG_FEATURE_INTEGRATED = 1, /* a GPU that shares the host's memory */
    AG_FEATURE_FLOAT64 = 2,
    AG_FEATURE_ROUNDED_DIVIDE_SQRT = 4, /* float32 / and sqrt are correctly rounded */
    AG_FEATURE_SUBNORMALS = 8,          /* float32 subnormals are not flushed */
};

/* The language that a device's kernels are compiled as. */
typedef enum ag_dialect {
    AG_DIALECT_NONE = 0,
    AG_DIALECT_HOST = 1,
    AG_DIALECT_CUDA = 2,
    AG_DIALECT_HIP = 3,
    AG_DIALECT_OPENCL = 4,
} ag_dialect;

/* Owned by the library, and valid until the process ends. Later versions append fields. */
typedef struct ag_device {
    size_t size;
    const char *id;      /* "cuda:0", a selector for this device */
    const char *backend; /* "cuda" */
    char name[128];
    char target[128];     /* what kernels are built for: "sm_90" */
    char pci_address[16]; /* "0000:3b:00.0", or empty */
    uint8_t uuid[16];     /* zeros where unknown */
    ag_device_type type;
    ag_dialect dialect;
    uint64_t features; /* a set of ag_device_feature */
    uint64_t memory_bytes;
    uint64_t max_buffer_bytes;
    uint32_t compute_units;
    uint32_t max_group_size;
    uint32_t local_memory_bytes; /* that one work-group may declare */
    uint32_t max_argument_bytes; /* of all of a kernel's arguments */
    uint32_t vendor_id;          /* as on PCI: 0x10de is NVIDIA; 0 where unknown */
} ag_device;

/* Lists the devices that `selector` picks among those that DEVICE_SELECTOR allows, best first; NULL
 * picks them all. Stores up to `capacity` of them, and their full number in *count. Finding none
 * is AG_ERR_NO_DEVICE. */
AG_API ag_status ag_devices(const char *selector, const ag_device **devices, size_t capacity,
                            size_t *count);

/* Fails with AG_ERR_UNSUPPORTED, and says what to install, if the device cannot run the built-in
 * operations: it has neither a pack of this release nor a compiler. ag_devices lists those last. */
AG_API ag_status ag_device_check(const ag_device *device);

typedef enum ag_domain {
    AG_DOMAIN_ELEMENTWISE = 0, /* reductions too */
    AG_DOMAIN_MATMUL = 1,
    AG_DOMAIN_FFT = 2,
    AG_DOMAIN_LINALG = 3, /* factorisations, and what is solved with them */
    AG_DOMAIN_SCAN = 4,
    AG_DOMAIN_SORT = 5,
    AG_DOMAIN_SEARCH = 6,
    AG_DOMAIN_GATHER = 7,
    AG_DOMAIN_COUNT = 8,
    AG_DOMAIN_RANDOM = 9,
    AG_DOMAIN_DCT = 10,
    AG_DOMAIN_CONVOLVE = 11,
    AG_DOMAIN_FILTER = 12,
    AG_DOMAIN_SCATTER = 13,
    AG_DOMAIN_COMPACT = 14,
} ag_domain;

/* What serves a domain on a device: a library's name, or "portable" for anygpu's own kernels, which
 * also take whatever a library declines. May open that library. *name is never freed. */
AG_API ag_status ag_device_implementation(const ag_device *device, ag_domain domain,
                                          const char **name);

typedef enum ag_plugin_state {
    AG_PLUGIN_UNOPENED = 0,   /* ruled out by a selector, or not needed yet */
    AG_PLUGIN_READY = 1,      /* offers devices */
    AG_PLUGIN_NO_DEVICES = 2, /* works, but found no driver or no hardware */
    AG_PLUGIN_FAILED = 3,
} ag_plugin_state;

typedef struct ag_plugin_info {
    size_t size; /* set by the caller */
    ag_plugin_state state;
    const char *name;
    const char *path;
    const char *reason; /* why it offers nothing; empty when it is ready */
} ag_plugin_info;

/* The number of device plugins installed. Opens none. */
AG_API ag_status ag_plugin_count(size_t *count);

/* How one of them stands now. Its strings are never freed. */
AG_API ag_status ag_plugin_describe(size_t index, ag_plugin_info *info);

AG_END_DECLS

#endif
