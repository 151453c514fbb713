/* Under `ulimit -v` or `ulimit -d` a call gives its result or AG_ERR_NO_MEMORY. OpenBLAS would hang
 * there, and FFTW, OpenMP and PoCL would end the process. */
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MIB = 1 << 20, AMPLE_MIB = 200 };

/* Each gives 1, and fits in AMPLE_MIB. */
static const char *const programs[] = {
    "a = ones((600, 600)); sum(a @ a) == 600**3",
    "a = ones((64, 40, 40)); sum(a @ a) == 64 * 40**3",
    "abs(sum(inv(eye(200) + 1)) - 200 / 201) < 1e-9",
    "abs(abs(fft(ones(400009)))[0] - 400009) < 1e-3",
    "abs(sum(abs(rfft(ones((64, 4099)))[:, 0])) - 64 * 4099) < 1e-3",
    "sum(arange(1e6) > 9) == 1e6 - 10",
};

static const int spare_mibs[] = {4, 12, 24, 40, 64, 100, 140, 240, 300, 400, 700, 1000, 1400};

static void limit_to_spare(int resource, int mibs)
{
    FILE *file = fopen("/proc/self/statm", "re");
    char text[200], *rest = text;
    ck_assert(file && fgets(text, sizeof text, file));
    fclose(file);
    rlim_t pages = 0;
    for (int field = 0; field <= (resource == RLIMIT_AS ? 0 : 5); field++)
        pages = strtoul(rest, &rest, 10);
    rlim_t most = pages * sysconf(_SC_PAGESIZE) + (rlim_t)mibs * MIB;
    ck_assert_int_eq(setrlimit(resource, &(struct rlimit){most, most}), 0);
}

static void run_programs(ag_queue *queue, bool may_lack_memory)
{
    for (size_t i = 0; i < ARRAY_LENGTH(programs); i++) {
        ag_array *verdict = NULL;
        bool is_true = false;
        ag_status status = ag_eval(queue, programs[i], 0, NULL, &verdict);
        if (status == AG_ERR_NO_MEMORY && may_lack_memory)
            continue;
        assert_ok(status);
        assert_ok(ag_download(verdict, &is_true, sizeof is_true));
        ck_assert_msg(is_true, "%s", programs[i]);
        ag_array_release(verdict);
    }
}

static int resource_of(int run)
{
    return run % 2 ? RLIMIT_DATA : RLIMIT_AS;
}

START_TEST(a_limit_from_the_start)
{
    int mibs = spare_mibs[_i / 2] + 20; /* for the plugins */
    limit_to_spare(resource_of(_i), mibs);
    ag_queue *queue = open_queue(NULL);
    run_programs(queue, mibs < AMPLE_MIB);
    ag_queue_release(queue);
}
END_TEST

START_TEST(a_limit_once_the_libraries_are_open)
{
    ag_queue *queue = open_queue(NULL);
    const char *name;
    for (ag_domain domain = AG_DOMAIN_MATMUL; domain <= AG_DOMAIN_LINALG; domain++)
        assert_ok(ag_device_implementation(ag_queue_device(queue), domain, &name));
    usleep(100000); /* in which OpenBLAS's threads take their buffers */
    int mibs = spare_mibs[_i / 2];
    limit_to_spare(resource_of(_i), mibs);
    run_programs(queue, mibs < AMPLE_MIB);
    ag_queue_release(queue);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("address space", &tests);
    tcase_add_loop_test(tests, a_limit_from_the_start, 0, 2 * ARRAY_LENGTH(spare_mibs));
    tcase_add_loop_test(tests, a_limit_once_the_libraries_are_open, 0,
                        2 * ARRAY_LENGTH(spare_mibs));
    return suite;
}
