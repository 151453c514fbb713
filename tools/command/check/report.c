#include "report.h"

#include "subject.h"

#include <inttypes.h>

static const char *const skip_reasons[] = {
    [SKIP_NO_FLOAT64] = "the device has no float64",
    [SKIP_NO_ROOM] = "the device has too little memory",
};

static int all_skipped(const tally *t)
{
    return t->skipped[SKIP_NO_FLOAT64] + t->skipped[SKIP_NO_ROOM];
}

void report_begin(report *r, const ag_device *device, uint64_t seed)
{
    if (r->json)
        printf("{\"device\": ");
    print_device(device, r->json);
    if (r->json)
        printf(",\n \"seed\": %" PRIu64 ",\n \"groups\": [\n", seed);
    else
        printf("; seed %" PRIu64 "\n\n%-10s %6s %6s %7s %7s %7s  %s\n", seed, "group", "passed",
               "failed", "skipped", "modules", "seconds", "worst error");
    fflush(stdout);
}

static int failures_told(const tally *t)
{
    return t->failed < MAX_FAILURES_TOLD ? t->failed : MAX_FAILURES_TOLD;
}

static void print_row(const char *name, const tally *t)
{
    printf("%-10s %6d %6d %7d %7" PRIu64 " %7.1f  ", name, t->passed, t->failed, all_skipped(t),
           t->kernels_compiled, t->seconds);
    if (t->worst.unit)
        printf("%.3g of %.3g %s, in %s\n", t->worst.error, t->worst.limit, t->worst.unit,
               t->worst.where);
    else
        puts(t->failed ? "" : "exact");
    for (int i = 0; i < failures_told(t); i++)
        printf("  FAILED %s\n", t->failures[i]);
    if (t->failed > failures_told(t))
        printf("  and %d more\n", t->failed - failures_told(t));
}

static void print_json_counts(const tally *t, double seconds)
{
    printf("\"passed\": %d, \"failed\": %d, \"skipped\": %d, \"modules_compiled\": %" PRIu64
           ", \"seconds\": %.3f",
           t->passed, t->failed, all_skipped(t), t->kernels_compiled, seconds);
    if (!all_skipped(t))
        return;
    printf(", \"skip_reason\": \"");
    for (int i = 0, told = 0; i < SKIP_REASONS; i++)
        if (t->skipped[i])
            printf("%s%s", told++ ? "; " : "", skip_reasons[i]);
    putchar('"');
}

static void print_json_group(const char *name, const tally *t)
{
    printf("{\"name\": \"%s\", ", name);
    print_json_counts(t, t->seconds);
    if (t->worst.unit) { /* JSON has no infinity. */
        printf(", \"worst\": {\"error\": %g, \"limit\": %g, \"unit\": \"%s\", \"case\": ",
               fmin(t->worst.error, 1e308), t->worst.limit, t->worst.unit);
        json_string(stdout, t->worst.where);
        putchar('}');
    }
    printf(", \"failures\": [");
    for (int i = 0; i < failures_told(t); i++) {
        fputs(i ? ", " : "", stdout);
        json_string(stdout, t->failures[i]);
    }
    puts("]}");
}

void report_group(report *r, const char *name, const tally *t)
{
    if (r->json)
        fputs(r->groups++ ? " ," : "  ", stdout);
    (r->json ? print_json_group : print_row)(name, t);
    fflush(stdout);
    r->total.passed += t->passed;
    r->total.failed += t->failed;
    for (int i = 0; i < SKIP_REASONS; i++)
        r->total.skipped[i] += t->skipped[i];
    r->total.matched += t->matched;
    r->total.kernels_compiled += t->kernels_compiled;
}

void report_end(const report *r, double seconds)
{
    const tally *t = &r->total;
    if (r->json) {
        printf(" ],\n ");
        print_json_counts(t, seconds);
        puts("}");
        return;
    }
    printf("\n%" PRIu64 " modules compiled, %.1f s in all\n", t->kernels_compiled, seconds);
    for (int i = 0; i < SKIP_REASONS; i++)
        if (t->skipped[i])
            printf("%d skipped because %s\n", t->skipped[i], skip_reasons[i]);
    printf("%d passed, %d failed, %d skipped\n", t->passed, t->failed, all_skipped(t));
}
