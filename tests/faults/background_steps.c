/* Steps that compile on other threads. They run on the toy back end in TOY_FOLDER, whose kernels do
 * nothing, and so need a process that has not looked for plugins. */
#include "scenario.h"
#include "scratch.h"
#include "sweep.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool ran_bytecode;

static void note_step(void *data, const char *job, const char *implementation)
{
    (void)data, (void)job;
    ran_bytecode |= strstr(implementation, "bytecode") != NULL;
}

static void open_toy(trial *t, bool has_pack)
{
    bool was_paused = faults_pause(true);
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s:%s", scratch_path(SCRATCH_KEPT), getenv("TOY_FOLDER"));
    setenv("ANYGPU_PLUGIN_PATH", path, 1);
    setenv("DEVICE_SELECTOR", "toy", 1);
    setenv("MOCK_toy", "gpu", 1);
    snprintf(path, sizeof path, "%s/toy.agpack", scratch_path(SCRATCH_KEPT));
    if (!has_pack)
        setenv("ANYGPU_DISABLE", "packs", 1);
    else if (access(path, F_OK) != 0 && fork() == 0)
        _exit(ag_precompile(AG_OPTIONS(ag_pack_recipe, .backend = "toy", .target = "t2"), path));
    wait(NULL);
    scratch_empty();
    EXPECT(ag_queue_open(AG_OPTIONS(ag_queue_options, .trace = note_step), &t->other_queue) ==
           AG_OK);
    faults_pause(was_paused);
}

/* That folder has two links, and one more for each thread. */
static void wait_for_other_threads(void)
{
    for (struct stat about; stat("/proc/self/task", &about) == 0 && about.st_nlink > 3;)
        usleep(100);
}

static ag_status call(trial *t)
{
    ag_array *value = NULL;
    ran_bytecode = false;
    ag_status status = ag_eval(t->other_queue, t->step->text, 0, NULL, &value);
    ag_array_release(value);
    wait_for_other_threads();
    return status;
}

/* The work is so large that its second call is due. */
static ag_status specialise(trial *t)
{
    open_toy(t, true);
    for (int i = 0; i < 3; i++)
        TRY(call(t));
    EXPECT(!ran_bytecode || !faults_are_paused());
    return AG_OK;
}

static ag_status compile_side_by_side(trial *t)
{
    open_toy(t, false);
    return call(t);
}

const step background_steps[] = {
    {"background", "specialise", specialise,
     "sum(sin(broadcast_to(empty(1024, float32), (65536, 1024, 1024))), axis=(1, 2))",
     .needs_no_queue = true, .has_empty_cache = true, .must_be_named = true},
    {"background", "side-by-side", compile_side_by_side,
     "cos(cumsum(sin(empty((8, 8), float32)), axis=0))", .needs_no_queue = true,
     .has_empty_cache = true, .must_be_named = true},
    {0},
};
