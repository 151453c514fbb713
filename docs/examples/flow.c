/* A pseudo-spectral solver for incompressible flow on a periodic square, in terms of the vorticity:
 *
 *     dw/dt + u dw/dx + v dw/dy = nu laplace(w) + f
 *
 * With the force f = 6 exp(-5 nu t) cos(x) sin(2y) a solution is known, in which no term vanishes:
 *
 *     w = exp(-nu t) sin(x) + 4 exp(-4 nu t) cos(2y) */
#include "example.h"

#include <math.h>

enum { N = 32, STEPS = 50 };
#define NU 0.1
#define DT 0.02

static const char grid[] = "x = arange(n, dtype=float32) * (2 * pi / n); y = x[:, None]\n"
                           "kx = rfftfreq(n, 1 / n, dtype=float32)\n"
                           "ky = fftfreq(n, 1 / n, dtype=float32)[:, None]\n"
                           "force = 6 * cos(x) * sin(2 * y)\n"
                           "slow, fast = sin(x), 4 * cos(2 * y)\n"
                           "w = rfft2(slow + fast)";

/* An Euler step of the spectrum w, blended with the one that the whole step began from. Derivatives
 * are taken in the spectrum and products on the grid, and the top third of the modes is dropped. */
static const char stage[] = "k2 = kx * kx + ky * ky\n"
                            "psi = w / maximum(k2, 1)\n"
                            "u, v = irfft2(1j * ky * psi), irfft2(-1j * kx * psi)\n"
                            "carried = u * irfft2(1j * kx * w) + v * irfft2(1j * ky * w)\n"
                            "kept = maximum(kx, abs(ky)) < n / 3\n"
                            "rate = kept * rfft2(strength * force - carried) - nu * k2 * w\n"
                            "(1 - blend) * began + blend * (w + dt * rate)";

/* Shu and Osher's third-order Runge-Kutta method. */
static const struct {
    double time, blend;
} stages[] = {{0, 1}, {1, 1.0 / 4}, {0.5, 2.0 / 3}};

int main(void)
{
    ag_queue *queue = NULL;
    ag_array *kx = NULL, *ky = NULL, *force = NULL, *slow = NULL, *fast = NULL, *w = NULL;
    must(ag_queue_open(NULL, &queue));
    must(ag_eval_outputs(queue, grid, AG_ARGS(AG_INT("n", N)), NULL,
                         AG_OUTPUTS(AG_OUTPUT("kx", &kx), AG_OUTPUT("ky", &ky),
                                    AG_OUTPUT("force", &force), AG_OUTPUT("slow", &slow),
                                    AG_OUTPUT("fast", &fast), AG_OUTPUT("w", &w))));

    ag_array *began = NULL;
    for (int step = 0; step < STEPS; step++) {
        must(ag_copy(w, &began));
        for (int s = 0; s < 3; s++) {
            double t = (step + stages[s].time) * DT;
            must(ag_eval(queue, stage,
                         AG_ARGS(AG_ARRAY("w", w), AG_ARRAY("began", began), AG_ARRAY("kx", kx),
                                 AG_ARRAY("ky", ky), AG_ARRAY("force", force), AG_INT("n", N),
                                 AG_REAL("strength", exp(-5 * NU * t)), AG_REAL("nu", NU),
                                 AG_REAL("dt", DT), AG_REAL("blend", stages[s].blend)),
                         &w));
        }
    }

    float error = measure(queue, "max(abs(irfft2(w) - decay * slow - decay**4 * fast))",
                          AG_ARGS(AG_ARRAY("w", w), AG_ARRAY("slow", slow), AG_ARRAY("fast", fast),
                                  AG_REAL("decay", exp(-NU * STEPS * DT))));
    int status = verdict(queue, error, 1e-4);

    ag_array *all[] = {kx, ky, force, slow, fast, w, began};
    for (size_t i = 0; i < sizeof all / sizeof all[0]; i++)
        ag_array_release(all[i]);
    ag_queue_release(queue);
    return status;
}
