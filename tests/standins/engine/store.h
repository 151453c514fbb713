/* Files named by the hash of what made them, which all stand-ins and processes share: sources,
 * the real compilers' outputs and host objects. The folder is ANYGPU_STANDIN_STORE, else one in the
 * build tree. Paths and contents are for the caller to free. */
#ifndef STANDINS_STORE_H
#define STANDINS_STORE_H

#include "engine.h"

typedef uint64_t store_key;
#define EMPTY_KEY ((store_key)0xCBF29CE484222325)

store_key key_with(store_key key, const void *data, size_t bytes);
store_key key_with_file(store_key key, const char *path);
store_key key_with_words(store_key key, const char *const *words);

char *store_path(store_key key, const char *extension);
bool store_has(store_key key, const char *extension);
/* Ends the contents with a NUL that `bytes` does not count. NULL if there is no such file. */
char *store_read(store_key key, const char *extension, size_t *bytes);
void store_write(store_key key, const char *extension, const void *data, size_t bytes);
void store_rename(store_key key, const char *from_extension, const char *to_extension);

/* Keeps other threads and processes from making the same files, until the result is closed. */
int store_lock(store_key key);

/* Runs a program with no shell, out of sight of the stand-ins, and returns its wait status. */
int run_program(const char *const *words, const char *library_folder);

#endif
