/* A streaming spectrogram that overlaps copies with work.
 *
 * Blocks of the signal take turns on three lanes, each a queue with pinned memory. While one lane
 * computes, the others copy, and the host fills or reads a block. The signal is a rising tone, so
 * the peak of every frame is known. */
#include "example.h"

#include <math.h>

enum {
    HOP = 512, /* frames are twice this long */
    BINS = HOP + 1,
    FRAMES = 64,                  /* in a block */
    SAMPLES = (FRAMES + 1) * HOP, /* of a block, whose last hop is also the next one's first */
    BLOCKS = 20,
    LANES = 3,
};

/* The tone's frequency in cycles a sample is START + SWEEP * time. */
#define START 0.05
#define SWEEP (0.4 / (BLOCKS * FRAMES * HOP))

static const char transform[] = "frames = sliding_window_view(x, 2 * hop)[::hop]\n"
                                "window = sin(arange(2 * hop, dtype=float32) * (pi / 2 / hop))**2\n"
                                "20 * log10(abs(rfft(frames * window)) + 1e-9)";

typedef struct lane {
    ag_queue *queue;
    void *samples, *decibels; /* pinned */
    ag_array *x, *y;          /* made by the first block, and then reused */
} lane;

/* Only enqueues the block's copies and work. */
static void start_block(lane *l, int block)
{
    float *samples = l->samples;
    for (int i = 0; i < SAMPLES; i++) {
        double time = block * FRAMES * HOP + i;
        samples[i] = (float)sin(2 * M_PI * time * (START + SWEEP * time / 2));
    }
    must(ag_upload_async(l->queue, samples, sizeof(float[SAMPLES]), AG_F32, AG_SHAPE(SAMPLES),
                         &l->x));
    must(ag_eval(l->queue, transform, AG_ARGS(AG_ARRAY("x", l->x), AG_INT("hop", HOP)), &l->y));
    must(ag_download_async(l->y, l->decibels, sizeof(float[FRAMES][BINS])));
}

/* Waits for this lane alone, and gives the worst distance of a peak from the tone, in bins. */
static double finish_block(const lane *l, int block)
{
    must(ag_queue_wait(l->queue));
    const float *frame = l->decibels;
    double worst = 0;
    for (int f = 0; f < FRAMES; f++, frame += BINS) {
        int peak = 0;
        for (int bin = 1; bin < BINS; bin++)
            peak = frame[bin] > frame[peak] ? bin : peak;
        double middle = (block * FRAMES + f + 1) * HOP;
        worst = fmax(worst, fabs(peak - (START + SWEEP * middle) * 2 * HOP));
    }
    return worst;
}

int main(void)
{
    lane lanes[LANES] = {0};
    for (lane *l = lanes; l < lanes + LANES; l++) {
        must(ag_queue_open(NULL, &l->queue));
        must(ag_pinned_alloc(l->queue, sizeof(float[SAMPLES]), &l->samples));
        must(ag_pinned_alloc(l->queue, sizeof(float[FRAMES][BINS]), &l->decibels));
    }

    double worst = 0;
    for (int block = 0; block < BLOCKS + LANES; block++) {
        lane *l = &lanes[block % LANES];
        if (block >= LANES)
            worst = fmax(worst, finish_block(l, block - LANES));
        if (block < BLOCKS)
            start_block(l, block);
    }
    int status = verdict(lanes[0].queue, worst, 0.51); /* the nearest bin */

    for (lane *l = lanes; l < lanes + LANES; l++) {
        ag_array_release(l->y);
        ag_array_release(l->x);
        ag_pinned_free(l->decibels);
        ag_pinned_free(l->samples);
        ag_queue_release(l->queue);
    }
    return status;
}
