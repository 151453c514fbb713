/* `anygpu bench`: measures the cases of one table, and prints each as soon as it is done. */
#include "apart.h"
#include "tools/command/check/child.h"
#include "tools/command/check/progress.h"
#include "tools/command/check/subject.h"
#include "tools/command/options.h"

#include <string.h>

typedef struct bench {
    const char *selector, *names, *table_name;
    const char *child_case; /* set in a process that measures for another */
    bool help, json, list, quick;
    const bench_table *table;
    const ag_device *device;
    double copy_rate; /* bytes a second */
    int printed, failed;
} bench;

static bool is_chosen(const bench *s, const bench_case *what)
{
    bool chosen = !s->names || (!s->list && !s->json && what == s->table->cases);
    for (const char *name = s->names; name; name = next_name(name))
        chosen |= starts_with_name(name, what->name);
    return chosen;
}

static int check_names(const bench *s)
{
    for (const char *name = s->names; name; name = next_name(name)) {
        bool known = false;
        for (size_t i = 0; i < s->table->count; i++)
            known |= starts_with_name(name, s->table->cases[i].name);
        if (!known)
            return command_usage("no case is named '%.*s'; `anygpu bench --list` names them",
                                 (int)strcspn(name, ","), name);
    }
    return EXIT_DONE;
}

static bench_case sized(const bench *s, bench_case what)
{
    int64_t most = case_ndim(&what) == 1 ? 4096 : 32;
    for (int d = 0; s->quick && d < MAX_CASE_DIMS; d++)
        what.shape[d] = what.shape[d] < most ? what.shape[d] : most;
    return what;
}

static const char *shape_text(const bench_case *what, const char *between, char text[static 64])
{
    for (int d = 0, used = 0; d < case_ndim(what); d++)
        used += snprintf(text + used, 64 - used, "%s%ld", d ? between : "", (long)what->shape[d]);
    return text;
}

static void print_heading(const bench *s)
{
    if (s->json) {
        printf("{\"version\": \"%s\", \"table\": \"%s\", ", ag_version(), s->table->name);
        if (!s->list) {
            printf("\"device\": ");
            print_device(s->device, true);
            printf(", ");
        }
        puts("\"cases\": [");
    } else if (!s->list) {
        print_device(s->device, false);
        printf("\n\n%-15s %-25s %-10s %-13s %10s  %s\n", "case", "expression", "type", "shape",
               "ms", "rate");
    }
}

static void print_case(bench *s, const bench_case *what)
{
    static const char *const timings[] = {"steady", "generic", "first", "process"};
    static const char *const structures[] = {"general", "symmetric", "definite"};
    char shape[64];
    const char *dtype = ag_dtype_name(what->dtype);
    if (s->json)
        printf("%s{\"name\": \"%s\", \"expression\": \"%s\", \"inputs\": %d, \"dtype\": \"%s\", "
               "\"shape\": [%s], \"reuses_output\": %s, \"timing\": \"%s\", \"structure\": \"%s\", "
               "\"sides\": %ld, \"b_is_row\": %s",
               s->printed++ ? "," : " ", what->name, what->expression, what->input_count, dtype,
               shape_text(what, ", ", shape), what->reuses_output ? "true" : "false",
               timings[what->timing], structures[what->structure], (long)what->sides,
               what->b_is_row ? "true" : "false");
    else
        printf("%-15s %-25s %-10s %-13s", what->name, what->expression, dtype,
               shape_text(what, "x", shape));
}

static void print_problem(const bench *s, const char *kind, const char *reason)
{
    if (s->json) {
        printf(", \"%s\": ", kind);
        json_string(stdout, reason);
    } else {
        printf(" %s: %s", kind, reason);
    }
}

static void print_rates(const bench *s, const bench_case *what, const measurement *m)
{
    double rate = (what->flops ? what->flops(what) : m->bytes) / m->seconds;
    printf(s->json ? ", \"ms\": %.6g" : " %10.4g", m->seconds * 1e3);
    if (what->has_no_rate)
        return;
    if (s->json)
        printf(", \"%s\": %.6g", what->flops ? "gflop_per_s" : "gb_per_s", rate / 1e9);
    else
        printf("  %.1f %s", rate / 1e9, what->flops ? "GFLOP/s" : "GB/s");
    if (!what->flops && what->route == ON_DEVICE && s->copy_rate > 0)
        printf(s->json ? ", \"percent_of_copy\": %.1f" : ", %.0f%% of the copy's",
               100 * rate / s->copy_rate);
}

