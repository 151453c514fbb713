/* The sizes of the portable kernels' tiles, by class of device. */
#ifndef PORTABLE_TILES_H
#define PORTABLE_TILES_H

#include <anygpu/device.h>

typedef enum device_class { NVIDIA, AMD_CDNA, AMD_RDNA, INTEL, OTHER_GPU, CPU } device_class;

device_class device_class_of(const ag_device *device);

/* The sizes of the tuned matmul kernel, as kernels/matmul/matmul_tuned.h describes them. */
typedef struct matmul_tiling {
    uint8_t rows, columns, depth, patch_rows, patch_columns, teams;
} matmul_tiling;

/* The deep ones are for long sums. The last is the one before, half as tall and twice as wide. */
typedef enum tile_kind { LARGE, MEDIUM, SMALL, THIN, DEEP, WIDE_DEEP, TILE_KINDS } tile_kind;

/* For sums of 4, 8 and 16 bytes. */
typedef matmul_tiling matmul_tilings[3][DEEP + 1];

/* Bytes are those of the values that one thread holds in registers. */
typedef struct tile_sizes {
    uint64_t local_kilobytes; /* that a group takes: more would leave a unit too few groups */
    const matmul_tilings *products;
    /* A compute unit makes 2 to this power of float32 products in about a fifth of a second. */
    uint16_t launch_work_bits;
    uint16_t held_row_bytes;     /* of a, where a product's rows are reduced */
    uint16_t factor_row_bytes;   /* of a small matrix */
    uint16_t factor_strip_bytes; /* of a large one */
    uint16_t fft_most_bytes;
    uint16_t fft_usual_bytes;  /* where the radices leave a choice */
    uint16_t fft_most_threads; /* in a group: no more than the class's targets allow */
} tile_sizes;

/* A device gets the same sizes as the targets whose packs it runs. */
const tile_sizes *tiles_of(const ag_device *device);

/* The local memory that a group of a tiled kernel may declare. */
uint32_t tile_local_bytes(const ag_device *device);

#endif
