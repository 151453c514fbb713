/* A caller with plain memory. */
#include "caller.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

const int caller_dlpack_type = 1;

ag_native_queue caller_start(void)
{
    return (ag_native_queue){sizeof(ag_native_queue), .backend = "cpu"};
}

void *caller_alloc(const ag_native_queue *on, size_t bytes)
{
    (void)on;
    return malloc(bytes);
}

void caller_free(const ag_native_queue *on, void *freed)
{
    (void)on;
    free(freed);
}

void caller_write(const ag_native_queue *on, void *to, int64_t offset, const void *from,
                  size_t bytes)
{
    (void)on;
    memcpy((char *)to + offset, from, bytes);
}

void caller_read(const ag_native_queue *on, void *to, void *from, int64_t offset, size_t bytes)
{
    (void)on;
    memcpy(to, (char *)from + offset, bytes);
}

void caller_wait(const ag_native_queue *on)
{
    (void)on;
}

START_TEST(a_stream_is_refused)
{
    native.stream = &native;
    assert_fails(ag_queue_wrap(&native, NULL, &queue), AG_ERR_ARGUMENT, "no streams");
}
END_TEST

static const char *const readers[] = {
    "sin(x) + x[::-1]", "sum(x, axis=0)", "argmax(x)", "x.astype(float16).T * 2",
    "x @ x.T",          "x @ x[0]",       "rfft2(x)",  "fft(x, axis=0)",
};

/* Pooled blocks are rounded up, and would hide a read past an array's end. Nor is it written. */
START_TEST(nothing_is_touched_beyond_the_callers_memory)
{
    enum { ROWS = 7, COLUMNS = 13 };
    size_t page = getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_int_eq(mprotect(pages, page, PROT_READ), 0);
    ag_array *x, *result = NULL;
    assert_ok(ag_array_wrap(queue, pages + page - sizeof(float) * ROWS * COLUMNS, AG_F32,
                            AG_SHAPE(ROWS, COLUMNS), NULL, &x));
    assert_ok(ag_eval(queue, readers[_i], AG_ARGS(AG_ARRAY("x", x)), &result));
    ag_array_release(x);
    ag_array_release(result);
}
END_TEST

/* Both lie at one offset, but in buffers 64 bytes apart: they overlap, and are not in place. */
START_TEST(a_transform_may_be_written_over_part_of_its_input)
{
    enum { LINES = 40, LENGTH = 8 };
    _Alignas(64) float numbers[LINES + 1][LENGTH][2] = {{{0}}};
    for (int line = 0; line < LINES; line++)
        numbers[line][0][0] = (float)line;
    ag_array *x, *out;
    assert_ok(ag_array_wrap(queue, numbers[0], AG_C64, AG_SHAPE(LINES, LENGTH), NULL, &x));
    assert_ok(ag_array_wrap(queue, numbers[1], AG_C64, AG_SHAPE(LINES, LENGTH), NULL, &out));
    assert_ok(ag_fft(x, NULL, &out));
    for (int line = 0; line < LINES; line++)
        for (int bin = 0; bin < LENGTH; bin++)
            ck_assert_float_eq(numbers[line + 1][bin][0], line);
    ag_array_release(x);
    ag_array_release(out);
}
END_TEST

void add_vendor_tests(TCase *tests)
{
    tcase_add_test(tests, a_stream_is_refused);
    tcase_add_loop_test(tests, nothing_is_touched_beyond_the_callers_memory, 0,
                        ARRAY_LENGTH(readers));
    tcase_add_test(tests, a_transform_may_be_written_over_part_of_its_input);
}
