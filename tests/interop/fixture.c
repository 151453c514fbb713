/* A caller's queue and buffer, which each test starts with. */
#include "caller.h"

ag_native_queue native;
ag_queue *queue;
void *buffer;

static void start(void)
{
    static float ramp[BUFFER_LENGTH];
    for (int i = 0; i < BUFFER_LENGTH; i++)
        ramp[i] = (float)i;
    native = caller_start();
    buffer = caller_alloc(&native, sizeof ramp);
    caller_write(&native, buffer, 0, ramp, sizeof ramp);
    assert_ok(ag_queue_wrap(&native, NULL, &queue));
}

static void finish(void)
{
    ag_queue_release(queue);
    caller_wait(&native);
    caller_free(&native, buffer);
}

ag_array *wrap_floats(int ndim, const int64_t *shape, const ag_wrap_options *options)
{
    ag_array *x;
    assert_ok(ag_array_wrap(queue, buffer, AG_F32, ndim, shape, options, &x));
    return x;
}

void assert_holds(const ag_native_queue *on, void *in, int64_t offset, int count,
                  const double *expected)
{
    float found[BUFFER_LENGTH];
    caller_read(on, found, in, offset, count * sizeof *found);
    caller_wait(on);
    for (int i = 0; i < count; i++)
        ck_assert_msg(found[i] == expected[i], "[%d] is %g, not %g", i, found[i], expected[i]);
}

void count_release(void *count)
{
    ++*(int *)count;
}

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("interop", &tests);
    tcase_add_checked_fixture(tests, start, finish);
    add_stream_tests(tests);
    add_array_tests(tests);
    add_dlpack_tests(tests);
    add_vendor_tests(tests);
    return suite;
}
