#include "work.h"

#include <math.h>
#include <stdlib.h>

#define BATCH "b = x[:12, :12] * ones((n, 1, 1), float32); "

/* The elements of each result add up to n^n_power k^k_power. */
static const struct {
    const char *text;
    double n_power, k_power;
} works[] = {
    {"x * k", 1, 2},
    {"sum(sin(x - x) + x)", 1, 1},
    {"x[:12] @ x[:, :1]", 0, 2},
    {"x @ x", 1, 2},
    {BATCH "(b @ b)[:, 0, 0]", 1, 2},
    {"irfft(rfft(x), n)", 1, 1},
    {"ifft(fft(x) * x[0])", 1, 2},
    {BATCH "inv(b)[:, 0, 0]", 1, -1},
    {BATCH "cholesky(b)[:, 0, 0]", 1, 0.5},
    {"eigvalsh(x[:12, :12])[0]", 0, 1},
    {"svdvals(x[:12, :12])[0]", 0, 1},
    {"cumsum(x, 1)[:, -1]", 1, 1},
    {"sort(x)[:, -1]", 1, 1},
    {"searchsorted(diagonal(x), x[0], side='right')", 1, 0},
    {"take(x, [1], 1)", 0, 1},
    {"bincount(arange(n))", 1, 0},
    {"integers(k, k + 1, n)", 1, 1},
    {"idct(dct(x))", 1, 1},
    {"convolve(x[0], x[1])", 0, 2},
    {"t = exp(x / k - max(x / k, 1)[:, None]); t / sum(t, 1)[:, None]", 1, 0},
    {"x[1:] = x[:-1]; x[0] += roll(x[1], 1); x[0] /= 2; x", 1, 1},
};

const int work_count = ARRAY_LENGTH(works);

const char kernel_source[] =
    "AG_KERNEL void scale(ag_position i, float k, AG_GLOBAL float *x) { x[i] *= k; }";

ag_queue *new_queue(const char *selector)
{
    ag_queue *queue = NULL;
    require_ok(ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = selector), &queue));
    return queue;
}

ag_queue *new_deferred_queue(const char *selector)
{
    ag_queue *queue = NULL;
    require_ok(ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = selector, .deferred = true),
                             &queue));
    return queue;
}

ag_array *scaled_identity(ag_queue *queue, int n, int k)
{
    size_t count = (size_t)n * n;
    float *elements = calloc(count, sizeof *elements);
    require(elements);
    for (size_t i = 0; i < count; i += n + 1)
        elements[i] = (float)k;
    ag_array *x = NULL;
    require_ok(ag_upload(queue, elements, count * sizeof *elements, AG_F32, AG_SHAPE(n, n), &x));
    free(elements);
    return x;
}

/* The toy plugin's kernels do nothing, so only the host's side of its work can be judged. */
static bool computes(const ag_queue *queue)
{
    return strcmp(ag_queue_device(queue)->backend, "toy") != 0;
}

void require_sum(const ag_array *x, double wanted)
{
    bool is_whole = ag_array_dtype(x) == AG_I64;
    size_t bytes = ag_array_size(x) * ag_dtype_size(ag_array_dtype(x));
    void *elements = malloc(bytes);
    require(elements);
    require_ok(ag_download(x, elements, bytes));
    double sum = 0;
    for (size_t i = 0; i < bytes / (is_whole ? sizeof(int64_t) : sizeof(float)); i++)
        sum += is_whole ? (double)((int64_t *)elements)[i] : ((float *)elements)[i];
    free(elements);
    if (computes(ag_array_queue(x)) && !(fabs(sum - wanted) <= 1e-4 * wanted))
        ck_abort_msg("a result adds up to %.9g, not %.9g", sum, wanted);
}

void do_work(ag_queue *queue, int which, int n, int k)
{
    ag_array *x = scaled_identity(queue, n, k), *y = NULL;
    ag_status status = ag_eval(queue, works[which].text,
                               AG_ARGS(AG_ARRAY("x", x), AG_INT("n", n), AG_INT("k", k)), &y);
    ag_array_release(x);
    if (status == AG_OK)
        require_sum(y, pow(n, works[which].n_power) * pow(k, works[which].k_power));
    else if (computes(queue) || status == AG_ERR_UNSUPPORTED)
        ck_abort_msg("%s", ag_error_message());
    ag_array_release(y);
}

void do_all_work(ag_queue *queue, int first, int n, int k)
{
    for (int i = 0; i < work_count; i++)
        do_work(queue, (first + i) % work_count, n, k);
}

void run_own_kernel(ag_queue *queue, int n, int k)
{
    ag_kernel *kernel = NULL;
    ag_array *x = scaled_identity(queue, n, k);
    require_ok(ag_kernel_create(queue, kernel_source, "scale", &kernel));
    require_ok(ag_kernel_launch(kernel, AG_SHAPE((int64_t)n * n),
                                AG_ARGS(AG_INT("k", k), AG_ARRAY("x", x))));
    ag_kernel_release(kernel);
    require_sum(x, (double)n * k * k);
    ag_array_release(x);
}

static void *run_member(void *data)
{
    struct member *m = data;
    pthread_barrier_wait(&m->team->start);
    m->team->task((int)(m - m->team->members), m->team->data);
    return NULL;
}

void team_start(team *t, int size, task_fn *task, void *data)
{
    *t = (team){.size = size, .task = task, .data = data};
    require(pthread_barrier_init(&t->start, NULL, size) == 0);
    for (struct member *m = t->members; m < t->members + size; m++) {
        m->team = t;
        require(pthread_create(&m->id, NULL, run_member, m) == 0);
    }
}

void team_join(team *t)
{
    for (int i = 0; i < t->size; i++)
        pthread_join(t->members[i].id, NULL);
    pthread_barrier_destroy(&t->start);
}

void run_threads(task_fn *task, void *data)
{
    team t;
    team_start(&t, THREADS, task, data);
    team_join(&t);
}

/* A trace function runs inside the call that it is told of. */
static void stop_at_step(void *data, const char *step, const char *implementation)
{
    (void)step, (void)implementation;
    stall *s = data;
    sem_post(&s->has_stopped);
    sem_wait(&s->may_go_on);
    sem_post(&s->may_go_on); /* for any later step */
}

static void take_one_step(int thread, void *data)
{
    (void)thread;
    do_work(((stall *)data)->queue, 0, SMALL, 1);
}

void stall_begin(stall *s, bool is_deferred)
{
    sem_init(&s->has_stopped, 0, 0);
    sem_init(&s->may_go_on, 0, 0);
    require_ok(ag_queue_open(AG_OPTIONS(ag_queue_options, .trace = stop_at_step, .trace_data = s,
                                        .deferred = is_deferred),
                             &s->queue));
    s->array = scaled_identity(s->queue, SMALL, 1);
    if (is_deferred)
        require_ok(ag_negative(s->array, &s->array));
    team_start(&s->thread, 1, take_one_step, s);
    sem_wait(&s->has_stopped);
}

void stall_end(stall *s)
{
    sem_post(&s->may_go_on);
    team_join(&s->thread);
    ag_array_release(s->array);
    ag_queue_release(s->queue);
}
