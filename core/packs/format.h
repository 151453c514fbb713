/* The pack file, as docs/packs.md specifies it. Every later release must read what this writes. */
#ifndef PACKS_FORMAT_H
#define PACKS_FORMAT_H

#include "digest.h"

#include <anygpu/plugin.h>
#include <anygpu/precompile.h>

#define PACK_SUFFIX ".agpack"
#define PACK_MAGIC "\211AGPACK\n"

enum { PACK_VERSION = 1, PACK_MAX_MODULES = 1 << 16, PACK_MAX_NOTES_BYTES = 64 << 20 };

/* The index is a header, the entries, the notes, and the digest of those three. Each entry's
 * code follows, as an LZ4 block. Numbers are little-endian. */
typedef struct pack_header {
    char magic[8];
    uint32_t version, entry_count;
    uint64_t notes_bytes;
} pack_header;

typedef struct pack_entry {
    digest source, block;
    uint64_t offset, block_bytes, code_bytes;
} pack_entry;

/* A note is a key and a value, each ended by a NUL. */
#define NOTE_BACKEND "backend"
#define NOTE_TARGET "target"
#define NOTE_VERSION "anygpu"
#define NOTE_COMPILER "compiler"
#define NOTE_GENERIC "generic"
#define NOTE_EXPRESSION "expression"
#define NOTE_KERNELS "kernels"

/* read.c */

bool pack_holds(const ag_pack *pack, digest source);

/* AG_DECLINED where the pack has no code for this source. */
ag_status pack_read(const ag_pack *pack, digest source, ag_binary *binary);

/* write.c */

typedef struct pack_module {
    digest source;
    void *block; /* NULL until it has its code; the owner frees it */
    size_t block_bytes, code_bytes;
} pack_module;

ag_status pack_write(const ag_pack *about, const pack_module *modules);

#endif
