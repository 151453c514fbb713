#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_KEPT = 128 };

ag_queue *queue;
static ag_queue *cpu;
static ag_array *arrays[MAX_KEPT];
static ag_kernel *kernels[MAX_KEPT];
static int array_count, kernel_count;

void open_queues(void)
{
    static char selector[128] = "cpu"; /* lasts from test to test under CK_FORK=no */
    const char *tested = getenv("DEVICE_SELECTOR");
    if (tested && *tested)
        snprintf(selector, sizeof selector, "%s", tested);
    unsetenv("DEVICE_SELECTOR"); /* which would hide the CPU */
    queue = open_queue(selector);
    cpu = open_queue("cpu");
}

void close_queues(void)
{
    assert_ok(ag_queue_wait(queue));
    while (array_count > 0)
        ag_array_release(arrays[--array_count]);
    while (kernel_count > 0)
        ag_kernel_release(kernels[--kernel_count]);
    ag_queue_release(cpu);
    ag_queue_release(queue);
}

ag_kernel *kernel_from(const char *source, const char *name)
{
    ck_assert_int_lt(kernel_count, MAX_KEPT);
    assert_ok(ag_kernel_create(queue, source, name, &kernels[kernel_count]));
    return kernels[kernel_count++];
}

ag_array *array(const char *text)
{
    ck_assert_int_lt(array_count, MAX_KEPT);
    ag_array *value = evaluate(cpu, text);
    arrays[array_count] = NULL;
    assert_ok(ag_to_queue(value, queue, &arrays[array_count]));
    ag_array_release(value);
    return arrays[array_count++];
}

ag_array *sliced(const ag_array *x, int count, const ag_index *index)
{
    ck_assert_int_lt(array_count, MAX_KEPT);
    assert_ok(ag_slice(x, count, index, &arrays[array_count]));
    return arrays[array_count++];
}

void assert_all(const ag_array *x, const char *condition)
{
    ag_array *copy = NULL, *holds = NULL, *always = NULL;
    bool is_true = false;
    assert_ok(ag_to_queue(x, cpu, &copy));
    assert_ok(ag_eval(cpu, condition, AG_ARGS(AG_ARRAY("x", copy)), &holds));
    assert_ok(ag_all(holds, NULL, &always));
    assert_ok(ag_download(always, &is_true, sizeof is_true));
    ck_assert_msg(is_true, "it is false that %s", condition);
    ag_array_release(always);
    ag_array_release(holds);
    ag_array_release(copy);
}

ag_status launch_saxpy(const ag_kernel *saxpy, double a, const ag_array *x, const ag_array *y)
{
    return ag_kernel_launch(saxpy, AG_SHAPE(ag_array_size(y)),
                            AG_ARGS(AG_REAL("a", a), AG_ARRAY("x", x), AG_ARRAY("y", y)));
}

char *read_text(const char *path)
{
    char *text = NULL;
    size_t capacity = 0;
    FILE *file = fopen(path, "r");
    ck_assert_msg(file && getdelim(&text, &capacity, '\0', file) > 0, "cannot read %s", path);
    fclose(file);
    return text;
}

uint64_t kernels_compiled(void)
{
    ag_queue_info usage = {.size = sizeof usage};
    assert_ok(ag_queue_describe(queue, &usage));
    return usage.kernels_compiled;
}
