// The headers and their convenience macros, from C++.
#include <anygpu/anygpu.h>
#include <anygpu/plugin.h>

#include <cstdio>
#include <vector>

int main()
{
    std::vector<float> values = {1, 2, 3, 4};
    size_t side = 2;
    ag_queue *queue = nullptr;
    ag_array *x = nullptr, *row = nullptr, *both = nullptr, *sums = nullptr, *y = nullptr;
    float result[2] = {};
    bool failed =
        ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = "cpu"), &queue) ||
        ag_upload(queue, values.data(), 4 * sizeof(float), AG_F32, AG_SHAPE(side, 2), &x) ||
        ag_slice(x, AG_INDEX(AG_NEW_AXIS, AG_AT(1), AG_ALL), &row) ||
        ag_concatenate(AG_ARRAYS(x, row), 0, &both) ||
        ag_sum(both, AG_OPTIONS(ag_reduce_options, AG_AXES(0)), &sums) ||
        ag_eval_outputs(queue, "y = s * k + n",
                        AG_ARGS(AG_ARRAY("s", sums), AG_REAL("k", 0.5), AG_INT("n", side)), nullptr,
                        AG_OUTPUTS(AG_OUTPUT("y", &y))) ||
        ag_download(y, result, sizeof result);
    if (failed)
        std::fprintf(stderr, "%s\n", ag_error_message());
    for (ag_array *array : {x, row, both, sums, y})
        ag_array_release(array);
    ag_queue_release(queue);
    return failed || result[0] != 5.5F || result[1] != 7;
}
