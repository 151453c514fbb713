/* NumPy's .npz files, which are zip archives of .npy files, through libzip. */
#include "npy.h"
#include "on_demand.h"
#include "streams.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zip.h>

// clang-format off
#define FUNCTIONS(X)                                                                             \
    X(zip_close) X(zip_discard) X(zip_error_fini) X(zip_error_init_with_code)                    \
    X(zip_error_strerror) X(zip_fclose) X(zip_fdopen) X(zip_file_add) X(zip_file_set_dostime)    \
    X(zip_file_strerror) X(zip_fopen_index) X(zip_fread) X(zip_get_error) X(zip_get_name)        \
    X(zip_get_num_entries) X(zip_open_from_source) X(zip_set_file_compression)                   \
    X(zip_source_buffer_create) X(zip_source_buffer_fragment) X(zip_source_error)                \
    X(zip_source_free) X(zip_source_keep) X(zip_source_open) X(zip_source_read)                  \
    X(zip_stat_index)
// clang-format on

static struct {
    FUNCTIONS(FUNCTION_POINTER)
} lib;

static int open_libzip(const char *path)
{
    static const char *const files[] = {"libzip.so.5", "libzip.so.4", NULL};
    static const char *const names[] = {FUNCTIONS(FUNCTION_NAME) NULL};
    return open_on_demand(path, files, names, &lib);
}

static const char suffix[] = ".npy";

static int refuse(const char *path, zip_error_t *error)
{
    return command_failed("%s: %s", path, lib.zip_error_strerror(error));
}

/* The length of the name that NumPy gives this entry; 0 where it is no array. */
static int array_name_length(const char *entry)
{
    const char *end = entry ? strrchr(entry, '.') : NULL;
    return end && strcmp(end, suffix) == 0 ? (int)(end - entry) : 0;
}

/* The array that was asked for; or else the only one, or the one with the variable's name. */
static int choose_entry(zip_t *archive, const char *path, const read_options *options,
                        zip_int64_t *chosen)
{
    const char *wanted = options->part ? options->part : options->name;
    char names[200] = "";
    zip_int64_t arrays = 0;
    for (zip_int64_t i = 0; i < lib.zip_get_num_entries(archive, 0); i++) {
        const char *entry = lib.zip_get_name(archive, i, 0);
        int length = array_name_length(entry);
        if (!length)
            continue;
        *chosen = i;
        if (strncmp(entry, wanted, length) == 0 && !wanted[length])
            return EXIT_DONE;
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%.*s", arrays++ ? ", " : "", length, entry);
    }
    if (arrays == 0)
        return command_failed("%s is a zip archive with no .npy file in it: unzip it, or save a "
                              "spreadsheet as CSV",
                              path);
    if (arrays == 1 && !options->part)
        return EXIT_DONE;
    return command_failed("%s has no array named `%s`: choose one with %s=FILE:NAME, from %s%s",
                          path, wanted, options->name, names,
                          strlen(names) == sizeof names - 1 ? "..." : "");
}

typedef struct entry_reader {
    zip_file_t *entry;
    const char *path;
    zip_uint64_t bytes_left; /* of those that the archive's directory claims */
} entry_reader;

static ssize_t read_entry(void *source, void *to, size_t bytes)
{
    entry_reader *r = source;
    zip_int64_t got = lib.zip_fread(r->entry, to, bytes);
    if (got >= 0 && (zip_uint64_t)got <= r->bytes_left) {
        r->bytes_left -= got;
        return got;
    }
    command_failed("%s is damaged: %s", r->path,
                   got < 0 ? lib.zip_file_strerror(r->entry) : "an array is longer than it claims");
    return -1;
}

static FILE *expand_entry(zip_t *archive, double archive_bytes, const char *path,
                          const read_options *options)
{
    zip_int64_t index = 0;
    zip_stat_t info;
    if (choose_entry(archive, path, options, &index) != EXIT_DONE)
        return NULL;
    bool is_listed = lib.zip_stat_index(archive, index, 0, &info) == 0;
    zip_file_t *entry = is_listed ? lib.zip_fopen_index(archive, index, 0) : NULL;
    if (!entry) {
        refuse(path, lib.zip_get_error(archive));
        return NULL;
    }
    FILE *expanded = NULL;
    if (check_expansion(path, options, fmin((double)info.comp_size, archive_bytes),
                        (double)info.size) == EXIT_DONE)
        expanded = stream_collect(path, read_entry, &(entry_reader){entry, path, info.size});
    lib.zip_fclose(entry);
    return expanded;
}

