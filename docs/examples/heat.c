/* A stencil: heat spreads over a plate whose edges are held at zero.
 *
 * The plate starts as one sine wave along each side. Every step then scales it by a known factor.
 */
#include "example.h"

#include <math.h>

/* Its positions are the plate's inner points. */
static const char source[] =
    "AG_KERNEL void diffuse(ag_position i, ag_position j, int64_t width, float rate,\n"
    "                       AG_GLOBAL const float *old, AG_GLOBAL float *new)\n"
    "{\n"
    "    int64_t at = (i + 1) * width + j + 1;\n"
    "    float around = old[at - width] + old[at - 1] + old[at + 1] + old[at + width];\n"
    "    new[at] = old[at] + rate * (around - 4 * old[at]);\n"
    "}\n";

enum { HEIGHT = 61, WIDTH = 91, STEPS = 200 };
#define RATE 0.2

int main(void)
{
    ag_queue *queue = NULL;
    ag_kernel *diffuse = NULL;
    must(ag_queue_open(NULL, &queue));
    must(ag_kernel_create(queue, source, "diffuse", &diffuse));

    const double down = 2 * M_PI / (HEIGHT - 1), across = 2 * M_PI / (WIDTH - 1);
    static float wave[HEIGHT][WIDTH];
    for (int i = 1; i < HEIGHT - 1; i++)
        for (int j = 1; j < WIDTH - 1; j++)
            wave[i][j] = (float)(sin(down * i) * sin(across * j));
    ag_array *start = NULL, *plates[2] = {NULL, NULL};
    must(ag_upload(queue, wave, sizeof wave, AG_F32, AG_SHAPE(HEIGHT, WIDTH), &start));
    must(ag_copy(start, &plates[0]));
    must(ag_copy(start, &plates[1]));

    for (int step = 0; step < STEPS; step++)
        must(ag_kernel_launch(diffuse, AG_SHAPE(HEIGHT - 2, WIDTH - 2),
                              AG_ARGS(AG_INT("width", WIDTH), AG_REAL("rate", RATE),
                                      AG_ARRAY("old", plates[step % 2]),
                                      AG_ARRAY("new", plates[1 - step % 2]))));

    double factor = 1 - RATE * (4 - 2 * cos(down) - 2 * cos(across));
    float error = measure(queue, "max(abs(plate - start * decay))",
                          AG_ARGS(AG_ARRAY("plate", plates[STEPS % 2]), AG_ARRAY("start", start),
                                  AG_REAL("decay", pow(factor, STEPS))));
    int status = verdict(queue, error, 1e-5);

    ag_array_release(plates[1]);
    ag_array_release(plates[0]);
    ag_array_release(start);
    ag_kernel_release(diffuse);
    ag_queue_release(queue);
    return status;
}
