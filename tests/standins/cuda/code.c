#include "code.h"

#include "tests/standins/engine/programs.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

/* A cubin has a section of attribute records for each kernel. */
#define KERNEL_SECTION ".nv.info."
enum { SIZED_RECORD = 4, MAX_THREADS_ATTRIBUTE = 5, FIRST_ABI_WITH_SHIFTED_TARGET = 8 };

typedef struct record_header {
    uint8_t format, attribute;
    uint16_t bytes; /* that follow, in a sized record */
} record_header;

static int number_after(const char *text, const char *word)
{
    return (int)strtol(text + strlen(word), NULL, 10);
}

int capability_of(int device)
{
    return number_after(device_target(device), "sm_");
}

static unsigned max_threads_in(const char *records, size_t bytes)
{
    uint32_t size[3] = {MAX_GROUP_SIZE, 1, 1};
    for (size_t at = 0; at < bytes;) {
        record_header record;
        memcpy(&record, records + at, sizeof record);
        at += sizeof record;
        if (record.attribute == MAX_THREADS_ATTRIBUTE)
            memcpy(size, records + at, sizeof size);
        at += record.format == SIZED_RECORD ? record.bytes : 0;
    }
    return size[0] * size[1] * size[2];
}

static Elf64_Shdr section_of(const char *code, const Elf64_Ehdr *header, size_t index)
{
    Elf64_Shdr section;
    memcpy(&section, code + header->e_shoff + index * sizeof section, sizeof section);
    return section;
}

static outcome read_cubin(struct module *m, const char *code, int capability)
{
    Elf64_Ehdr header;
    memcpy(&header, code, sizeof header);
    bool shifted = header.e_ident[EI_ABIVERSION] >= FIRST_ABI_WITH_SHIFTED_TARGET;
    int target = (uint8_t)(header.e_flags >> (shifted ? 8 : 0));
    if (header.e_machine != EM_CUDA || target / 10 != capability / 10 || target > capability)
        return WRONG_TARGET;

    const char *names = code + section_of(code, &header, header.e_shstrndx).sh_offset;
    for (size_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section = section_of(code, &header, i);
        const char *name = names + section.sh_name;
        if (strncmp(name, KERNEL_SECTION, strlen(KERNEL_SECTION)) != 0)
            continue;
        name += strlen(KERNEL_SECTION);
        module_add_kernel(m, name, strlen(name),
                          max_threads_in(code + section.sh_offset, section.sh_size));
    }
    return DONE;
}

static outcome read_ptx(struct module *m, const char *text, int capability)
{
    const char *target = strstr(text, ".target sm_");
    if (strstr(text, "%envreg"))
        return complain(BAD_IMAGE, "the PTX reads %%envreg, which a CUDA launch does not set");
    if (!target || number_after(target, ".target sm_") > capability)
        return WRONG_TARGET;
    for (const char *name = text; (name = strstr(name, ".entry "));) {
        name += strlen(".entry ");
        const char *bound = memmem(name, strcspn(name, "{"), ".maxntid", strlen(".maxntid"));
        module_add_kernel(m, name, strcspn(name, "("),
                          bound ? number_after(bound, ".maxntid") : MAX_GROUP_SIZE);
    }
    return DONE;
}

outcome read_cuda_code(struct module *m, const char *code, size_t bytes)
{
    (void)bytes;
    return (is_elf(code) ? read_cubin : read_ptx)(m, code, capability_of(current_device()));
}
