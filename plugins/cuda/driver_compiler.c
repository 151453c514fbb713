/* The compiler in NVIDIA's driver. It belongs to the driver's OpenCL, so it reads a source as
 * OpenCL C, but its binaries are PTX, which a CUDA context runs. */
#include "compilers.h"
#include "driver.h"
#include "driver_contexts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Written by driver_compiler_load alone. */
static opencl_card cards[MAX_ARCHITECTURES];
static cl_uint card_count;

/* Among equal cards it prefers one that this process uses, since a context costs memory there. */
static opencl_card *choose_card(int capability)
{
    opencl_card *chosen = NULL;
    for (opencl_card *card = cards; card < cards + card_count; card++)
        if (card->capability == capability && (!chosen || driver_has_opened(card->uuid)))
            chosen = card;
    return chosen;
}

/* OpenCL's launches put a group's number and the grid's size in registers that CUDA's leave unset.
 */
static ag_status check_ptx(const char *ptx)
{
    if (!strstr(ptx, ".version"))
        return FAIL(AG_ERR_COMPILE, "the driver's compiler gave no PTX: install NVRTC");
    if (strstr(ptx, "%envreg"))
        return FAIL(AG_ERR_COMPILE,
                    "the kernel calls a function that works only under OpenCL (its PTX reads "
                    "%%envreg): do without it, or install NVRTC");
    return AG_OK;
}

/* The driver may fuse a `mul.f32` with an addition as it loads PTX, but not a `mul.rn.f32`. */
static ag_status forbid_contraction(const char *ptx, ag_binary *binary)
{
    static const char loose[] = "\tmul.f", rounded[] = "\tmul.rn.f";
    size_t bytes = strlen(ptx) + 1;
    for (const char *at = ptx; (at = strstr(at, loose)); at++)
        bytes += strlen(rounded) - strlen(loose);
    char *text = malloc(bytes), *end = text;
    if (!text)
        return FAIL_NO_MEMORY();
    for (const char *at; (at = strstr(ptx, loose)); ptx = at + strlen(loose))
        end = stpcpy(mempcpy(end, ptx, at - ptx), rounded);
    memcpy(end, ptx, strlen(ptx) + 1);
    *binary = (ag_binary){text, bytes, free};
    return AG_OK;
}

static ag_status take_ptx(cl_program program, ag_binary *binary)
{
    size_t bytes = 0;
    TRY(CL_CALL(GetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL));
    char *ptx = calloc(bytes + 1, 1);
    if (!ptx)
        return FAIL_NO_MEMORY();
    ag_status status =
        CL_CALL(GetProgramInfo, program, CL_PROGRAM_BINARIES, sizeof ptx, &ptx, NULL);
    if (status == AG_OK)
        status = check_ptx(ptx);
    if (status == AG_OK)
        status = forbid_contraction(ptx, binary);
    free(ptx);
    return status;
}

static ag_status build_ptx(const opencl_card *card, const char *source, ag_binary *binary)
{
    char options[sizeof OPENCL_ROUNDED_OPTIONS + 32];
    snprintf(options, sizeof options, OPENCL_ROUNDED_OPTIONS " -DAG_PTX_ARCH=%d0",
             card->capability);
    cl_int code;
    cl_program program = cl.CreateProgramWithSource(card->context, 1, &source, NULL, &code);
    TRY(opencl_status(code, "clCreateProgramWithSource"));
    TRY(opencl_build(program, card->id, "the NVIDIA driver's compiler", options));
    ag_status status = take_ptx(program, binary);
    cl.ReleaseProgram(program);
    return status;
}

static ag_status compile(const cuda_compiler *self, cuda_target target, const char *source,
                         ag_binary *binary)
{
    (void)self;
    opencl_card *card = choose_card(target.capability);
    TRY(context_acquire(card));
    ag_status status = build_ptx(card, source, binary);
    context_release(card);
    return status;
}

static ag_status describe_card(cl_platform_id platform, cl_device_id id, opencl_card *card)
{
    cl_uint major = 0, minor = 0;
    TRY(CL_CALL(GetDeviceInfo, id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, sizeof major, &major,
                NULL));
    TRY(CL_CALL(GetDeviceInfo, id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, sizeof minor, &minor,
                NULL));
    *card = (opencl_card){platform, id, .capability = (int)(10 * major + minor)};
    /* Without a UUID, the card is merely not preferred. */
    cl.GetDeviceInfo(id, CL_DEVICE_UUID_KHR, sizeof card->uuid, card->uuid, NULL);
    return AG_OK;
}

static ag_status list_cards(cl_platform_id platform, cuda_compiler *compiler)
{
    cl_device_id ids[ARRAY_LENGTH(cards)];
    cl_uint count = 0;
    TRY(CL_CALL(GetDeviceIDs, platform, CL_DEVICE_TYPE_GPU, ARRAY_LENGTH(ids), ids, &count));
    for (card_count = 0; card_count < count && card_count < ARRAY_LENGTH(ids); card_count++) {
        TRY(describe_card(platform, ids[card_count], &cards[card_count]));
        compiler->architectures[card_count] = cards[card_count].capability;
    }
    compiler->architecture_count = (int)card_count;

    char version[64] = "";
    TRY(CL_CALL(GetDeviceInfo, ids[0], CL_DRIVER_VERSION, sizeof version - 1, version, NULL));
    snprintf(compiler->name, sizeof compiler->name, "NVIDIA driver %s", version);
    return AG_OK;
}

ag_status driver_compiler_load(cuda_compiler *compiler)
{
    library_search search = {
        "nvidia-opencl", .sonames = {"libnvidia-opencl.so.1"},
        .remedy = "its library was not found: install the driver's OpenCL part, which Debian calls "
                  "nvidia-opencl-icd"};
    search_add_beside(&search, &installed_driver.libcuda);
    search_add_folder(&search, ON_LOADER_PATH);
    library lib;
    cl_platform_id platform;
    TRY(driver_check_second_context());
    TRY(library_find(&search, &lib));
    TRY(opencl_bind_driver(&lib, &platform));
    ag_status status = list_cards(platform, compiler);
    compiler->options = OPENCL_ROUNDED_OPTIONS;
    compiler->compile = compile;
    return status == AG_ERR_DEVICE ? AG_ERR_UNSUPPORTED : status;
}
