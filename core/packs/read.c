/* Opening a pack reads its index alone. The file stays open, so it may be replaced meanwhile. */
#include "format.h"

#include "core/base/error.h"
#include "core/runtime/disk_cache.h"
#include "lz4.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct pack_file {
    ag_pack about; /* first, so that the public pointer is the file */
    ag_pack_recipe recipe;
    int descriptor;
    uint64_t bytes;
    char *index;
    const pack_entry *entries;
    const char *notes, *notes_end;
    char path[];
} pack_file;

/* Gives a copy of part of the file, for the caller to free after a failure too. Where the file ends
 * too soon that is AG_ERR_FILE, with no message. */
static ag_status read_part(const pack_file *file, uint64_t offset, uint64_t bytes, char **data)
{
    if (offset > file->bytes || bytes > file->bytes - offset)
        return AG_ERR_FILE;
    if (!(*data = malloc(bytes + 1)))
        return FAIL_NO_MEMORY();
    for (uint64_t done = 0; done < bytes;) {
        ssize_t got = TEMP_FAILURE_RETRY(
            pread(file->descriptor, *data + done, bytes - done, (off_t)(offset + done)));
        if (got <= 0)
            return AG_ERR_FILE;
        done += got;
    }
    return AG_OK;
}

static ag_status report_bad_index(const pack_file *file)
{
    return FAIL(AG_ERR_FILE, "the index of %s is damaged: install or build the pack again",
                file->path);
}

static ag_status read_header(const pack_file *file, pack_header *header)
{
    if (pread(file->descriptor, header, sizeof *header, 0) != sizeof *header ||
        memcmp(header->magic, PACK_MAGIC, sizeof header->magic) != 0)
        return FAIL(AG_ERR_FILE, "%s is not a pack of kernels", file->path);
    if (le32toh(header->version) != PACK_VERSION)
        return FAIL(AG_ERR_UNSUPPORTED,
                    "%s is a pack of version %u, which anygpu " AG_VERSION
                    " does not know: upgrade",
                    file->path, le32toh(header->version));
    bool fits = le32toh(header->entry_count) <= PACK_MAX_MODULES &&
                le64toh(header->notes_bytes) <= PACK_MAX_NOTES_BYTES;
    return fits ? AG_OK : report_bad_index(file);
}

static ag_status read_index(pack_file *file)
{
    pack_header header;
    TRY(read_header(file, &header));
    file->about.module_count = le32toh(header.entry_count);
    uint64_t notes_at = sizeof header + file->about.module_count * sizeof(pack_entry);
    uint64_t end = notes_at + le64toh(header.notes_bytes);
    ag_status status = read_part(file, 0, end + sizeof(digest), &file->index);
    if (status == AG_ERR_NO_MEMORY)
        return status;
    if (status != AG_OK ||
        !digest_equal(digest_of(file->index, end), *(digest *)(file->index + end)))
        return report_bad_index(file);
    file->entries = (const pack_entry *)(file->index + sizeof header);
    file->notes = file->index + notes_at;
    file->notes_end = file->index + end;
    return AG_OK;
}

/* Stores up to `capacity` values of a key, and returns their full number. */
static size_t find_notes(const pack_file *file, const char *key, const char **values,
                         size_t capacity)
{
    size_t count = 0;
    for (const char *note = file->notes, *end;; note = end + 1) {
        const char *middle = memchr(note, '\0', file->notes_end - note);
        end = middle ? memchr(middle + 1, '\0', file->notes_end - middle - 1) : NULL;
        if (!end)
            return count;
        if (strcmp(note, key) == 0 && count++ < capacity)
            values[count - 1] = middle + 1;
    }
}

static ag_status list_notes(const pack_file *file, const char *key, const char *const **list,
                            size_t *count)
{
    *count = find_notes(file, key, NULL, 0);
    const char **values = calloc(*count + 1, sizeof *values);
    if (!values)
        return FAIL_NO_MEMORY();
    find_notes(file, key, values, *count);
    *list = values;
    return AG_OK;
}

