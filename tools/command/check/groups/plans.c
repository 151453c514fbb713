/* FFTs of many lengths, whose plans must stay within their cap. */
#include "groups.h"

/* The transform of an impulse is all ones. */
static bool transform_impulse(checker *c, const ag_array *impulse, int64_t n, float complex *bins)
{
    ag_array *spectrum = NULL;
    bool done =
        expect_ok(c, ag_fft(impulse, AG_OPTIONS(ag_fft_options, AG_LENGTHS(n)), &spectrum)) &&
        expect_ok(c, ag_download(spectrum, bins, n * sizeof *bins));
    ag_array_release(spectrum);
    double worst = 0;
    for (int64_t i = 0; done && i < n; i++) {
        double error = cabsf(bins[i] - 1) / FLT_EPSILON;
        worst = error > worst || isnan(error) ? error : worst;
    }
    return done && expect(c, is_within(c, worst, 3 * (1 + log2((double)n)), "eps"),
                          "length %ld is wrong by %g eps", (long)n, worst);
}

void check_plans(checker *c)
{
    const int lengths = c->quick ? 250 : 5000, early_length = lengths - (c->quick ? 200 : 1000);
    if (!begin_case(c, AG_C64, "impulses of %d lengths", lengths))
        return;
    const ag_array *impulse =
        place(c, tensor_of(c, AG_C64, AG_SHAPE(1), AG_LIST(double, 1)), &DENSE);
    float complex *bins = allocate(c, lengths, sizeof *bins);
    uint64_t before = queue_usage(c).bytes_in_use, early = 0;
    /* The longest come first, so that memory can grow later only if no plan is ever dropped. */
    for (int64_t n = lengths; n > 0 && transform_impulse(c, impulse, n, bins); n--)
        if (n == early_length)
            early = queue_usage(c).bytes_in_use;
    expect(c, queue_usage(c).bytes_in_use <= early, "the plans' memory kept growing");
    expect_ok(c, ag_queue_trim(c->queue));
    expect(c, queue_usage(c).bytes_in_use == before, "trimming did not free the plans");
}
