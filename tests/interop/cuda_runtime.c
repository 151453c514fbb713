/* A program of CUDA's runtime hands anygpu its own stream and memory. It needs an NVIDIA GPU, and
 * exits with 77 without one. Such machines may lack Check, so it does not use that. */
#include <anygpu/anygpu.h>
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { COUNT = 1 << 20, BYTES = COUNT * sizeof(float) };

#define EXPECT(condition) ((condition) ? (void)0 : fail(__LINE__, #condition))
#define SUCCEEDS(call) EXPECT((call) == 0)

/* The driver is opened at run time, so that the program starts where there is none. */
#define DRIVER(function) ((__typeof__(function) *)dlsym(driver, TEXT(function)))
#define TEXT(name) #name

static void *driver;
static CUcontext callers_context;
static float *on_host; /* pinned */

static _Noreturn void fail(int line, const char *condition)
{
    fprintf(stderr, "line %d: %s (anygpu: \"%s\"; CUDA: %s)\n", line, condition, ag_error_message(),
            cudaGetErrorName(cudaGetLastError()));
    exit(EXIT_FAILURE);
}

static CUcontext current_context(void)
{
    CUcontext context;
    SUCCEEDS(DRIVER(cuCtxGetCurrent)(&context));
    return context;
}

/* Every call to anygpu goes through this. */
#define CALL(call) (SUCCEEDS(call), EXPECT(current_context() == callers_context))

static ag_status wrap_stream(void *stream, ag_queue **queue)
{
    return ag_queue_wrap(AG_OPTIONS(ag_native_queue, .backend = "cuda", .stream = stream), NULL,
                         queue);
}

static void hold_stream(void *is_open)
{
    while (!*(atomic_bool *)is_open)
        usleep(100);
}

static void count_release(void *count)
{
    ++*(int *)count;
}

/* The stream is held shut while all is enqueued, so nothing can be right by luck, and a call that
 * waits never returns. The array starts at an odd element. */
static void work_in_place(const char *what, cudaStream_t stream, float *memory)
{
    ag_queue *queue;
    ag_array *x;
    void *found;
    int releases = 0;
    CALL(wrap_stream(stream, &queue));
    CALL(ag_array_wrap(
        queue, memory + 1, AG_F32, AG_SHAPE(COUNT - 1),
        AG_OPTIONS(ag_wrap_options, .release = count_release, .release_data = &releases), &x));
    CALL(ag_array_get_native(x, &found, NULL));
    EXPECT(found == memory + 1);
    CALL(ag_eval(queue, "2 * x + 1", AG_ARGS(AG_ARRAY("x", x)), &x)); /* loads the kernel */
    CALL(ag_queue_wait(queue));

    atomic_bool is_open = false;
    for (int i = 0; i < COUNT; i++)
        on_host[i] = (float)i;
    SUCCEEDS(cudaLaunchHostFunc(stream, hold_stream, &is_open));
    SUCCEEDS(cudaMemcpyAsync(memory, on_host, BYTES, cudaMemcpyDefault, stream));
    CALL(ag_eval(queue, "2 * x + 1", AG_ARGS(AG_ARRAY("x", x)), &x));
    SUCCEEDS(cudaMemcpyAsync(on_host, memory, BYTES, cudaMemcpyDefault, stream));
    ag_array_release(x);
    EXPECT(releases == 0);
    is_open = true;
    SUCCEEDS(cudaStreamSynchronize(stream));
    for (int i = 0; i < COUNT; i++)
        EXPECT(on_host[i] == (float)(i ? 2 * i + 1 : 0));

    ag_queue_info usage = {.size = sizeof usage};
    CALL(ag_queue_describe(queue, &usage));
    EXPECT(usage.device_allocations == 0);
    ag_queue_release(queue);
    EXPECT(releases == 1 && current_context() == callers_context);
    SUCCEEDS(cudaStreamQuery(stream));
    printf("in place: %s\n", what);
}

