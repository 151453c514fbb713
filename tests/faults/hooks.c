#include "hooks.h"

#include "sweep.h"

#include <dlfcn.h>
#include <elf.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

enum { MAX_LISTS = 4 };

static const hook *anygpu_hooks[MAX_LISTS];
static int list_count;

static bool is_anygpu_file(const char *path)
{
    return strncmp(basename(path), "libanygpu.so", strlen("libanygpu.so")) == 0 ||
           strstr(path, "/anygpu/plugins-");
}

static bool is_c_library_file(const char *path)
{
    return strcmp(basename(path), "libc.so.6") == 0;
}

bool is_anygpu(const struct dl_phdr_info *object)
{
    return is_anygpu_file(object->dlpi_name);
}

bool is_c_library(const struct dl_phdr_info *object)
{
    return is_c_library_file(object->dlpi_name);
}

/* NOLINTBEGIN(performance-no-int-to-ptr): ELF's addresses are integers */
static uintptr_t dynamic_entry(const struct dl_phdr_info *object, Elf64_Sxword tag)
{
    const Elf64_Phdr *segment = object->dlpi_phdr;
    while (segment->p_type != PT_DYNAMIC)
        segment++;
    const Elf64_Dyn *entry = (const Elf64_Dyn *)(object->dlpi_addr + segment->p_vaddr);
    while (entry->d_tag != tag && entry->d_tag != DT_NULL)
        entry++;
    return entry->d_un.d_val;
}

static void overwrite(uintptr_t address, const hook *h)
{
    uintptr_t page = sysconf(_SC_PAGESIZE);
    if (mprotect((void *)(address / page * page), page, PROT_READ | PROT_WRITE) != 0)
        run_fails("%s cannot be hooked", h->symbol);
    memcpy((void *)address, &h->function, sizeof h->function);
}

static void patch_table(const struct dl_phdr_info *object, Elf64_Sxword table_tag,
                        Elf64_Sxword size_tag, const hook *hooks)
{
    const Elf64_Sym *symbols = (const Elf64_Sym *)dynamic_entry(object, DT_SYMTAB);
    const char *names = (const char *)dynamic_entry(object, DT_STRTAB);
    const Elf64_Rela *table = (const Elf64_Rela *)dynamic_entry(object, table_tag);
    for (size_t i = 0; i < dynamic_entry(object, size_tag) / sizeof *table; i++) {
        const char *name = names + symbols[ELF64_R_SYM(table[i].r_info)].st_name;
        for (const hook *h = hooks; *name && h->symbol; h++)
            if (strcmp(name, h->symbol) == 0)
                overwrite(object->dlpi_addr + table[i].r_offset, h);
    }
}
/* NOLINTEND(performance-no-int-to-ptr) */

typedef struct patching {
    bool (*is_wanted)(const struct dl_phdr_info *object);
    const hook *hooks;
} patching;

static int patch_object(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    const patching *p = data;
    if (p->is_wanted(object)) {
        patch_table(object, DT_JMPREL, DT_PLTRELSZ, p->hooks);
        patch_table(object, DT_RELA, DT_RELASZ, p->hooks);
    }
    return 0;
}

static void patch_anygpu(void)
{
    for (int i = 0; i < list_count; i++)
        dl_iterate_phdr(patch_object, &(patching){is_anygpu, anygpu_hooks[i]});
}

static void *open_and_hook(const char *path, int flags)
{
    void *library = dlopen(path, flags);
    if (library && path && is_anygpu_file(path))
        patch_anygpu();
    return library;
}

void hook_anygpu(const hook *hooks)
{
    static const hook opening[] = {HOOK(dlopen, open_and_hook), {0}};
    if (list_count == 0)
        anygpu_hooks[list_count++] = opening;
    EXPECT(list_count < MAX_LISTS);
    anygpu_hooks[list_count++] = hooks;
    patch_anygpu();
}

void hook_c_library(const hook *hooks)
{
    dl_iterate_phdr(patch_object, &(patching){is_c_library, hooks});
}

static const char *file_of(const void *address)
{
    struct dl_find_object found;
    return _dl_find_object((void *)address, &found) == 0 ? found.dlfo_link_map->l_name : "";
}

typedef struct search {
    bool has_reached_library;
    const void *call;
} search;

/* Passes over the hook's frames, then the C library's, and a sanitizer's wrapper of it. */
static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *data)
{
    search *s = data;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder's addresses are integers */
    const void *address = (const void *)_Unwind_GetIP(frame);
    const char *file = file_of(address);
    if (is_c_library_file(file) || strstr(file, "/libasan."))
        s->has_reached_library = true;
    else if (s->has_reached_library || *file) {
        s->call = is_anygpu_file(file) ? address : NULL;
        return _URC_END_OF_STACK;
    }
    return _URC_NO_REASON;
}

const void *call_from_anygpu(void)
{
    search s = {0};
    _Unwind_Backtrace(visit_frame, &s);
    return s.call;
}

const char *describe_call(const char *function, const void *return_address)
{
    static _Thread_local char text[100];
    struct dl_find_object found;
    if (_dl_find_object((void *)return_address, &found) != 0)
        return function;
    const struct link_map *object = found.dlfo_link_map;
    snprintf(text, sizeof text, "%s from %s+%#lx", function, basename(object->l_name),
             (unsigned long)((uintptr_t)return_address - 1 - object->l_addr));
    return text;
}
