/* Steps for users' kernels, the disk cache and packs. */
#include "scenario.h"
#include "scratch.h"
#include "sweep.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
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

/* A fault may cost the compiler's log. */
static ag_status report_mistake(trial *t)
{
    ag_status status = ag_kernel_create(t->queue, SCALE_KERNEL(unknown), "scale", &t->kernel);
    EXPECT(status != AG_OK && !t->kernel);
    if (status != AG_ERR_COMPILE)
        return status;
    EXPECT(strstr(ag_error_message(), "unknown") || !faults_are_paused());
    return AG_OK;
}

static ag_status build_pack(const ag_device *device, const char *path)
{
    const char *source = SCALE_KERNEL(1), *expression = "x = empty(64, float32); x * 2";
    const ag_pack_recipe *recipe =
        AG_OPTIONS(ag_pack_recipe, .backend = device->backend, .target = device->target,
                   .expressions = &expression, .expression_count = device->type != AG_DEVICE_CPU,
                   .kernel_sources = &source, .kernel_source_count = 1, .omit_generic = true);
    return ag_precompile(recipe, path);
}

static ag_status make_pack(trial *t)
{
    const char *path = scratch_pack_path();
    unlink(path);
    ag_status status = build_pack(ag_queue_device(t->queue), path);
    EXPECT((access(path, F_OK) == 0) == (status == AG_OK));
    TRY(status);
    MAKE_HANDLE(t->pack, ag_pack_open(path, &t->pack));
    EXPECT(t->pack->module_count == 1 + t->pack->recipe->expression_count);
    EXPECT(strcmp(t->pack->recipe->kernel_sources[0], SCALE_KERNEL(1)) == 0);
    return ag_pack_verify(t->pack);
}

/* Built by another process, since this one must not have looked for plugins yet. */
static void install_pack(void)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/scale.agpack", scratch_path(SCRATCH_KEPT));
    const ag_device *device;
    size_t count;
    if (access(path, F_OK) != 0 && fork() == 0) {
        if (ag_devices(NULL, &device, 1, &count) != AG_OK || build_pack(device, path) != AG_OK)
            run_fails("no pack was built: %s", ag_error_message());
        _exit(EXIT_SUCCESS);
    }
    wait(NULL);
    scratch_empty();
    setenv("ANYGPU_PLUGIN_PATH", scratch_path(SCRATCH_KEPT), 1);
    EXPECT(access(path, F_OK) == 0 && ag_devices(NULL, &device, 1, &count) == AG_OK);
}

/* With no cache and no compiler, only the pack can serve. */
static ag_status run_from_pack(trial *t)
{
    bool was_paused = faults_pause(true);
    install_pack();
    faults_pause(was_paused);
    const ag_queue_options *options = AG_OPTIONS(ag_queue_options, .compile = AG_COMPILE_NEVER);
    MAKE_HANDLE(t->other_queue, ag_queue_open(options, &t->other_queue));
    MAKE_HANDLE(t->kernel, ag_kernel_create(t->other_queue, SCALE_KERNEL(1), "scale", &t->kernel));
    float value = 3;
    MAKE(t, x, ag_upload(t->other_queue, &value, sizeof value, AG_F32, AG_SHAPE(1), &x));
    TRY(ag_kernel_launch(t->kernel, AG_SHAPE(1), AG_ARGS(AG_REAL("k", 2), AG_ARRAY("x", x))));
    TRY(ag_download(x, &value, sizeof value));
    EXPECT(value == 6);
    return AG_OK;
}

static ag_status survey_cache(trial *t)
{
    (void)t;
    ag_cache_info info = {.size = sizeof info};
    TRY(ag_cache_describe(&info));
    EXPECT(info.module_count > 0);
    return AG_OK;
}

/* These come first of all. */
const step installed_pack_steps[] = {
    {"installed", "from-pack", run_from_pack, .needs_no_queue = true, .has_empty_cache = true},
    {0},
};

const step kernel_steps[] = {
    {"kernels", "cached-kernel", scale_view, .text = SCALE_KERNEL(1), .expected = "[22, 42]"},
    {"kernels", "pack", .run = make_pack},
    {"kernels", "cache", .run = survey_cache},
    {"compiler", "new-kernel", scale_view, SCALE_KERNEL(2), "[44, 84]", .has_empty_cache = true},
    {"compiler", "bad-kernel", .run = report_mistake},
    {0},
};