/* Copies, cuBLAS and cuFFT, none of which may assume more than an element's alignment. */
static void use_libraries(const char *what, cudaStream_t stream, float *memory)
{
    ag_queue *queue;
    ag_array *x;
    float numbers[4] = {1, 2, 3, 4};
    CALL(wrap_stream(stream, &queue));
    CALL(ag_array_wrap(queue, memory + 1, AG_F32, AG_SHAPE(2, 2), NULL, &x));
    CALL(ag_upload(queue, numbers, sizeof numbers, AG_F32, AG_SHAPE(2, 2), &x));
    CALL(ag_eval(queue, "irfft(rfft(x)) @ x", AG_ARGS(AG_ARRAY("x", x)), &x));
    CALL(ag_download(x, numbers, sizeof numbers));
    EXPECT(numbers[0] == 7 && numbers[1] == 10 && numbers[2] == 15 && numbers[3] == 22);
    ag_array_release(x);
    ag_queue_release(queue);
    printf("libraries: %s\n", what);
}

static void expect_refusal(ag_status status, const char *words)
{
    EXPECT(status == AG_ERR_ARGUMENT && strstr(ag_error_message(), words));
    printf("refused: %s\n", ag_error_message());
}

static void meet_wrong_memory(ag_queue *queue, float *memory)
{
    ag_array *x;
    float pageable[4];
    expect_refusal(ag_array_wrap(queue, pageable, AG_F32, AG_SHAPE(4), NULL, &x), "ag_upload");
    expect_refusal(ag_array_wrap(queue, memory, AG_F32, AG_SHAPE(COUNT + 1), NULL, &x),
                   "ends after");
}

static void meet_another_context(ag_queue *queue)
{
    CUcontext other;
    CUstream stream;
    void *memory;
    CUresult (*create)(CUcontext *, unsigned, CUdevice) = dlsym(driver, "cuCtxCreate_v2");
    SUCCEEDS(create(&other, 0, 0));
    SUCCEEDS(DRIVER(cuStreamCreate)(&stream, 0));
    SUCCEEDS(DRIVER(cuMemAlloc)((CUdeviceptr *)&memory, 16));

    ag_queue *never;
    ag_array *x = NULL;
    expect_refusal(wrap_stream(stream, &never), "primary");
    expect_refusal(ag_array_wrap(queue, memory, AG_F32, AG_SHAPE(4), NULL, &x), "primary");
    callers_context = other;
    CALL(ag_eval(queue, "2 * arange(4)", 0, NULL, &x));
    CALL(ag_queue_wait(queue));
    ag_array_release(x);
}

int main(void)
{
    int gpus = 0;
    if (cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) {
        puts("skipped: there is no NVIDIA GPU");
        return 77;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    driver = dlopen("libcuda.so.1", RTLD_NOW);
    cudaStream_t stream;
    void *plain, *pooled, *managed, *pinned;
    SUCCEEDS(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    SUCCEEDS(cudaMallocHost((void **)&on_host, BYTES));
    SUCCEEDS(cudaMalloc(&plain, BYTES));
    SUCCEEDS(cudaMallocAsync(&pooled, BYTES, stream));
    SUCCEEDS(cudaMallocManaged(&managed, BYTES, cudaMemAttachGlobal));
    SUCCEEDS(cudaMallocHost(&pinned, BYTES));
    callers_context = current_context();

    work_in_place("cudaMalloc", stream, plain);
    work_in_place("the default stream", NULL, plain);
    work_in_place("cudaStreamLegacy", cudaStreamLegacy, plain);
    work_in_place("cudaMallocAsync", stream, pooled);
    work_in_place("cudaMallocManaged", stream, managed);
    use_libraries("cudaMalloc", stream, plain);
    use_libraries("the default stream", NULL, plain);
    use_libraries("cudaMallocManaged", stream, managed);
    use_libraries("cudaMallocHost", stream, pinned);

    ag_queue *queue;
    expect_refusal(wrap_stream(cudaStreamPerThread, &queue), "per-thread");
    CALL(wrap_stream(stream, &queue));
    meet_wrong_memory(queue, plain);
    SUCCEEDS(cudaGetLastError());
    meet_another_context(queue);
    ag_queue_release(queue);
    return EXIT_SUCCESS;
}