static void run_case(bench *s, const bench_case *what)
{
    if (is_double(what->dtype) && !(s->device->features & AG_FEATURE_FLOAT64)) {
        print_problem(s, "skipped", "the device has no float64");
        return;
    }
    progress_show("measuring %s", what->name);
    measurement m = what->timing == TIME_STEADY
                        ? measure(s->device->id, s->table, what)
                        : measure_apart(s->selector, s->table, what, s->quick);
    progress_pause();
    progress_resume();
    if (*m.error) {
        print_problem(s, m.lacks_pack ? "skipped" : "failed", m.error);
        s->failed += !m.lacks_pack;
        return;
    }
    print_rates(s, what, &m);
    if (strcmp(what->name, "copy") == 0)
        s->copy_rate = m.bytes / m.seconds;
}

static void run_table(bench *s)
{
    print_heading(s);
    fflush(stdout); /* so that a crash in the first case leaves it */
    for (size_t i = 0; i < s->table->count; i++) {
        bench_case what = sized(s, s->table->cases[i]);
        if (!is_chosen(s, &s->table->cases[i]))
            continue;
        print_case(s, &what);
        if (!s->list)
            run_case(s, &what);
        puts(s->json ? "}" : "");
        fflush(stdout);
    }
    if (s->json)
        puts("]}");
}

static int read_arguments(bench *s, int argc, char **argv)
{
    const command_option options[] = {
        DEVICE_OPTION(&s->selector),
        {"--case", "the names of cases", .text = &s->names},
        {"--table", "gpu or cpu", .text = &s->table_name},
        {CHILD_OPTION, "a case", .text = &s->child_case},
        {"--list", .flag = &s->list},
        {"--quick", .flag = &s->quick},
        {"--json", .flag = &s->json},
        {"--help", .flag = &s->help},
        {0},
    };
    if (command_parse(argc, argv, (command_syntax){.options = options}) != EXIT_DONE)
        return EXIT_USAGE;
    if (s->table_name && strcmp(s->table_name, "gpu") != 0 && strcmp(s->table_name, "cpu") != 0)
        return command_usage("--table takes gpu or cpu, not '%s'", s->table_name);
    return EXIT_DONE;
}

static int print_help(void)
{
    puts("Usage: anygpu bench [OPTION]...\n"
         "Times a device on random data, and checks samples of each result.\n\n"
         "  --device SELECTOR  the device (default: the best)\n"
         "  --case NAME,...    run these cases, after the copy that they are compared with\n"
         "  --list             list the cases\n"
         "  --table gpu|cpu    whose cases to run (default: the device's kind)\n"
         "  --quick            tiny sizes, to try the command out\n"
         "  --json             print the figures as JSON");
    return EXIT_DONE;
}

static void choose_table(bench *s)
{
    bool on_cpu = s->table_name ? strcmp(s->table_name, "cpu") == 0
                                : s->device && s->device->type == AG_DEVICE_CPU;
    s->table = on_cpu ? &cpu_table : &gpu_table;
}

static int run_as_child(bench *s)
{
    choose_table(s);
    for (size_t i = 0; i < s->table->count; i++) {
        bench_case what = sized(s, s->table->cases[i]);
        if (strcmp(what.name, s->child_case) == 0)
            return measure_for_parent(s->selector, s->table, &what);
    }
    return command_usage("no case is named '%s'", s->child_case);
}

int bench_main(int argc, char **argv)
{
    bench s = {0};
    int exit_status = read_arguments(&s, argc, argv);
    if (exit_status == EXIT_DONE && s.help)
        return print_help();
    if (exit_status == EXIT_DONE && s.child_case)
        return run_as_child(&s);
    child_keep_environment();
    if (exit_status == EXIT_DONE)
        exit_status = choose_device(s.selector, &s.device);
    if (exit_status != EXIT_DONE)
        return exit_status;
    choose_table(&s);
    exit_status = check_names(&s);
    if (exit_status != EXIT_DONE)
        return exit_status;
    run_table(&s);
    return s.failed ? EXIT_FAILED : EXIT_DONE;
}
