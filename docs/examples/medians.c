/* Local memory and barriers: the median of each row of a matrix. A group of threads sorts a row
 * with a bitonic network, and keeps the middle. */
#include "example.h"

static const char source[] =
    "#define SLOTS 1024 /* a power of two, and no less than a row */\n"
    "\n"
    "AG_GROUP_KERNEL void medians(ag_position row, int length, AG_GLOBAL const float *x,\n"
    "                             AG_GLOBAL float *middle, AG_LOCAL float slots[SLOTS])\n"
    "{\n"
    "    AG_FOR_EACH (i, SLOTS)\n"
    "        slots[i] = i < length ? x[row * length + i] : INFINITY;\n"
    "    AG_BARRIER();\n"
    "    for (int run = 2; run <= SLOTS; run *= 2) {\n"
    "        for (int gap = run / 2; gap > 0; gap /= 2) {\n"
    "            AG_FOR_EACH (pair, SLOTS / 2) {\n"
    "                int i = 2 * pair - (pair & (gap - 1));\n"
    "                float a = slots[i], b = slots[i + gap];\n"
    "                bool swaps = i & run ? a < b : a > b;\n"
    "                slots[i] = swaps ? b : a;\n"
    "                slots[i + gap] = swaps ? a : b;\n"
    "            }\n"
    "            AG_BARRIER();\n"
    "        }\n"
    "    }\n"
    "    AG_FOR_EACH (once, 1)\n"
    "        middle[row] = slots[length / 2];\n"
    "}\n";

enum { ROWS = 50, LENGTH = 999 };

static int compare(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

int main(void)
{
    static float rows[ROWS][LENGTH], found[ROWS];
    for (int r = 0; r < ROWS; r++)
        for (int i = 0; i < LENGTH; i++)
            rows[r][i] = (float)drand48();

    ag_queue *queue = NULL;
    ag_kernel *medians = NULL;
    ag_array *x = NULL, *middle = NULL;
    must(ag_queue_open(NULL, &queue));
    must(ag_kernel_create(queue, source, "medians", &medians));
    must(ag_upload(queue, rows, sizeof rows, AG_F32, AG_SHAPE(ROWS, LENGTH), &x));
    must(ag_empty(queue, AG_F32, AG_SHAPE(ROWS), &middle));
    must(ag_kernel_launch(
        medians, AG_SHAPE(ROWS),
        AG_ARGS(AG_INT("length", LENGTH), AG_ARRAY("x", x), AG_ARRAY("middle", middle))));
    must(ag_download(middle, found, sizeof found));

    int wrong = 0;
    for (int r = 0; r < ROWS; r++) {
        qsort(rows[r], LENGTH, sizeof(float), compare);
        wrong += found[r] != rows[r][LENGTH / 2];
    }
    int status = verdict(queue, wrong, 0);

    ag_array_release(middle);
    ag_array_release(x);
    ag_kernel_release(medians);
    ag_queue_release(queue);
    return status;
}
