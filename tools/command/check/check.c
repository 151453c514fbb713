/* `anygpu check`: runs the groups on threads, each with a queue of its own, and reports in order.
 */
#include "child.h"
#include "groups/groups.h"
#include "progress.h"
#include "report.h"
#include "slots/probe.h"
#include "subject.h"
#include "tools/command/options.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static const struct group {
    const char *name;
    void (*run)(checker *c);
    bool by_default;
    const char *summary;
} groups[] = {
#define GROUP_ROW(name, by_default, summary) {#name, check_##name, by_default, summary},
    CHECK_GROUPS(GROUP_ROW)
#undef GROUP_ROW
};

enum { GROUP_COUNT = ARRAY_LENGTH(groups), MAX_DEFAULT_JOBS = 8 };

typedef struct suite {
    const char *selector;
    const ag_device *device;
    bool help, quick, is_long, list, has_choice;
    const char *pattern;
    regex_t filter;
    uint64_t seed, jobs;
    bool chosen[GROUP_COUNT];

    atomic_int next_to_run;

    pthread_mutex_t lock; /* over the rest, but a group's tally is its thread's until it is done */
    int next_to_report;
    bool done[GROUP_COUNT];
    tally tallies[GROUP_COUNT];
    report report;
} suite;

static void run_group(const suite *s, const struct group *group, tally *t)
{
    double start = seconds_now();
    checker c = {
        .group = group->name, .device = s->device, .quick = s->quick, .seed = s->seed, .tally = t};
    begin_case(&c, AG_DTYPE_DEFAULT, "opening a queue");
    ag_queue_options options = {
        .size = sizeof options, .selector = s->device->id, .trace = note_step, .trace_data = &c};
    if (expect_ok(&c, ag_queue_open(&options, &c.queue))) {
        c.filter = s->pattern ? &s->filter : NULL;
        group->run(&c);
        c.filter = NULL;
        begin_case(&c, AG_DTYPE_DEFAULT, "the queue ends with no fault");
        expect_ok(&c, ag_queue_wait(c.queue));
        t->kernels_compiled = queue_usage(&c).kernels_compiled;
    }
    end_case(&c);
    ag_queue_release(c.queue);
    t->seconds = seconds_now() - start;
}

static void report_finished_groups(suite *s)
{
    for (; s->next_to_report < GROUP_COUNT && s->done[s->next_to_report]; s->next_to_report++) {
        tally *t = &s->tallies[s->next_to_report];
        if (s->chosen[s->next_to_report])
            report_group(&s->report, groups[s->next_to_report].name, t);
        for (int i = 0; i < MAX_FAILURES_TOLD; i++)
            free(t->failures[i]);
    }
}

static bool run_next_group(suite *s)
{
    int g = s->next_to_run++;
    if (g >= GROUP_COUNT)
        return false;
    if (s->chosen[g])
        run_group(s, &groups[g], &s->tallies[g]);
    pthread_mutex_lock(&s->lock);
    s->done[g] = true;
    progress_pause();
    report_finished_groups(s);
    progress_resume();
    pthread_mutex_unlock(&s->lock);
    return true;
}

static void *work(void *data)
{
    while (run_next_group(data))
        continue;
    return NULL;
}

static void run_suite(suite *s)
{
    double start = seconds_now();
    pthread_t threads[GROUP_COUNT];
    size_t started = 0;
    report_begin(&s->report, s->device, s->seed);
    run_next_group(s);
    while (started + 1 < s->jobs && started < GROUP_COUNT &&
           pthread_create(&threads[started], NULL, work, s) == 0)
        started++;
    work(s);
    while (started)
        pthread_join(threads[--started], NULL);
    report_end(&s->report, seconds_now() - start);
}

static int choose_groups(void *data, const char *names)
{
    suite *s = data;
    s->has_choice = true;
    for (const char *name = names; name; name = next_name(name)) {
        bool known = false;
        for (int g = 0; g < GROUP_COUNT; g++)
            if (starts_with_name(name, groups[g].name) || starts_with_name(name, "all"))
                known = s->chosen[g] = true;
        if (!known)
            return command_usage("no group is named '%.*s'; `anygpu check --list` names them",
                                 (int)strcspn(name, ","), name);
    }
    return EXIT_DONE;
}

