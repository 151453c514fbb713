/* Steps for users' kernels, the disk cache and packs. */
#include "scenario.h"
#include "scratch.h"
#include "sweep.h"

#include <string.h>
#include <unistd.h>

#define SCALE_KERNEL(factor)                                                                       \
    "AG_KERNEL void scale(ag_position i, float k, AG_GLOBAL float *x)\n"                           \
    "{\n"                                                                                          \
    "    x[i] *= k * " #factor ";\n"                                                               \
    "}\n"

/* The view is copied for the kernel, and copied back. */
static ag_status scale_view(trial *t)
{
    MAKE(t, even, ag_slice(input(t, "x"), AG_INDEX(AG_RANGE(0, 4, 2)), &even));
    MAKE_HANDLE(t->kernel, ag_kernel_create(t->queue, t->step->text, "scale", &t->kernel));
    TRY(ag_kernel_launch(t->kernel, AG_SHAPE(2), AG_ARGS(AG_REAL("k", 2), AG_ARRAY("x", even))));
    return expect_value(t, even, t->step->expected);
}

static ag_status report_mistake(trial *t)
{
    ag_status status = ag_kernel_create(t->queue, SCALE_KERNEL(unknown), "scale", &t->kernel);
    EXPECT(status != AG_OK && !t->kernel);
    return status == AG_ERR_COMPILE && strstr(ag_error_message(), "unknown") ? AG_OK : status;
}

static ag_status make_pack(trial *t)
{
    const ag_device *device = ag_queue_device(t->queue);
    const char *source = SCALE_KERNEL(1), *expression = "x = empty(64, float32); x * 2";
    const ag_pack_recipe *recipe =
        AG_OPTIONS(ag_pack_recipe, .backend = device->backend, .target = device->target,
                   .expressions = &expression, .expression_count = device->type != AG_DEVICE_CPU,
                   .kernel_sources = &source, .kernel_source_count = 1, .omit_generic = true);
    const char *path = scratch_pack_path();
    unlink(path);
    ag_status status = ag_precompile(recipe, path);
    EXPECT((access(path, F_OK) == 0) == (status == AG_OK));
    TRY(status);
    MAKE_HANDLE(t->pack, ag_pack_open(path, &t->pack));
    EXPECT(t->pack->module_count == 1 + recipe->expression_count);
    EXPECT(strcmp(t->pack->recipe->kernel_sources[0], source) == 0);
    return ag_pack_verify(t->pack);
}

static ag_status survey_cache(trial *t)
{
    (void)t;
    ag_cache_info info = {.size = sizeof info};
    TRY(ag_cache_describe(&info));
    EXPECT(info.module_count > 0);
    return AG_OK;
}

const step kernel_steps[] = {
    {"kernels", "cached-kernel", scale_view, .text = SCALE_KERNEL(1), .expected = "[22, 42]"},
    {"kernels", "pack", .run = make_pack},
    {"kernels", "cache", .run = survey_cache},
    {"compiler", "new-kernel", scale_view, SCALE_KERNEL(2), "[44, 84]", .has_empty_cache = true},
    {"compiler", "bad-kernel", .run = report_mistake},
    {0},
};
