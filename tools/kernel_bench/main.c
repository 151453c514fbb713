/* Times users' kernels beside hand-written ones, having checked that they agree.
 *
 * Usage: against-openmp|against-cuda [SELECTOR of the device for the users' kernels] */
#include "rivals.h"

#include <anygpu/anygpu.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char source[] =
    "AG_KERNEL void add(ag_position i, AG_GLOBAL const float *x, AG_GLOBAL const float *y,\n"
    "                   AG_GLOBAL float *out)\n"
    "{\n"
    "    out[i] = x[i] + y[i];\n"
    "}\n"
    "AG_KERNEL void saxpy(ag_position i, float a, AG_GLOBAL const float *x, AG_GLOBAL float *out)\n"
    "{\n"
    "    out[i] = a * x[i] + out[i];\n"
    "}\n"
    "AG_KERNEL void stencil(ag_position i, ag_position j, int64_t width, float a,\n"
    "                       AG_GLOBAL const float *x, AG_GLOBAL float *out)\n"
    "{\n"
    "    int64_t at = (i + 1) * width + j + 1;\n"
    "    float around = x[at - width] + x[at - 1] + x[at + 1] + x[at + width];\n"
    "    out[at] = x[at] + a * (around - 4 * x[at]);\n"
    "}\n";

/* Small whole numbers, so that results are exact whether or not a compiler fuses operations. */
static const char scrambled[] = "float32((arange(n) + seed) * 2654435761 % 2**32 >> 20)";

enum { BATCHES = 9, MAX_CONTESTANTS = 8 };
#define BATCH_SECONDS 0.005

typedef struct contest {
    const problem *what;
    ag_kernel *kernel;
    ag_array *x, *y, *out; /* the user's kernel's, and the rivals' too where they share a device */
    ag_array *their_x, *their_y, *their_out;
    operands theirs;
} contest;

static void require(bool holds, const char *complaint)
{
    if (!holds) {
        fprintf(stderr, "%s\n", complaint);
        exit(EXIT_FAILURE);
    }
}

static void must(ag_status status)
{
    require(status == AG_OK, ag_error_message());
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static ag_status launch(const contest *c)
{
    const problem *p = c->what;
    const ag_arg a = AG_REAL("a", SCALE), x = AG_ARRAY("x", c->x), out = AG_ARRAY("out", c->out);
    if (strcmp(p->kernel, "stencil") == 0)
        return ag_kernel_launch(c->kernel, AG_SHAPE(p->rows - 2, p->columns - 2),
                                AG_ARGS(AG_INT("width", p->columns), a, x, out));
    const ag_arg other = strcmp(p->kernel, "add") == 0 ? (ag_arg)AG_ARRAY("y", c->y) : a;
    return ag_kernel_launch(c->kernel, AG_SHAPE(p->columns), AG_ARGS(other, x, out));
}

/* The time of one call of a rival, or of the user's kernel for NULL. */
static double run_batch(const contest *c, const rival *who, int calls)
{
    double start = seconds_now();
    for (int i = 0; i < calls; i++) {
        if (who)
            who->run(&c->theirs);
        else
            must(launch(c));
    }
    if (who)
        require(rivals_wait(), "a hand-written kernel failed");
    else
        must(ag_queue_wait(ag_array_queue(c->x)));
    return (seconds_now() - start) / calls;
}

/* Every contestant starts from out = y. */
static void check(contest *c, const rival *who)
{
    ag_queue *their_queue = ag_array_queue(c->their_x);
    ag_array *ours = NULL, *same = NULL;
    must(ag_copy(c->y, &c->out));
    run_batch(c, NULL, 1);
    must(ag_to_queue(c->out, their_queue, &ours));
    must(ag_copy(c->their_y, &c->their_out));
    must(ag_queue_wait(their_queue));
    run_batch(c, who, 1);

    bool agree = false;
    must(ag_eval(their_queue, "all(ours == theirs)",
                 AG_ARGS(AG_ARRAY("ours", ours), AG_ARRAY("theirs", c->their_out)), &same));
    must(ag_download(same, &agree, sizeof agree));
    require(agree, "the results differ");
    ag_array_release(same);
    ag_array_release(ours);
}

/* Makes an array for the rivals, and gives its address. */
static float *prepare(ag_queue *queue, ag_queue *their_queue, const problem *p, int seed,
                      ag_array **ours, ag_array **theirs)
{
    void *address = NULL;
    must(ag_eval(their_queue, scrambled,
                 AG_ARGS(AG_INT("n", p->rows * p->columns), AG_INT("seed", seed)), theirs));
    must(ag_array_get_native(*theirs, &address, NULL));
    if (queue == their_queue)
        *ours = ag_array_retain(*theirs);
    else
        must(ag_to_queue(*theirs, queue, ours));
    return address;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Contestants take turns, so that a change in the machine's speed touches them alike. */
static void race(contest *c)
{
    const rival *who[MAX_CONTESTANTS] = {NULL};
    int count = 1;
    for (const rival *r = rivals; r->kernel && count < MAX_CONTESTANTS; r++) {
        if (strcmp(r->kernel, c->what->kernel) == 0) {
            check(c, r);
            who[count++] = r;
        }
    }
    int calls = 2 + (int)(BATCH_SECONDS / run_batch(c, NULL, 4));
    double times[MAX_CONTESTANTS][BATCHES];
    for (int batch = 0; batch < BATCHES; batch++)
        for (int i = 0; i < count; i++)
            times[i][batch] = run_batch(c, who[i], calls);
    for (int i = 0; i < count; i++)
        qsort(times[i], BATCHES, sizeof(double), compare_times);
    for (int i = 1; i < count; i++) {
        double ours = times[0][BATCHES / 2], theirs = times[i][BATCHES / 2];
        printf("%-8s %5" PRId64 " x %-10" PRId64 " %8.4f %8.4f %5.0f%%  %s\n", c->what->kernel,
               c->what->rows, c->what->columns, 1e3 * ours, 1e3 * theirs, 100 * theirs / ours,
               who[i]->style);
    }
    fflush(stdout);
}

static void run_problem(ag_queue *queue, ag_queue *their_queue, const problem *p)
{
    contest c = {.what = p, .theirs = {p->rows, p->columns, NULL, NULL, NULL}};
    must(ag_kernel_create(queue, source, p->kernel, &c.kernel));
    c.theirs.x = prepare(queue, their_queue, p, 1, &c.x, &c.their_x);
    c.theirs.y = prepare(queue, their_queue, p, 77, &c.y, &c.their_y);
    c.theirs.out = prepare(queue, their_queue, p, 0, &c.out, &c.their_out);
    race(&c);
    ag_array *all[] = {c.x, c.y, c.out, c.their_x, c.their_y, c.their_out};
    for (size_t i = 0; i < sizeof all / sizeof all[0]; i++)
        ag_array_release(all[i]);
    ag_kernel_release(c.kernel);
}

int main(int argc, char **argv)
{
    ag_queue *queue = NULL, *their_queue = NULL;
    must(ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = rival_device), &their_queue));
    if (argc > 1)
        must(ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = argv[1]), &queue));
    else
        queue = ag_queue_retain(their_queue);
    printf("On %s (%s), in ms, the median of %d batches\n", ag_queue_device(queue)->id,
           ag_queue_device(queue)->name, BATCHES);
    printf("%-27s %8s %8s %6s\n", "", "anygpu", "by hand", "speed");
    for (const problem *p = problems; p->kernel; p++)
        run_problem(queue, their_queue, p);
    ag_queue_release(queue);
    ag_queue_release(their_queue);
}