static int read_seed(void *data, const char *text)
{
    return option_number("--seed", text, 0, UINT64_MAX, &((suite *)data)->seed);
}

static int read_jobs(void *data, const char *text)
{
    return option_number("--jobs", text, 1, UINT64_MAX, &((suite *)data)->jobs);
}

static uint64_t default_jobs(void)
{
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    return count < MAX_DEFAULT_JOBS ? count : MAX_DEFAULT_JOBS;
}

static int read_arguments(suite *s, int argc, char **argv)
{
    const command_option options[] = {
        DEVICE_OPTION(&s->selector),
        {"--group", "the names of groups", .take = choose_groups},
        {"--case", "a regular expression", .text = &s->pattern},
        {"--seed", "a number", .take = read_seed},
        {"--jobs", "a number", .take = read_jobs},
        {"--list", .flag = &s->list},
        {"--long", .flag = &s->is_long},
        {"--quick", .flag = &s->quick},
        {"--json", .flag = &s->report.json},
        {"--help", .flag = &s->help},
        {0},
    };
    int status = command_parse(argc, argv, (command_syntax){.options = options, .data = s});
    for (int g = 0; g < GROUP_COUNT; g++) {
        if (!s->has_choice)
            s->chosen[g] = groups[g].by_default != s->is_long;
        /* A long group may need most of the device's memory. */
        if (s->chosen[g] && !groups[g].by_default && !s->jobs)
            s->jobs = 1;
    }
    s->jobs = s->jobs ? s->jobs : default_jobs();
    return status;
}

static int print_help(void)
{
    puts("Usage: anygpu check [OPTION]...\n"
         "Compares a device's results with a reference in higher precision.\n\n"
         "  --device SELECTOR  the device (default: the best)\n"
         "  --group NAME,...   run these groups, or `all`\n"
         "  --case REGEX       run only the cases whose names match\n"
         "  --list             list the groups\n"
         "  --long             run the long groups, which take up to 48 GiB, instead\n"
         "  --quick            a few small cases of each group, for sanitizers\n"
         "  --seed N           of the random data (default: 1)\n"
         "  --jobs N           groups at once (default: the cores, up to 8; 1 if long)\n"
         "  --json             print the report as JSON");
    return EXIT_DONE;
}

static int list_groups(void)
{
    for (int g = 0; g < GROUP_COUNT; g++)
        printf("%-11s %s%s\n", groups[g].name, groups[g].summary,
               groups[g].by_default ? "" : " (--long)");
    return EXIT_DONE;
}

static int check_device(suite *s)
{
    child_keep_environment();
    int exit_status = choose_device(s->selector, &s->device);
    if (exit_status != EXIT_DONE)
        return exit_status;
    run_suite(s);
    if (s->pattern && !s->report.total.matched)
        return command_failed("no case matches '%s'", s->pattern);
    return s->report.total.failed ? EXIT_FAILED : EXIT_DONE;
}

int check_main(int argc, char **argv)
{
    if (argc == 4 && strcmp(argv[1], CHILD_OPTION) == 0)
        probe_plugin(argv[2], (uint32_t)strtoul(argv[3], NULL, 10));
    suite s = {.seed = 1, .lock = PTHREAD_MUTEX_INITIALIZER};
    int exit_status = read_arguments(&s, argc, argv);
    if (exit_status != EXIT_DONE)
        return exit_status;
    if (s.help || s.list)
        return s.help ? print_help() : list_groups();

    if (regcomp(&s.filter, s.pattern ? s.pattern : "", REG_EXTENDED | REG_NOSUB) != 0)
        return command_usage("--case takes an extended regular expression, not '%s'", s.pattern);
    exit_status = check_device(&s);
    regfree(&s.filter);
    return exit_status;
}
