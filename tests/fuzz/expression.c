/* Evaluates a text on the CPU, with small arrays. It must give an array or a message, leave its
 * arguments as they were, and give back all of the device's memory. */
#include "core/runtime/queue.h"
#include "fuzz.h"

#include <anygpu/anygpu.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BUFFER_BYTES = 16 << 10, MAX_WORK = 1 << 13, MAX_JOBS = 2000 };

static const char *const inputs[][2] = {
    {"x", "linspace(-2, 3, 8, dtype=float32)"},
    {"a", "(arange(9.0).reshape(3, 3) % 4 + eye(3) * 5)"},
    {"b", "arange(24, dtype=int16).reshape(2, 3, 4) - 7"},
    {"z", "exp(1j * arange(12)).reshape(4, 3)"},
    {"i", "array([2, 0, -1])"},
    {"m", "arange(8) > 2"},
    {"h", "float16(1.5)"},
    {"o", "zeros((0, 3), uint8)"},
};

static ag_queue *queue;
static ag_arg args[ARRAY_LENGTH(inputs)];
static char contents[ARRAY_LENGTH(inputs)][256];
static int jobs_left;
static bool has_refused;

/* A short text may rightly ask for years of work and no memory, as sum(ones(10**18)) does. So the
 * first slots that a job is offered to refuse a large one. */
static ag_status admit(double work, int ndim, const int64_t *shape)
{
    for (int d = 0; d < ndim; d++)
        work *= (double)(shape[d] ? shape[d] : 1);
    has_refused = work > MAX_WORK || jobs_left-- <= 0;
    return has_refused ? AG_ERR_UNSUPPORTED : AG_DECLINED;
}

static ag_status admit_elementwise(ag_context *context, const ag_elementwise_job *job)
{
    (void)context;
    return admit(1, job->ndim, job->shape);
}

static ag_status admit_matmul(ag_context *context, const ag_matmul_job *job)
{
    (void)context;
    return admit((double)job->m * (double)job->n * (double)job->k, job->batch_ndim, job->batch);
}

static ag_status admit_linalg(ag_context *context, const ag_linalg_job *job)
{
    (void)context;
    return admit(8, AG_SHAPE(job->batch, job->m, job->n));
}

/* The list has no room for a fourth table, so the guard replaces any preferred kernels. */
static void guard(ag_domain domain)
{
    static const ag_plugin guards = {
        .elementwise = admit_elementwise, .matmul = admit_matmul, .linalg = admit_linalg};
    const ag_plugin **list = queue->implementations[domain];
    if (list[0] != &queue->portable->preferred) {
        list[2] = list[1];
        list[1] = list[0];
    }
    list[0] = &guards;
}

static size_t bytes_of(const ag_array *x)
{
    return ag_array_size(x) * ag_dtype_size(ag_array_dtype(x));
}

static void open_small_queue(void)
{
    EXPECT(ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = "cpu"), &queue) == AG_OK);
    for (size_t i = 0; i < ARRAY_LENGTH(inputs); i++) {
        ag_array *x = NULL;
        EXPECT(ag_eval(queue, inputs[i][1], 0, NULL, &x) == AG_OK);
        EXPECT(ag_download(x, contents[i], bytes_of(x)) == AG_OK);
        args[i] = (ag_arg){inputs[i][0], x, NULL};
    }
    guard(AG_DOMAIN_ELEMENTWISE);
    guard(AG_DOMAIN_MATMUL);
    guard(AG_DOMAIN_LINALG);
    queue->device->info.max_buffer_bytes = MAX_BUFFER_BYTES;
}

static uint64_t bytes_in_use(void)
{
    ag_queue_info usage = {.size = sizeof usage};
    EXPECT(ag_queue_trim(queue) == AG_OK && ag_queue_describe(queue, &usage) == AG_OK);
    return usage.bytes_in_use;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    static char fetched[MAX_BUFFER_BYTES];
    if (!queue)
        open_small_queue();
    uint64_t before = bytes_in_use();
    char *text = fuzz_copy(data, bytes);
    ag_array *result = NULL;
    jobs_left = MAX_JOBS;
    has_refused = false;
    ag_status status = ag_eval(queue, text, ARRAY_LENGTH(args), args, &result);
    free(text);

    EXPECT((status == AG_OK) == (result != NULL) && status != AG_DECLINED);
    if (result) {
        EXPECT(bytes_of(result) <= sizeof fetched);
        EXPECT(ag_download(result, fetched, bytes_of(result)) == AG_OK);
    } else {
        expect_message(ag_error_message());
        /* The device runs a text as a whole, so its failures have no place in it. */
        EXPECT(strncmp(ag_error_message(), "line ", 5) == 0 || status == AG_ERR_NO_MEMORY ||
               has_refused);
    }
    ag_array_release(result);
    EXPECT(bytes_in_use() == before);
    for (size_t i = 0; i < ARRAY_LENGTH(args); i++) {
        EXPECT(ag_download(args[i].array, fetched, bytes_of(args[i].array)) == AG_OK);
        EXPECT(memcmp(fetched, contents[i], bytes_of(args[i].array)) == 0);
    }
    return 0;
}
