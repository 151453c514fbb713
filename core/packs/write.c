/* A pack holds no time and no path, so the same code gives the same file. */
#include "format.h"

#include "core/base/error.h"
#include "core/runtime/disk_cache.h"
#include "core/shared/temporary.h"

#include <endian.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* With no index, these only measure. */
typedef struct cursor {
    char *index;
    size_t at;
} cursor;

static void put_note(cursor *c, const char *key, const char *value)
{
    if (c->index)
        stpcpy(stpcpy(c->index + c->at, key) + 1, value);
    c->at += strlen(key) + strlen(value) + 2;
}

/* Returns where they end. */
static size_t put_notes(cursor c, const ag_pack *about)
{
    const ag_pack_recipe *recipe = about->recipe;
    put_note(&c, NOTE_BACKEND, recipe->backend);
    put_note(&c, NOTE_TARGET, recipe->target);
    put_note(&c, NOTE_VERSION, about->version);
    put_note(&c, NOTE_COMPILER, about->compiler);
    put_note(&c, NOTE_GENERIC, recipe->omit_generic ? "no" : "yes");
    for (size_t i = 0; i < recipe->expression_count; i++)
        put_note(&c, NOTE_EXPRESSION, recipe->expressions[i]);
    for (size_t i = 0; i < recipe->kernel_source_count; i++)
        put_note(&c, NOTE_KERNELS, recipe->kernel_sources[i]);
    return c.at;
}

/* The index without its digest, for the caller to free, or NULL. */
static char *make_index(const ag_pack *about, const pack_module *modules, size_t *bytes)
{
    size_t notes_at = sizeof(pack_header) + about->module_count * sizeof(pack_entry);
    *bytes = put_notes((cursor){NULL, notes_at}, about);
    char *index = malloc(*bytes);
    if (!index)
        return NULL;
    put_notes((cursor){index, notes_at}, about);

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

/* Closes the file. A failure leaves its cause in errno. */
static bool put_pack(int file, const char *index, size_t index_bytes, const pack_module *modules,
                     size_t count)
{
    digest sum = digest_of(index, index_bytes);
    bool written = write_all(file, index, index_bytes) && write_all(file, &sum, sizeof sum);
    for (size_t i = 0; written && i < count; i++)
        written = write_all(file, modules[i].block, modules[i].block_bytes);
    written = written && fsync(file) == 0;
    return close(file) == 0 && written;
}

static ag_status replace_file(const ag_pack *about, const char *index, size_t index_bytes,
                              const pack_module *modules)
{
    struct stat old;
    if (stat(about->path, &old) == 0 && !S_ISREG(old.st_mode))
        return FAIL(AG_ERR_FILE, "cannot write %s: it is not a regular file", about->path);
    char temporary[PATH_MAX];
    int file = temporary_create(about->path, temporary);
    if (file >= 0 && put_pack(file, index, index_bytes, modules, about->module_count) &&
        rename(temporary, about->path) == 0)
        return AG_OK;
    ag_status status = FAIL(AG_ERR_FILE, "cannot write %s: %s", about->path, strerror(errno));
    if (file >= 0)
        unlink(temporary);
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
