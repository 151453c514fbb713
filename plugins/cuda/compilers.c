/* CUDA's targets, and the choice of a compiler for each. */
#include "compilers.h"

#include "driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Targets */

static cuda_target read_target(const char *name)
{
    bool is_ptx = name[0] == 'c';
    size_t skipped = strlen(target_prefix(is_ptx));
    const char *digits = strncmp(name, target_prefix(is_ptx), skipped) == 0 ? name + skipped : "";
    size_t length = strspn(digits, "0123456789");
    bool is_number = length >= 2 && length <= 4 && digits[0] != '0' && digits[length] == '\0';
    return (cuda_target){is_number ? (int)strtol(digits, NULL, 10) : 0, is_ptx};
}

ag_status vendor_check_target(const char *target)
{
    if (read_target(target).capability)
        return AG_OK;
    return FAIL(AG_ERR_ARGUMENT, "'%s' is not a CUDA target, such as sm_90 or compute_75", target);
}

/* Machine code also runs on the later cards of its major version, and is ready at once. */
uint32_t vendor_target_fit(const char *target, const ag_device *device)
{
    enum { ABOVE_ANY_PTX = 10000 };
    cuda_target code = read_target(target), card = read_target(device->target);
    if (code.capability > card.capability)
        return 0;
    if (code.is_ptx)
        return code.capability;
    bool same_major = code.capability && code.capability / 10 == card.capability / 10;
    return same_major ? ABOVE_ANY_PTX + code.capability : 0;
}

/* Compilers */

/* NVRTC, and a fallback for the targets that it lacks. One of them may be absent. */
typedef struct compiler_set {
    cuda_compiler nvrtc, fallback;
    char version[512], target_names[2 * MAX_ARCHITECTURES * sizeof " sm_1000 compute_1000"];
} compiler_set;

/* The first serves until the driver has started, as in the building of a pack. */
static compiler_set for_any_target, for_cards;

/* The newest architecture that the compiler knows and the card can run, or 0. */
static int nearest_architecture(const cuda_compiler *compiler, int capability)
{
    int nearest = 0;
    for (int i = 0; i < compiler->architecture_count; i++)
        if (compiler->architectures[i] <= capability && compiler->architectures[i] > nearest)
            nearest = compiler->architectures[i];
    return nearest;
}

static void append_text(char *text, size_t capacity, const char *separator, const char *more)
{
    size_t used = strlen(text);
    snprintf(text + used, capacity - used, "%s%s", used ? separator : "", more);
}

static void describe_compiler(compiler_set *set, const cuda_compiler *compiler)
{
    if (!compiler->compile)
        return;
    append_text(set->version, sizeof set->version, "; for other cards, ", compiler->name);
    append_text(set->version, sizeof set->version, " ", compiler->options);
}

static void describe_set(compiler_set *set)
{
    enum { OLDEST = 10, NEWEST = 999 };
    describe_compiler(set, &set->nvrtc);
    describe_compiler(set, &set->fallback);
    for (int is_ptx = 0; is_ptx <= 1; is_ptx++)
        for (int capability = OLDEST; capability <= NEWEST; capability++) {
            if (nearest_architecture(&set->nvrtc, capability) != capability &&
                nearest_architecture(&set->fallback, capability) != capability)
                continue;
            char name[32];
            snprintf(name, sizeof name, "%s%d", target_prefix(is_ptx), capability);
            append_text(set->target_names, sizeof set->target_names, " ", name);
        }
}

/* Forgets a compiler that is absent, which is then no failure. */
static ag_status allow_absence(ag_status status, cuda_compiler *compiler)
{
    if (status != AG_OK)
        *compiler = (cuda_compiler){0};
    return status == AG_ERR_UNSUPPORTED ? AG_OK : status;
}

/* NVRTC 12 knows the cards that 13 has dropped. */
static ag_status load_for_any_target(void)
{
    enum { OLDER_NVRTC = 12 };
    compiler_set *set = &for_any_target;
    TRY(nvrtc_load(0, &set->nvrtc));
    if (set->nvrtc.major > OLDER_NVRTC)
        TRY(allow_absence(nvrtc_load(OLDER_NVRTC, &set->fallback), &set->fallback));
    describe_set(set);
    return AG_OK;
}

/* NVRTC comes first, since it takes none of the card's memory and gives machine code. */
static ag_status load_for_cards(void)
{
    compiler_set *set = &for_cards;
    TRY(allow_absence(nvrtc_load(0, &set->nvrtc), &set->nvrtc));
    char absence[1024];
    snprintf(absence, sizeof absence, "%s", host->error_message());
    if (nearest_architecture(&set->nvrtc, installed_driver.oldest_card) == 0)
        TRY(allow_absence(driver_compiler_load(&set->fallback), &set->fallback));
    if (!set->nvrtc.compile && !set->fallback.compile)
        return FAIL(AG_ERR_UNSUPPORTED, "the driver's compiler cannot be used: %s; and %s",
                    host->error_message(), absence);
    describe_set(set);
    return AG_OK;
}

static ag_status find_compilers(const compiler_set **set)
{
    static lazy loaded_for_any_target = LAZY(load_for_any_target);
    static lazy loaded_for_cards = LAZY(load_for_cards);
    bool has_cards = installed_driver.has_started;
    *set = has_cards ? &for_cards : &for_any_target;
    return lazy_require(has_cards ? &loaded_for_cards : &loaded_for_any_target);
}

ag_status vendor_compiler_version(const char **version)
{
    const compiler_set *set;
    TRY(find_compilers(&set));
    *version = set->version;
    return AG_OK;
}

ag_status vendor_target_names(const char **names)
{
    const compiler_set *set;
    TRY(find_compilers(&set));
    *names = set->target_names;
    return AG_OK;
}

ag_status vendor_compile(const char *target, const char *source, ag_binary *binary)
{
    const compiler_set *set;
    TRY(vendor_check_target(target));
    TRY(find_compilers(&set));
    cuda_target wanted = read_target(target);
    if (nearest_architecture(&set->nvrtc, wanted.capability) != wanted.capability &&
        nearest_architecture(&set->fallback, wanted.capability) == wanted.capability)
        return set->fallback.compile(&set->fallback, wanted, source, binary);
    if (!set->nvrtc.compile)
        return FAIL(AG_ERR_UNSUPPORTED,
                    "the driver builds only for the cards that are present: install NVRTC for %s",
                    target);

    /* A card that NVRTC does not know gets PTX. */
    int nearest = nearest_architecture(&set->nvrtc, wanted.capability);
    if (nearest == 0)
        return FAIL(AG_ERR_UNSUPPORTED,
                    "%s no longer builds for %s: install an older CUDA Toolkit's", set->nvrtc.name,
                    target);
    cuda_target built = {nearest, wanted.is_ptx || nearest != wanted.capability};
    return set->nvrtc.compile(&set->nvrtc, built, source, binary);
}
