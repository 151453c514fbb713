/* Times a first result, and a whole process, in fresh processes on the selected device. Where there
 * is an NVIDIA driver, it also times a process that only starts that. */
#include <anygpu/anygpu.h>
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { RUNS = 7, LENGTH = 1024 };
enum { FIRST, SECOND, PROCESS, DRIVER, FIGURES };

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static void require(bool holds, const char *otherwise)
{
    if (!holds) {
        fprintf(stderr, "%s\n", otherwise);
        exit(1);
    }
}

static void check(ag_status status)
{
    require(status == AG_OK, ag_error_message());
}

/* Until the result is on the host. */
static double time_expression(const char *text, const ag_array *a, float last)
{
    float values[LENGTH];
    ag_array *result = NULL;
    double start = milliseconds();
    check(ag_eval(ag_array_queue(a), text, AG_ARGS(AG_ARRAY("a", a)), &result));
    check(ag_download(result, values, sizeof values));
    double taken = milliseconds() - start;
    require(fabsf(values[LENGTH - 1] - last) < 1e-5F, "the result is wrong");
    ag_array_release(result);
    return taken;
}

static int evaluate(void)
{
    float values[LENGTH];
    for (int i = 0; i < LENGTH; i++)
        values[i] = (float)(i + 1) / LENGTH;
    ag_queue *queue;
    ag_array *a = NULL;
    check(ag_queue_open(NULL, &queue));
    check(ag_upload(queue, values, sizeof values, AG_F32, AG_SHAPE(LENGTH), &a));
    double taken[] = {
        [FIRST] = time_expression("exp(-a*a) * sin(a) + 0.5*a", a, expf(-1) * sinf(1) + 0.5F),
        [SECOND] = time_expression("tanh(a) / (2 + cos(a))", a, tanhf(1) / (2 + cosf(1))),
    };
    ag_array_release(a);
    ag_queue_release(queue);
    return fwrite(taken, sizeof taken, 1, stdout) != 1;
}

static int start_driver(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW), *context;
    int (*init)(unsigned), (*retain)(void **, int);
    if (!driver)
        return 1;
    *(void **)&init = dlsym(driver, "cuInit");
    *(void **)&retain = dlsym(driver, "cuDevicePrimaryCtxRetain");
    return init(0) != 0 || retain(&context, 0) != 0;
}

/* Runs this program in a mode, and returns the time that it took, or NAN if it failed. */
static double time_process(const char *mode, double *figures, size_t bytes)
{
    int ends[2], status;
    require(pipe(ends) == 0, "cannot make a pipe");
    double start = milliseconds();
    pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDOUT_FILENO);
        execl("/proc/self/exe", "bench_start", mode, NULL);
        _exit(1);
    }
    close(ends[1]);
    bool worked = read(ends[0], figures, bytes) == (ssize_t)bytes;
    worked &= waitpid(child, &status, 0) == child && status == 0;
    close(ends[0]);
    return worked ? milliseconds() - start : NAN;
}

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

int main(int argc, char **argv)
{
    static const char *const names[FIGURES] = {"first result", "a second new expression",
                                               "whole process", "NVIDIA's driver alone"};
    if (argc > 1)
        return strcmp(argv[1], "driver") == 0 ? start_driver() : evaluate();

    setenv("ANYGPU_CACHE_DIR", "/dev/null", 1);
    double times[FIGURES][RUNS];
    for (int run = 0; run < RUNS; run++) {
        double figures[FIGURES];
        figures[PROCESS] = time_process("evaluate", figures, PROCESS * sizeof *figures);
        require(!isnan(figures[PROCESS]), "the evaluating process failed");
        figures[DRIVER] = time_process("driver", figures, 0);
        for (int i = 0; i < FIGURES; i++)
            times[i][run] = figures[i];
    }
    printf("Milliseconds, with no kernel cache: the median of %d, the least and the most\n", RUNS);
    for (int i = 0; i < FIGURES && !isnan(times[i][0]); i++) {
        qsort(times[i], RUNS, sizeof times[i][0], compare);
        printf("%-24s %9.3f %9.3f %9.3f\n", names[i], times[i][RUNS / 2], times[i][0],
               times[i][RUNS - 1]);
    }
    return 0;
}
