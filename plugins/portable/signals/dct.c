/* Cosine and sine transforms: tuned passes where there are such, and else the device's own FFT
 * between two kernels. kernels/fft/fft_cosines.h has the methods. */
#include "modules.h"
#include "plugins/portable/families.h"
#include "plugins/portable/fft/chain.h"

enum { VALUE_WORK = 8, HOST_RUN = 1024 };

static ag_dtype complex_type(const ag_dct_job *job)
{
    return job->dtype == AG_F32 ? AG_C64 : AG_C128;
}

static fft_cosines kind_of(const ag_dct_job *job)
{
    return (fft_cosines){job->type, job->is_sine, job->orthogonalizes};
}

/* The reals that go through the FFT, unless the type is 4 and this is odd. */
static int64_t extended_length(const ag_dct_job *job)
{
    return job->type > 1 ? job->length : 2 * (job->length + (job->is_sine ? 1 : -1));
}

/* Whether the reals go through the FFT in pairs. Types 1 and 2 then need a group that has all bins.
 */
static bool takes_pairs(const fft_engine *engine, const ag_dct_job *job)
{
    int64_t reals = extended_length(job);
    return reals % 2 == 0 && (job->type > 2 || is_one_pass(engine, reals / 2, job->inner));
}

/* Its engine must be tuned for it to run. */
static fft_chain describe_chain(const ag_device *device, const ag_dct_job *job)
{
    fft_engine engine =
        choose_engine(device, complex_type(job), job->outer * job->length * job->inner);
    bool pairs = takes_pairs(&engine, job);
    enum fft_storage samples = pairs ? FFT_REAL_PAIRS : FFT_REAL,
                     bins = pairs ? FFT_PAIR_BINS : FFT_HALF_BINS;
    fft_chain chain = {engine, .input = job->input, .output = job->output, .count = 1};
    chain.transforms[0] = (fft_transform){
        .request = {extended_length(job) >> pairs, job->inner, job->length,
                    .has_more_stages = pairs && job->type <= 2},
        .from = {job->type == 3 ? bins : samples, job->length, false},
        .to = {job->type <= 2 ? bins : samples, job->length, false},
        .outer = job->outer,
        .backward = job->type == 3,
        .scale = job->scale,
        .cosines = kind_of(job),
    };
    return chain;
}

/* The FFT's input or output. */
typedef struct side {
    int64_t pitch;
    ag_dtype dtype;
    ag_scratch *scratch;
} side;

static ag_status acquire(ag_context *context, const ag_dct_job *job, side *s)
{
    uint64_t values = job->outer * s->pitch * job->inner;
    return host->scratch_acquire(context, values * ag_type(s->dtype)->bytes, &s->scratch);
}

static ag_status launch(ag_context *context, const ag_dct_job *job, const char *kernel,
                        ag_address signal, const side *work)
{
    ag_dtype dtype = complex_type(job);
    const fft_plan *roots;
    TRY(plan_find(context, &(fft_engine){context->info, dtype, false},
                  (fft_request){.cosine_length = job->length}, &roots));
    bool takes_runs = context->info->dialect == AG_DIALECT_HOST && job->inner == 1;
    int64_t run = takes_runs ? min_i64(HOST_RUN, work->pitch) : 1,
            runs = divide_up(work->pitch, run);
    cosine_task task = {
        .offset = signal.offset,
        .length = job->length,
        .pitch = work->pitch,
        .inner = job->inner,
        .run = run,
        .runs = runs,
        .items = items_of(context->info, job->outer * runs * job->inner, run * VALUE_WORK),
        .circle = roots->cosine_circle,
        .kind = kind_of(job),
    };
    float narrow_scale = (float)job->scale;
    const ag_argument arguments[] = {
        BUFFER_ARGUMENT(signal.buffer),
        BUFFER_ARGUMENT(work->scratch->buffer),
        BUFFER_ARGUMENT(roots->tables->buffer),
        VALUE_ARGUMENT(task),
        dtype == AG_C64 ? VALUE_ARGUMENT(narrow_scale) : VALUE_ARGUMENT(job->scale),
    };
    return signals_launch(context, dtype, kernel, task.items, ARRAY_LENGTH(arguments), arguments);
}

/* The caller releases the sides' memory. */
static ag_status run_steps(ag_context *context, const ag_dct_job *job, ag_fft_kind kind,
                           int64_t length, side *in, side *out)
{
    TRY(acquire(context, job, in));
    if (out != in)
        TRY(acquire(context, job, out));
    const ag_fft_job fft = {
        .size = sizeof fft,
        .kind = kind,
        .dtype = complex_type(job),
        .may_spoil_input = true,
        .rank = 1,
        .lengths = {length},
        .outer = job->outer,
        .inner = job->inner,
        .input = {in->scratch->buffer, 0},
        .output = {out->scratch->buffer, 0},
        .scale = 1,
    };
    TRY(launch(context, job, "cosines_before", job->input, in));
    TRY(core->fft(context, &fft));
    return launch(context, job, "cosines_after", job->output, out);
}

static ag_status run_around_fft(ag_context *context, const ag_dct_job *job)
{
    ag_status status;
    int64_t length = extended_length(job);
    side reals = {length, job->dtype, NULL}, bins = {length / 2 + 1, complex_type(job), NULL};
    if (job->type <= 2) {
        status = run_steps(context, job, AG_FFT_FROM_REAL, length, &reals, &bins);
    } else if (job->type == 3) {
        status = run_steps(context, job, AG_FFT_TO_REAL, length, &bins, &reals);
    } else {
        bins.pitch = length % 2 ? length : length / 2;
        status = run_steps(context, job, AG_FFT_FORWARD, bins.pitch, &bins, &bins);
    }
    host->scratch_release(context, reals.scratch);
    host->scratch_release(context, bins.scratch);
    return status;
}

static void choose_ends(const ag_device *device, const void *job, end_offer offers[END_COUNT])
{
    fft_chain chain = describe_chain(device, job);
    if (chain.engine.tuned)
        chain_choose_ends(&chain, offers);
}

static ag_status run_with_ends(ag_context *context, const void *job, const job_ends *ends)
{
    fft_chain chain = describe_chain(context->info, job);
    ag_status status = chain.engine.tuned ? chain_run(context, &chain, ends) : AG_DECLINED;
    return status == AG_DECLINED && !ends ? run_around_fft(context, job) : status;
}

const fusing_family dct_fusing = {choose_ends, run_with_ends};

ag_status portable_dct(ag_context *context, const ag_dct_job *job)
{
    return run_with_ends(context, job, NULL);
}
