/* The arrays that steps name, and the checking of results. */
#include "scenario.h"
#include "sweep.h"

#include <complex.h>
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of the largest expected value. A fault gives garbage, not a rounding error. */
static const double tolerance = 1e-3;

static float permutation(int64_t i, int64_t j, int64_t n)
{
    (void)i;
    return (float)((j * 37 + 11) % n);
}

static float general(int64_t i, int64_t j, int64_t n)
{
    return (float)((i * 7 + j * j * 3 + i * j) % 11 - 5) / 5 + (i == j ? (float)n : 0);
}

static float positive_definite(int64_t i, int64_t j, int64_t n)
{
    return general(i < j ? i : j, i < j ? j : i, n) + (i == j ? (float)i : 0);
}

/* All are float32. Those with no rows are vectors. */
static const struct recipe {
    const char *name;
    int64_t rows, columns;
    float (*element)(int64_t i, int64_t j, int64_t n);
} recipes[] = {
    {"x", 0, LENGTH, permutation},
    {"v", 0, LONG_LENGTH, permutation},
    {"a", 6, 6, general},
    {"s", 6, 6, positive_definite},
    {"t", 9, 6, general},
    {"A", 136, 136, general},
    {"S", 136, 136, positive_definite},
};

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static bool mentions(const char *text, const char *name)
{
    for (const char *at = text; (at = strstr(at, name)); at++)
        if ((at == text || !is_word_character(at[-1])) && !is_word_character(at[strlen(name)]))
            return true;
    return false;
}

ag_status check_handle(ag_status status, void *const *handle)
{
    void *value;
    memcpy(&value, handle, sizeof value);
    if ((status == AG_OK) != (value != NULL))
        run_fails("a call gave status %d, and %s its result", status, value ? "set" : "not");
    return status;
}

ag_status hold(trial *t, ag_status status, ag_array *const *made)
{
    TRY(check_handle(status, (void *const *)made));
    EXPECT(t->array_count < MAX_HELD);
    t->arrays[t->array_count++] = *made;
    return AG_OK;
}

ag_array *input(trial *t, const char *name)
{
    const struct recipe *r = recipes;
    while (strcmp(r->name, name) != 0)
        r++;
    int64_t shape[] = {r->rows, r->columns}, count = (r->rows ? r->rows : 1) * r->columns;
    float *data = malloc(count * sizeof *data);
    EXPECT(data);
    for (int64_t i = 0; i < count; i++)
        data[i] = r->element(i / r->columns, i % r->columns, r->columns);

    bool was_paused = faults_pause(true);
    ag_array *made = NULL;
    ag_status status = ag_upload(t->queue, data, count * sizeof *data, AG_F32, r->rows ? 2 : 1,
                                 shape + !r->rows, &made);
    faults_pause(was_paused);
    free(data);
    if (hold(t, status, &made) != AG_OK)
        run_fails("an input was not uploaded: %s", ag_error_message());
    return made;
}

ag_status evaluate(trial *t, const char *text, ag_array **out)
{
    ag_arg args[ARRAY_LENGTH(recipes)];
    int count = 0;
    for (const struct recipe *r = recipes; r < recipes + ARRAY_LENGTH(recipes); r++)
        if (mentions(text, r->name))
            args[count++] = (ag_arg){r->name, input(t, r->name), NULL};
    return ag_eval(t->queue, text, count, args, out);
}

static double complex element(ag_dtype dtype, const void *data, int64_t i)
{
    switch (dtype) {
    case AG_I64:
        return (double)((const int64_t *)data)[i];
    case AG_F32:
        return ((const float *)data)[i];
    case AG_F64:
        return ((const double *)data)[i];
    case AG_C128:
        return ((const double complex *)data)[i];
    case AG_C64:
        return ((const float complex *)data)[i];
    default:
        run_fails("a result is %s, which cannot be checked", ag_dtype_name(dtype));
    }
}

/* The caller frees *data, on failure too. */
static ag_status download(const ag_array *x, void **data)
{
    size_t bytes = ag_array_size(x) * ag_dtype_size(ag_array_dtype(x));
    *data = malloc(bytes);
    EXPECT(*data);
    return ag_download(x, *data, bytes);
}

static void compare(const ag_array *x, const void *got, const ag_array *y, const void *wanted)
{
    int64_t count = ag_array_size(y);
    EXPECT(ag_array_size(x) == count);
    double largest = 0;
    for (int64_t i = 0; i < count; i++)
        largest = fmax(largest, cabs(element(ag_array_dtype(y), wanted, i)));
    EXPECT(largest > 0);
    for (int64_t i = 0; i < count; i++) {
        double complex a = element(ag_array_dtype(x), got, i);
        double complex b = element(ag_array_dtype(y), wanted, i);
        if (!(cabs(a - b) <= tolerance * largest))
            run_fails("element %ld is %g%+gj, not %g%+gj", (long)i, creal(a), cimag(a), creal(b),
                      cimag(b));
    }
}

static ag_status compare_with_text(trial *t, const ag_array *x, const void *got, const char *text)
{
    MAKE(t, y, evaluate(t, text, &y));
    void *wanted;
    ag_status status = download(y, &wanted);
    if (status == AG_OK)
        compare(x, got, y, wanted);
    free(wanted);
    return status;
}

ag_status expect_value(trial *t, const ag_array *x, const char *expected)
{
    void *got;
    ag_status status = download(x, &got);
    if (status == AG_OK) {
        bool was_paused = faults_pause(true);
        status = compare_with_text(t, x, got, expected);
        faults_pause(was_paused);
    }
    free(got);
    return status;
}

ag_status run_expression(trial *t)
{
    MAKE(t, value, evaluate(t, t->step->text, &value));
    return expect_value(t, value, t->step->expected);
}

void trial_release(trial *t)
{
    for (int i = 0; i < t->array_count; i++)
        ag_array_release(t->arrays[i]);
    ag_recording_release(t->recording);
    ag_pinned_free(t->pinned);
    ag_pack_close(t->pack);
    ag_kernel_release(t->kernel);
    ag_event_release(t->event);
    ag_queue_release(t->other_queue);
    *t = (trial){.step = t->step, .queue = t->queue};
}
