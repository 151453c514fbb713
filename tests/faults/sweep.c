#include "sweep.h"

#include "run.h"
#include "scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FAILURES_SHOWN = 6 };

static struct {
    bool is_cold, is_brief;
    unsigned only_point;
    char **names, **names_end;
} options;

typedef struct tally {
    unsigned points, runs, errors, failures;
} tally;

static void read_options(char **words, char **end)
{
    for (; words < end; words++) {
        if (strcmp(*words, "--cold") == 0)
            options.is_cold = true;
        else if (strcmp(*words, "--brief") == 0)
            options.is_brief = true;
        else if (strcmp(*words, "--at") == 0 && words + 1 < end)
            options.only_point = (unsigned)strtoul(*++words, NULL, 10);
        else
            break;
    }
    options.names = words;
    options.names_end = end;
}

static bool is_chosen(const step *s)
{
    bool is_from_all = options.names == options.names_end || **options.names == '-';
    bool chosen = is_from_all && !s->must_be_named;
    for (char **word = options.names; word < options.names_end; word++) {
        const char *name = *word + (**word == '-');
        if (strcmp(name, s->name) == 0 || strcmp(name, s->group) == 0)
            chosen = **word != '-';
    }
    return chosen;
}

static void count_run(tally *sum, const step *s, fault_plan plan, run_report *run)
{
    sum->runs++;
    sum->errors += run->status != AG_OK;
    if (!*run->failure || sum->failures++ >= MAX_FAILURES_SHOWN)
        return;
    for (char *line_end; (line_end = strchr(run->failure, '\n'));)
        *line_end = ' ';
    printf("# %s, %s %u%s (%s): %s\n", s->name, plan.kind->name, plan.point,
           plan.persists ? " onwards" : "", run->site, run->failure);
}

static run_report run_and_count(tally *sum, const step *s, fault_plan plan, const run_report *clean)
{
    run_report run = run_apart(s, plan);
    if (!*run.failure && run.held > clean->held)
        snprintf(run.failure, sizeof run.failure, "it holds %zu things in the end, not %zu",
                 run.held, clean->held);
    count_run(sum, s, plan, &run);
    return run;
}

/* The run with no fault comes first, and fills the disk cache. False if even that one fails. */
static bool sweep_step(tally *sum, const step *s, const fault_kind *kind)
{
    run_report clean = run_apart(s, (fault_plan){.kind = kind});
    count_run(sum, s, (fault_plan){.kind = kind}, &clean);
    if (*clean.failure || clean.points == 0)
        return !*clean.failure;
    for (unsigned point = options.only_point ? options.only_point : 1;; point++) {
        run_report once = run_and_count(sum, s, (fault_plan){kind, point, false}, &clean);
        if (once.faults == 0)
            break;
        sum->points++;
        /* With no later point, the two runs would be the same. */
        if (once.points > point)
            run_and_count(sum, s, (fault_plan){kind, point, true}, &clean);
        if (options.only_point)
            break;
    }
    return true;
}

static void add_and_print(tally *total, const tally *sum, const step *s, const fault_kind *kind)
{
    printf("%s - %s, each %s: %u points\n", sum->failures ? "not ok" : "ok", s->name, kind->name,
           sum->points);
    *total = (tally){total->points + sum->points, total->runs + sum->runs,
                     total->errors + sum->errors, total->failures + sum->failures};
}

/* Returns the number of results printed. */
static unsigned sweep_steps(const step *steps, const fault_kind *const *kinds, size_t kind_count,
                            tally *totals)
{
    unsigned results = 0;
    for (const step *s = steps; s->name; s++) {
        if (!is_chosen(s))
            continue;
        bool works = true;
        for (size_t k = 0; k < kind_count; k++, results++) {
            tally sum = {0};
            works &= sweep_step(&sum, s, kinds[k]);
            add_and_print(&totals[k], &sum, s, kinds[k]);
        }
        if (works && !options.is_cold && !s->has_empty_cache)
            run_here(s, kinds[0], options.is_brief);
    }
    return results;
}

int sweep_main(int argc, char **argv, const fault_kind *const *kinds, size_t kind_count)
{
    static const step *const scenario[] = {installed_pack_steps, background_steps, runtime_steps,
                                           maths_steps,          schedule_steps,   kernel_steps};
    setvbuf(stdout, NULL, _IOLBF, 0);
    read_options(argv + 1, argv + argc);
    tally *totals = calloc(kind_count, sizeof *totals);
    EXPECT(totals && getenv("DEVICE_SELECTOR") && scratch_create());
    unsigned results = 0, failures = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(scenario); i++)
        results += sweep_steps(scenario[i], kinds, kind_count, totals);
    scratch_remove();

    for (size_t k = 0; k < kind_count; k++, results++) {
        const tally *sum = &totals[k];
        printf("%s - each %s: %u points in all, %u runs, of which %u gave an error\n",
               sum->points ? "ok" : "not ok", kinds[k]->name, sum->points, sum->runs, sum->errors);
        failures += sum->failures + !sum->points;
    }
    printf("1..%u\n", results);
    free(totals);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
