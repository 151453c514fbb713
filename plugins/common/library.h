/* Opening a vendor's library at run time. Once open, a library is never unloaded. */
#ifndef COMMON_LIBRARY_H
#define COMMON_LIBRARY_H

#include "host.h"

typedef struct library {
    void *handle;
    const char *file; /* the one of the candidates that opened */
} library;

/* Opens the first of a NULL-ended list of file names or paths. `name` is the word that
 * ANYGPU_DISABLE knows it by, and `is_maths` marks a BLAS, LAPACK or FFT library. Fails with
 * AG_ERR_UNSUPPORTED, and says why each file would not do. */
ag_status library_open(const char *name, bool is_maths, const char *const *files, library *lib);

/* Writes the folder that the library was loaded from. */
bool library_folder(const library *lib, char *folder, size_t capacity);

/* One function pointer in a struct of them. */
typedef struct library_symbol {
    const char *name;
    size_t offset;
    bool optional; /* left NULL where it is absent */
} library_symbol;

/* Fills the struct `functions`. Fails with AG_ERR_UNSUPPORTED, naming the missing symbol. */
ag_status library_bind(const library *lib, const library_symbol *symbols, size_t count,
                       void *functions);

/* What OpenBLAS maps for each of its threads, and for each call that runs at once. */
#define BLAS_BUFFER_BYTES ((uint64_t)129 << 20)

/* Opens and binds the first of these BLAS or LAPACK libraries that has every symbol, and 32-bit
 * integers. Fails as library_open does, with the reason of the last, and where the address
 * space is too small for one. */
ag_status library_open_blas(const char *name, const char *const *files,
                            const library_symbol *symbols, size_t count, void *functions);

#endif