static int npz_read(FILE *file, const char *path, const read_options *options, host_array *array)
{
    if (open_libzip(path) != EXIT_DONE)
        return EXIT_FAILED;
    int code, descriptor = dup(fileno(file));
    zip_t *archive = lib.zip_fdopen(descriptor, 0, &code);
    if (!archive) {
        zip_error_t error;
        lib.zip_error_init_with_code(&error, code);
        command_failed("%s is truncated, or is no .npz file: %s", path,
                       lib.zip_error_strerror(&error));
        lib.zip_error_fini(&error);
        close(descriptor);
        return EXIT_FAILED;
    }
    FILE *expanded = expand_entry(archive, stream_size(file), path, options);
    lib.zip_discard(archive);
    if (!expanded)
        return EXIT_FAILED;
    int status = npy_format.read(expanded, path, options, array);
    fclose(expanded);
    return status;
}

/* Uncompressed and dated 1980, as by numpy.savez. The header must last as long as the archive. */
static int add_entry(zip_t *archive, const char *path, const host_array *array, npy_header *header)
{
    enum { FIRST_DOS_DATE = 1 << 5 | 1 };
    if (npy_make_header(path, array, header) != EXIT_DONE)
        return EXIT_FAILED;
    char *name;
    if (asprintf(&name, "%s%s", array->name, suffix) < 0)
        return format_out_of_memory(path);
    const zip_buffer_fragment_t parts[] = {{(zip_uint8_t *)header->text, header->bytes},
                                           {array->data, array->bytes}};
    zip_source_t *source = lib.zip_source_buffer_fragment(archive, parts, array->bytes ? 2 : 1, 0);
    zip_int64_t index = source ? lib.zip_file_add(archive, name, source, 0) : -1;
    free(name);
    if (index < 0)
        lib.zip_source_free(source);
    if (index < 0 || lib.zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) != 0 ||
        lib.zip_file_set_dostime(archive, index, 0, FIRST_DOS_DATE, 0) != 0)
        return refuse(path, lib.zip_get_error(archive));
    return EXIT_DONE;
}

static int fill_buffer(zip_source_t *buffer, const char *path, const host_array *arrays, int count)
{
    npy_header *headers = calloc(count, sizeof *headers);
    zip_t *archive = headers ? lib.zip_open_from_source(buffer, ZIP_TRUNCATE, NULL) : NULL;
    int status = archive ? EXIT_DONE : format_out_of_memory(path);
    if (archive)
        lib.zip_source_keep(buffer);
    for (int i = 0; i < count && status == EXIT_DONE; i++)
        status = add_entry(archive, path, &arrays[i], &headers[i]);
    if (status == EXIT_DONE && lib.zip_close(archive) != 0)
        status = refuse(path, lib.zip_get_error(archive));
    if (status != EXIT_DONE)
        lib.zip_discard(archive);
    free(headers);
    return status;
}

static int copy_buffer(zip_source_t *buffer, const char *path, FILE *file)
{
    char block[64 << 10];
    zip_int64_t got = lib.zip_source_open(buffer);
    while (got >= 0 && !ferror(file) &&
           (got = lib.zip_source_read(buffer, block, sizeof block)) > 0)
        fwrite(block, 1, got, file);
    return got < 0 ? refuse(path, lib.zip_source_error(buffer)) : EXIT_DONE;
}

/* libzip writes only to a path or to memory. */
static int npz_write(FILE *file, const char *path, const host_array *arrays, int count)
{
    if (open_libzip(path) != EXIT_DONE)
        return EXIT_FAILED;
    zip_source_t *buffer = lib.zip_source_buffer_create(NULL, 0, 0, NULL);
    int status = buffer ? fill_buffer(buffer, path, arrays, count) : format_out_of_memory(path);
    if (status == EXIT_DONE)
        status = copy_buffer(buffer, path, file);
    lib.zip_source_free(buffer);
    return status;
}

const format npz_format = {".npz", .read = npz_read, .write_archive = npz_write,
                           .needs_regular_file = true, .has_parts = true};