static ag_status read_notes(pack_file *file)
{
    ag_pack_recipe *recipe = &file->recipe;
    const char *generic;
    if (!find_notes(file, NOTE_BACKEND, &recipe->backend, 1) ||
        !find_notes(file, NOTE_TARGET, &recipe->target, 1) ||
        !find_notes(file, NOTE_VERSION, &file->about.version, 1) ||
        !find_notes(file, NOTE_COMPILER, &file->about.compiler, 1) ||
        !find_notes(file, NOTE_GENERIC, &generic, 1))
        return report_bad_index(file);
    recipe->omit_generic = strcmp(generic, "no") == 0;
    TRY(list_notes(file, NOTE_KERNELS, &recipe->kernel_sources, &recipe->kernel_source_count));
    return list_notes(file, NOTE_EXPRESSION, &recipe->expressions, &recipe->expression_count);
}

static ag_status open_file(pack_file *file)
{
    struct stat about;
    file->descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file->descriptor < 0 || fstat(file->descriptor, &about) != 0)
        return FAIL(AG_ERR_FILE, "cannot open %s: %s", file->path, strerror(errno));
    file->bytes = about.st_size;
    TRY(read_index(file));
    return read_notes(file);
}

ag_status ag_pack_open(const char *path, const ag_pack **pack)
{
    REQUIRE(path);
    REQUIRE(pack);
    size_t path_bytes = strlen(path) + 1;
    pack_file *file = calloc(1, sizeof *file + path_bytes);
    if (!file)
        return FAIL_NO_MEMORY();
    memcpy(file->path, path, path_bytes);
    file->about = (ag_pack){.size = sizeof(ag_pack), .path = file->path, .recipe = &file->recipe};
    file->recipe.size = sizeof file->recipe;
    ag_status status = open_file(file);
    if (status == AG_OK)
        *pack = &file->about;
    else
        ag_pack_close(&file->about);
    return status;
}

void ag_pack_close(const ag_pack *pack)
{
    pack_file *file = (pack_file *)pack;
    if (!file)
        return;
    if (file->descriptor >= 0)
        close(file->descriptor);
    free((void *)file->recipe.expressions);
    free((void *)file->recipe.kernel_sources);
    free(file->index);
    free(file);
}

/* The caller frees both, after a failure too. AG_ERR_FILE comes with no message. */
static ag_status expand_entry(const pack_file *file, const pack_entry *entry, char **block,
                              char **code)
{
    uint64_t block_bytes = le64toh(entry->block_bytes), bytes = le64toh(entry->code_bytes);
    if (bytes > MAX_CODE_BYTES || bytes / LZ4_MAX_RATIO > block_bytes ||
        block_bytes > lz4_bound(bytes))
        return AG_ERR_FILE;
    TRY(read_part(file, le64toh(entry->offset), block_bytes, block));
    if (!digest_equal(digest_of(*block, block_bytes), entry->block))
        return AG_ERR_FILE;
    if (!(*code = malloc(bytes + 1)))
        return FAIL_NO_MEMORY();
    return lz4_expand(*block, block_bytes, *code, bytes) ? AG_OK : AG_ERR_FILE;
}

static ag_status read_code(const pack_file *file, size_t module, ag_binary *binary)
{
    char *block = NULL, *code = NULL;
    ag_status status = expand_entry(file, &file->entries[module], &block, &code);
    free(block);
    if (status == AG_OK)
        *binary = (ag_binary){code, le64toh(file->entries[module].code_bytes), free};
    else
        free(code);
    if (status != AG_ERR_FILE)
        return status;
    return FAIL(status,
                "module %zu of %s is damaged or cut off: mend the pack with `anygpu precompile "
                "--rebuild`",
                module, file->path);
}

/* The count of modules if it is not there. */
static size_t find_module(const ag_pack *pack, digest source)
{
    const pack_entry *entries = ((const pack_file *)pack)->entries;
    size_t i = 0;
    while (i < pack->module_count && !digest_equal(entries[i].source, source))
        i++;
    return i;
}

bool pack_holds(const ag_pack *pack, digest source)
{
    return find_module(pack, source) < pack->module_count;
}

ag_status pack_read(const ag_pack *pack, digest source, ag_binary *binary)
{
    size_t i = find_module(pack, source);
    return i < pack->module_count ? read_code((const pack_file *)pack, i, binary) : AG_DECLINED;
}

ag_status ag_pack_verify(const ag_pack *pack)
{
    REQUIRE(pack);
    for (size_t i = 0; i < pack->module_count; i++) {
        ag_binary binary;
        TRY(read_code((const pack_file *)pack, i, &binary));
        free(binary.data);
    }
    return AG_OK;
}
