/* portable.so's tables: where its kernels stand in a device's implementation list. */
#include "families.h"
#include "launch.h"

static const portable_tables tables = {
    .version = AG_VERSION,
    .general = {.elementwise = portable_elementwise,
                .matmul = portable_matmul,
                .fft = portable_fft},
    .trim = portable_fft_trim,
};

const portable_tables *ag_portable_entry(const ag_host *offered, const portable_services *services)
{
    host = offered;
    core = services;
    return &tables;
}
