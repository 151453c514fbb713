/* The smallest kernel of your own: y = a * x + y. */
#include "example.h"

static const char source[] =
    "AG_KERNEL void saxpy(ag_position i, float a, AG_GLOBAL const float *x, AG_GLOBAL float *y)\n"
    "{\n"
    "    y[i] = a * x[i] + y[i];\n"
    "}\n";

enum { N = 100000 };

int main(void)
{
    static float x[N], y[N];
    for (int i = 0; i < N; i++) {
        x[i] = (float)i;
        y[i] = 1;
    }

    ag_queue *queue = NULL;
    ag_kernel *saxpy = NULL;
    ag_array *device_x = NULL, *device_y = NULL;
    must(ag_queue_open(NULL, &queue));
    must(ag_kernel_create(queue, source, "saxpy", &saxpy));
    must(ag_upload(queue, x, sizeof x, AG_F32, AG_SHAPE(N), &device_x));
    must(ag_upload(queue, y, sizeof y, AG_F32, AG_SHAPE(N), &device_y));
    must(ag_kernel_launch(
        saxpy, AG_SHAPE(N),
        AG_ARGS(AG_REAL("a", 2), AG_ARRAY("x", device_x), AG_ARRAY("y", device_y))));
    must(ag_download(device_y, y, sizeof y));

    int wrong = 0;
    for (int i = 0; i < N; i++)
        wrong += y[i] != 2 * x[i] + 1;
    int status = verdict(queue, wrong, 0);

    ag_array_release(device_y);
    ag_array_release(device_x);
    ag_kernel_release(saxpy);
    ag_queue_release(queue);
    return status;
}
