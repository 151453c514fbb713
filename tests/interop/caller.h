/* A program with GPU code of its own. Each caller_*.c plays it through one vendor's API, and the
 * tests of streams.c, arrays.c and dlpack.c run with each. */
#ifndef TESTS_INTEROP_CALLER_H
#define TESTS_INTEROP_CALLER_H

#include "tests/support/support.h"

/* Makes a stream, and where the vendor's programs do, a context for it. */
ag_native_queue caller_start(void);

/* The rest take the caller's stream or one of anygpu's. Copies are only enqueued. */
void *caller_alloc(const ag_native_queue *on, size_t bytes);
void caller_free(const ag_native_queue *on, void *freed);
void caller_write(const ag_native_queue *on, void *to, int64_t offset, const void *from,
                  size_t bytes);
void caller_read(const ag_native_queue *on, void *to, void *from, int64_t offset, size_t bytes);
void caller_wait(const ag_native_queue *on);

extern const int caller_dlpack_type;

/* Adds the tests that only this vendor has. */
void add_vendor_tests(TCase *tests);

/* fixture.c: before each test, the caller starts, and its stream is wrapped. Its buffer holds the
 * float32 values from 0 up, once its stream gets there. */

enum { BUFFER_LENGTH = 64 };

extern ag_native_queue native;
extern ag_queue *queue;
extern void *buffer;

/* A float32 array in that buffer. */
ag_array *wrap_floats(int ndim, const int64_t *shape, const ag_wrap_options *options);

/* The caller finds these float32 values in a buffer, from a byte on. */
void assert_holds(const ag_native_queue *on, void *in, int64_t offset, int count,
                  const double *expected);

/* An ag_release_fn that adds 1 to an int. */
void count_release(void *count);

void add_stream_tests(TCase *tests);
void add_array_tests(TCase *tests);
void add_dlpack_tests(TCase *tests);

#endif
