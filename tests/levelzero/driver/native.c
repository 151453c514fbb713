/* Native code, as ocloc 22.43 writes it: an ELF file with the code, its SPIR-V and its options. The
 * stand-in checks whom the code is for, and runs the SPIR-V. */
#include "driver.h"

#include <elf.h>
#include <string.h>

#define SECTION_CODE 0xff000005
#define SECTION_OPTIONS 0xff000006
#define SECTION_SPIRV 0xff000009

typedef struct code_header {
    uint32_t magic, version, core_family;
} code_header;

/* A copy, followed by a NUL. */
static void *read_section(const char *file, size_t file_bytes, uint32_t type, size_t *bytes)
{
    Elf64_Ehdr header;
    REQUIRE(file_bytes >= sizeof header && memcmp(file, ELFMAG, SELFMAG) == 0, RULE_KERNEL,
            "a native module is not an ELF file");
    memcpy(&header, file, sizeof header);
    for (size_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section;
        memcpy(&section, file + header.e_shoff + i * sizeof section, sizeof section);
        *bytes = section.sh_size;
        if (section.sh_type == type)
            return memcpy(new_zeroed(*bytes + 1), file + section.sh_offset, *bytes);
    }
    breach(RULE_STAND_IN, "a native module lacks the section %#x", type);
}

module_source native_unpack(const void *file, size_t file_bytes)
{
    module_source source;
    size_t bytes;
    code_header *code = read_section(file, file_bytes, SECTION_CODE, &bytes);
    source.is_for_this_gpu = code->core_family == chosen_gpu()->core_family;
    free(code);
    source.flags = read_section(file, file_bytes, SECTION_OPTIONS, &bytes);
    source.spirv = read_section(file, file_bytes, SECTION_SPIRV, &source.bytes);
    return source;
}
