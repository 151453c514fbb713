/* Recovers three faint tones from recordings in which the noise is many times louder.
 *
 * It averages the recordings' power spectra until the tones stand out, picks the peaks, and
 * measures each by projecting the recordings onto a sine and a cosine. */
#include <anygpu/anygpu.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { RECORDINGS = 512, SAMPLES = 32768, TONES = 3 }; /* a recording is one second long */

static const struct {
    const char *note;
    int hertz;
    double amplitude;
} tones[TONES] = {{"A4", 440, 0.05}, {"C#5", 554, 0.03}, {"E5", 659, 0.02}};

static void must(ag_status status)
{
    if (status != AG_OK) {
        fprintf(stderr, "demo: %s\n", ag_error_message());
        exit(EXIT_FAILURE);
    }
}

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static ag_array *record(ag_queue *queue)
{
    static float samples[RECORDINGS][SAMPLES];
    for (int t = 0; t < SAMPLES; t++) {
        double chord = 0;
        for (int i = 0; i < TONES; i++)
            chord += tones[i].amplitude * sin(2 * M_PI * tones[i].hertz * t / SAMPLES + i);
        samples[0][t] = (float)chord;
    }
    for (int r = RECORDINGS - 1; r >= 0; r--)
        for (int t = 0; t < SAMPLES; t++)
            samples[r][t] = samples[0][t] + (float)(4 * drand48() - 2);

    ag_array *x = NULL;
    must(ag_upload(queue, samples, sizeof samples, AG_F32, AG_SHAPE(RECORDINGS, SAMPLES), &x));
    return x;
}

/* The first run compiles and plans, so the second is timed. */
static ag_array *step(const char *title, const char *text, const char *name, const ag_array *x,
                      const ag_array *hertz)
{
    ag_queue *queue = ag_array_queue(x);
    const ag_arg args[] = {AG_ARRAY(name, x), AG_INT("n", SAMPLES), AG_ARRAY("hertz", hertz)};
    ag_array *result = NULL;
    double took[2];
    for (int run = 0; run < 2; run++) {
        double start = milliseconds();
        must(ag_eval(queue, text, hertz ? 3 : 2, args, &result));
        must(ag_queue_wait(queue));
        took[run] = milliseconds() - start;
    }
    printf("%s: %.2f ms (first run %.0f ms)\n    %s\n", title, took[1], took[0], text);
    return result;
}

int main(void)
{
    ag_queue *queue = NULL;
    must(ag_queue_open(NULL, &queue));
    printf("Looking for %d tones in %d noisy recordings of %d samples, on %s (%s)\n\n", TONES,
           RECORDINGS, SAMPLES, ag_queue_device(queue)->id, ag_queue_device(queue)->name);

    ag_array *x = record(queue);
    ag_array *power =
        step("Average the power spectra", "mean(abs(rfft(x))**2, axis=0)", "x", x, NULL);
    ag_array *hertz = step("Pick the three highest peaks",
                           "a = argmax(p); b = argmax(p * (p < max(p)));\n"
                           "    f = arange(p.size); stack([a, b, argmax(p * (f != a) * (f != b))])",
                           "p", power, NULL);
    ag_array *amplitudes =
        step("Measure each tone",
             "phase = float32(outer(arange(n), hertz) % n) * (2 * pi / n);\n"
             "    hypot(mean(x @ sin(phase), axis=0), mean(x @ cos(phase), axis=0)) * 2 / n",
             "x", x, hertz);

    int64_t found_hertz[TONES];
    float found_amplitudes[TONES];
    must(ag_download(hertz, found_hertz, sizeof found_hertz));
    must(ag_download(amplitudes, found_amplitudes, sizeof found_amplitudes));

    /* The noise leaves each amplitude uncertain by 0.0004: allow five times that. */
    int right = 0;
    printf("\nnote   hidden            found\n");
    for (int i = 0; i < TONES; i++) {
        bool is_right = found_hertz[i] == tones[i].hertz &&
                        fabs(found_amplitudes[i] - tones[i].amplitude) < 0.002;
        printf("%-4s   %d Hz at %.4f  %d Hz at %.4f  %s\n", tones[i].note, tones[i].hertz,
               tones[i].amplitude, (int)found_hertz[i], found_amplitudes[i],
               is_right ? "right" : "WRONG");
        right += is_right;
    }

    ag_array_release(amplitudes);
    ag_array_release(hertz);
    ag_array_release(power);
    ag_array_release(x);
    ag_queue_release(queue);
    return right == TONES ? EXIT_SUCCESS : EXIT_FAILURE;
}
