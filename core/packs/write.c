/* A pack holds no time and no path, so the same code gives the same file. */
#include "format.h"

#include "core/runtime/disk_cache.h"
#include "core/runtime/error.h"

#include <endian.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void put_note(FILE *stream, const char *key, const char *value)
{
    fprintf(stream, "%s%c%s%c", key, '\0', value, '\0');
}

static void put_notes(FILE *stream, const ag_pack *about)
{
    const ag_pack_recipe *recipe = about->recipe;
    put_note(stream, NOTE_BACKEND, recipe->backend);
    put_note(stream, NOTE_TARGET, recipe->target);
    put_note(stream, NOTE_VERSION, about->version);
    put_note(stream, NOTE_COMPILER, about->compiler);
    put_note(stream, NOTE_GENERIC, recipe->omit_generic ? "no" : "yes");
    for (size_t i = 0; i < recipe->expression_count; i++)
        put_note(stream, NOTE_EXPRESSION, recipe->expressions[i]);
    for (size_t i = 0; i < recipe->kernel_source_count; i++)
        put_note(stream, NOTE_KERNELS, recipe->kernel_sources[i]);
}

/* The index without its digest, for the caller to free, or NULL. */
static char *make_index(const ag_pack *about, const pack_module *modules, size_t *bytes)
{
    char *index = NULL;
    FILE *stream = open_memstream(&index, bytes);
    if (!stream)
        return NULL;
    size_t notes_at = sizeof(pack_header) + about->module_count * sizeof(pack_entry);
    bool failed = fseek(stream, (long)notes_at, SEEK_SET) != 0;
    put_notes(stream, about);
    failed |= ferror(stream);
    if (fclose(stream) != 0 || failed || !index) {
        free(index);
        return NULL;
    }

    pack_header *header = (pack_header *)index;
    *header = (pack_header){.version = htole32(PACK_VERSION),
                            .entry_count = htole32(about->module_count),
                            .notes_bytes = htole64(*bytes - notes_at)};
    memcpy(header->magic, PACK_MAGIC, sizeof header->magic);
    pack_entry *entry = (pack_entry *)(header + 1);
    uint64_t offset = *bytes + sizeof(digest);
    for (const pack_module *m = modules; m < modules + about->module_count; m++) {
        *entry++ = (pack_entry){m->source, digest_of(m->block, m->block_bytes), htole64(offset),
                                htole64(m->block_bytes), htole64(m->code_bytes)};
        offset += m->block_bytes;
    }
    return index;
}

static ag_status check_limits(const ag_pack *about, const pack_module *modules, const char *index)
{
    bool fits = about->module_count <= PACK_MAX_MODULES &&
                le64toh(((const pack_header *)index)->notes_bytes) <= PACK_MAX_NOTES_BYTES;
    for (size_t i = 0; i < about->module_count; i++)
        fits &= modules[i].code_bytes <= MAX_CODE_BYTES;
    if (fits)
        return AG_OK;
    return FAIL(AG_ERR_ARGUMENT,
                "a pack may hold at most %d modules of %d MiB each, and %d MiB of texts: split it",
                PACK_MAX_MODULES, MAX_CODE_BYTES >> 20, PACK_MAX_NOTES_BYTES >> 20);
}

/* Closes the stream. A failure leaves its cause in errno. */
static bool put_pack(FILE *stream, const char *index, size_t index_bytes,
                     const pack_module *modules, size_t count)
{
    digest sum = digest_of(index, index_bytes);
    fwrite(index, 1, index_bytes, stream);
    fwrite(&sum, 1, sizeof sum, stream);
    for (size_t i = 0; i < count; i++)
        fwrite(modules[i].block, 1, modules[i].block_bytes, stream);
    bool written = fflush(stream) == 0 && !ferror(stream) && fsync(fileno(stream)) == 0;
    return fclose(stream) == 0 && written;
}

static ag_status replace_file(const ag_pack *about, const char *index, size_t index_bytes,
                              const pack_module *modules)
{
    struct stat old;
    if (stat(about->path, &old) == 0 && !S_ISREG(old.st_mode))
        return FAIL(AG_ERR_FILE, "cannot write %s: it is not a regular file", about->path);
    char *temporary;
    if (asprintf(&temporary, "%s.%d", about->path, (int)gettid()) < 0)
        return FAIL_NO_MEMORY();
    FILE *stream = fopen(temporary, "wbxe");
    ag_status status = AG_OK;
    if (!stream || !put_pack(stream, index, index_bytes, modules, about->module_count) ||
        rename(temporary, about->path) != 0)
        status = FAIL(AG_ERR_FILE, "cannot write %s: %s", about->path, strerror(errno));
    if (stream && status != AG_OK)
        unlink(temporary);
    free(temporary);
    return status;
}

ag_status pack_write(const ag_pack *about, const pack_module *modules)
{
    size_t bytes;
    char *index = make_index(about, modules, &bytes);
    ag_status status = index ? check_limits(about, modules, index) : FAIL_NO_MEMORY();
    if (status == AG_OK)
        status = replace_file(about, index, bytes, modules);
    free(index);
    return status;
}
