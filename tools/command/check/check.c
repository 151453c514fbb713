/* `anygpu check`: runs the groups on threads, each with a queue of its own, and reports in order.
 */
#include "groups/groups.h"
#include "report.h"

#include <errno.h>
#include <getopt.h>
#include <pthread.h>
#include <sched.h>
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
    bool quick, list, has_choice;
    uint64_t seed, jobs;
    bool chosen[GROUP_COUNT];

    pthread_mutex_t lock; /* over the rest, but a group's tally is its thread's until it is done */
    int next_to_run, next_to_report;
    bool done[GROUP_COUNT];
    tally tallies[GROUP_COUNT];
    report report;
} suite;

static void run_group(const suite *s, const struct group *group, tally *t)
{
    double start = seconds_now();
    checker c = {.device = s->device, .quick = s->quick, .seed = s->seed, .tally = t};
    begin_case(&c, AG_DTYPE_DEFAULT, "opening a queue");
    if (expect_ok(
            &c, ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = s->device->id), &c.queue))) {
        group->run(&c);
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

static void *work(void *data)
{
    suite *s = data;
    pthread_mutex_lock(&s->lock);
    while (s->next_to_run < GROUP_COUNT) {
        int g = s->next_to_run++;
        pthread_mutex_unlock(&s->lock);
        if (s->chosen[g])
            run_group(s, &groups[g], &s->tallies[g]);
        pthread_mutex_lock(&s->lock);
        s->done[g] = true;
        report_finished_groups(s);
    }
    pthread_mutex_unlock(&s->lock);
    return NULL;
}

static void run_suite(suite *s)
{
    double start = seconds_now();
    pthread_t threads[GROUP_COUNT];
    size_t started = 0;
    report_begin(&s->report, s->device, s->seed);
    while (started + 1 < s->jobs && started < GROUP_COUNT &&
           pthread_create(&threads[started], NULL, work, s) == 0)
        started++;
    work(s);
    while (started)
        pthread_join(threads[--started], NULL);
    report_end(&s->report, seconds_now() - start);
}

static int choose_groups(suite *s, char *names)
{
    s->has_choice = true;
    for (const char *name; (name = strsep(&names, ","));) {
        bool known = false;
        for (int g = 0; g < GROUP_COUNT; g++)
            if (strcmp(name, groups[g].name) == 0 || strcmp(name, "all") == 0)
                known = s->chosen[g] = true;
        if (!known)
            return command_usage("no group is named '%s'; `anygpu check --list` names them", name);
    }
    return EXIT_DONE;
}

static int read_number(const char *option, const char *text, uint64_t least, uint64_t *number)
{
    char *end = NULL;
    errno = 0;
    *number = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end || errno || *number < least)
        return command_usage("%s takes a whole number from %d up, not '%s'", option, (int)least,
                             text);
    return EXIT_DONE;
}

static int read_option(suite *s, int option, const char *word)
{
    switch (option) {
    case 'd':
        s->selector = optarg;
        return EXIT_DONE;
    case 'J':
        s->report.json = true;
        return EXIT_DONE;
    case 'l':
        s->list = true;
        return EXIT_DONE;
    case 'q':
        s->quick = true;
        return EXIT_DONE;
    case 'g':
        return choose_groups(s, optarg);
    case 's':
        return read_number("--seed", optarg, 0, &s->seed);
    case 'j':
        return read_number("--jobs", optarg, 1, &s->jobs);
    case ':':
        return command_usage("%s needs a value", word);
    default:
        return command_usage("check has no option '%s'", word);
    }
}

static int read_arguments(suite *s, int argc, char **argv)
{
    static const struct option options[] = {
        {"device", required_argument, NULL, 'd'}, {"json", no_argument, NULL, 'J'},
        {"group", required_argument, NULL, 'g'},  {"list", no_argument, NULL, 'l'},
        {"quick", no_argument, NULL, 'q'},        {"seed", required_argument, NULL, 's'},
        {"jobs", required_argument, NULL, 'j'},   {0},
    };
    for (int option; (option = getopt_long(argc, argv, ":", options, NULL)) != -1;) {
        int status = read_option(s, option, argv[optind - 1]);
        if (status != EXIT_DONE)
            return status;
    }
    for (int g = 0; g < GROUP_COUNT && !s->has_choice; g++)
        s->chosen[g] = groups[g].by_default;
    return optind < argc ? command_usage("check takes no argument '%s'", argv[optind]) : EXIT_DONE;
}

static uint64_t default_jobs(void)
{
    cpu_set_t cores;
    int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    return count < MAX_DEFAULT_JOBS ? count : MAX_DEFAULT_JOBS;
}

int check_main(int argc, char **argv)
{
    suite s = {.seed = 1, .jobs = default_jobs(), .lock = PTHREAD_MUTEX_INITIALIZER};
    int exit_status = read_arguments(&s, argc, argv);
    if (exit_status != EXIT_DONE)
        return exit_status;
    if (s.list) {
        for (int g = 0; g < GROUP_COUNT; g++)
            printf("%-11s %s%s\n", groups[g].name, groups[g].summary,
                   groups[g].by_default ? "" : " (runs only when named, or with `all`)");
        return EXIT_DONE;
    }

    ag_queue *queue = NULL;
    ag_status status = ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = s.selector), &queue);
    if (status != AG_OK)
        return command_selector_failed(status);
    s.device = ag_queue_device(queue);
    ag_queue_release(queue);
    run_suite(&s);
    return s.report.total.failed ? EXIT_FAILED : EXIT_DONE;
}
