/* The part of a .npy file that comes before its elements. */
#ifndef FILES_NPY_H
#define FILES_NPY_H

#include "formats.h"

typedef struct npy_header {
    char text[512];
    size_t bytes;
} npy_header;

/* Reports a type that has no form in the file, and returns an exit status. */
int npy_make_header(const char *path, const host_array *array, npy_header *header);

#endif
