/* The CPU with one maths slot replaced: float32 matrix products are summed in double. Every other
 * slot is cpu.so's. */
#include <anygpu/plugin.h>

#include <dlfcn.h>
#include <string.h>

static ag_plugin cpu;

/* The element at a row and column of the job's `which`-th matrix. On cpu.so a buffer's handle is
 * its address. */
static float *element(const ag_matmul_job *job, const ag_operand *x, int64_t which, int64_t row,
                      int64_t column)
{
    int64_t position = row * x->strides[job->batch_ndim] + column * x->strides[job->batch_ndim + 1];
    for (int d = job->batch_ndim - 1; d >= 0; which /= job->batch[d--])
        position += which % job->batch[d] * x->strides[d];
    return (float *)((char *)x->at.buffer + x->at.offset) + position;
}

static void multiply_entry(const ag_matmul_job *job, int64_t which, int64_t row, int64_t column)
{
    const float *a = element(job, &job->a, which, row, 0),
                *b = element(job, &job->b, which, 0, column);
    int64_t a_step = job->a.strides[job->batch_ndim + 1], b_step = job->b.strides[job->batch_ndim];
    double sum = 0;
    for (int64_t k = 0; k < job->k; k++)
        sum += (double)a[k * a_step] * b[k * b_step];
    float *c = element(job, &job->c, which, row, column);
    *c = (float)(job->alpha.f32[0] * sum + (job->reads_c ? (double)job->beta.f32[0] * *c : 0));
}

/* Other types are declined, and so go to the portable kernel. */
static ag_status matmul(ag_context *context, const ag_matmul_job *job)
{
    if (job->c.dtype != AG_F32)
        return AG_DECLINED;
    ag_status status = cpu.queue_wait(context->queue); /* earlier work comes first */
    int64_t count = 1;
    for (int d = 0; d < job->batch_ndim; d++)
        count *= job->batch[d];
    for (int64_t which = 0; status == AG_OK && which < count; which++)
        for (int64_t row = 0; row < job->m; row++)
            for (int64_t column = 0; column < job->n; column++)
                multiply_entry(job, which, row, column);
    return status;
}

static const char *implementation(void *device, ag_domain domain)
{
    return domain == AG_DOMAIN_MATMUL ? "precise" : cpu.implementation(device, domain);
}

const ag_plugin *ag_plugin_entry(uint32_t abi_min, uint32_t abi_max, const ag_host *host)
{
    static ag_plugin table;
    if (AG_PLUGIN_ABI < abi_min || AG_PLUGIN_ABI > abi_max)
        return NULL;
    void *library = dlopen(CPU_PLUGIN, RTLD_NOW | RTLD_LOCAL);
    ag_plugin_entry_fn *entry =
        library ? (ag_plugin_entry_fn *)dlsym(library, "ag_plugin_entry") : NULL;
    const ag_plugin *base = entry ? entry(AG_PLUGIN_ABI, AG_PLUGIN_ABI, host) : NULL;
    if (!base) {
        host->log(AG_LOG_ERROR, "precise.so needs " CPU_PLUGIN);
        return NULL;
    }
    /* Either table may be the longer. Slots that the other lacks stay NULL, or are left out. */
    memcpy(&cpu, base, base->size < sizeof cpu ? base->size : sizeof cpu);
    table = cpu;
    table.size = sizeof table;
    table.matmul = matmul;
    table.implementation = implementation;
    return &table;
}
