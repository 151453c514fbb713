/* How cpu.so finds and runs the C compiler, and what is cached. */
#include "fixture.h"
#include "tests/core/folder.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void start_cold(void)
{
    make_folder();
    setenv("ANYGPU_CACHE_DIR", in_folder("cache"), 1);
}

static void assert_saxpy_runs(void)
{
    ag_array *y = array("ones(100, float32)");
    assert_ok(launch_saxpy(kernel_from(SAXPY, "saxpy"), 2, array("arange(100, dtype=float32)"), y));
    assert_all(y, "x == 2 * arange(100) + 1");
}

static void fill_disk_cache(void)
{
    pid_t child = fork();
    if (child == 0) {
        ag_queue *own;
        ag_kernel *saxpy;
        _exit(ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = "cpu"), &own) ||
              ag_kernel_create(own, SAXPY, "saxpy", &saxpy));
    }
    int status = -1;
    waitpid(child, &status, 0);
    ck_assert_int_eq(status, 0);
}

static void use_script_as_compiler(const char *commands)
{
    FILE *script = fopen(in_folder("compiler"), "w");
    ck_assert_ptr_nonnull(script);
    fprintf(script, "#!/bin/sh\n%s\n", commands);
    fclose(script);
    chmod(in_folder("compiler"), S_IRWXU);
    setenv("ANYGPU_CC", in_folder("compiler"), 1);
}

START_TEST(a_source_is_compiled_once)
{
    const char *two = SAXPY "AG_KERNEL void zero(ag_position i, AG_GLOBAL int *y) { y[i] = 0; }";
    open_queues();
    kernel_from(two, "saxpy");
    kernel_from(two, "zero");
    kernel_from(two, "saxpy");
    ck_assert_uint_eq(kernels_compiled(), 1);
    close_queues();
}
END_TEST

START_TEST(a_later_process_needs_neither_a_compile_nor_a_temporary_folder)
{
    fill_disk_cache();
    setenv("TMPDIR", in_folder("absent"), 1);
    open_queues();
    assert_saxpy_runs();
    ck_assert_uint_eq(kernels_compiled(), 0);
    ag_kernel *made = NULL;
    assert_fails(ag_kernel_create(queue, SAXPY " ", "saxpy", &made), AG_ERR_FILE, "set TMPDIR");
    close_queues();
}
END_TEST

START_TEST(the_policy_never_takes_only_what_is_built)
{
    fill_disk_cache();
    setenv("ANYGPU_COMPILE", "never", 1);
    open_queues();
    assert_saxpy_runs();
    ag_kernel *made = NULL;
    assert_fails(ag_kernel_create(queue, SAXPY " ", "saxpy", &made), AG_ERR_UNSUPPORTED, "never");
    close_queues();
}
END_TEST

static const char *const without_compiler[][3] = {
    {"PATH", "/nonexistent", "'cc' was not found: install GCC or Clang"},
    {"PATH", "bin:.", "'cc' was not found"}, /* never the current folder, which is /usr */
    {"ANYGPU_CC", "cc -O0", "'cc -O0' was not found"},
    {"ANYGPU_CC", "bin/cc", "absolute path"},
    {"ANYGPU_DISABLE", "cc,libraries", "turned off by ANYGPU_DISABLE"},
};

START_TEST(without_a_compiler_all_else_works)
{
    ck_assert_int_eq(chdir("/usr"), 0);
    setenv(without_compiler[_i][0], without_compiler[_i][1], 1);
    open_queues();
    ag_kernel *made = NULL;
    assert_fails(ag_kernel_create(queue, SAXPY, "saxpy", &made), AG_ERR_UNSUPPORTED,
                 without_compiler[_i][2]);
    assert_all(array("fft(ones((2, 2)) @ ones((2, 2)))"), "x == [4, 0]");
    close_queues();
}
END_TEST

START_TEST(temporary_files_are_private_and_removed)
{
    char temporary[PATH_MAX];
    snprintf(temporary, sizeof temporary, "%s", in_folder("a b;'$(c)\""));
    ck_assert_int_eq(mkdir(temporary, S_IRWXU), 0);
    setenv("TMPDIR", temporary, 1);
    umask(0);
    use_script_as_compiler("[ \"$(stat -c %a \"$TMPDIR\"/.anygpu*)\" = 700 ] && exec cc \"$@\"");
    open_queues();
    assert_saxpy_runs();
    ag_kernel *made = NULL;
    assert_fails(ag_kernel_create(queue, SAXPY "}", "saxpy", &made), AG_ERR_COMPILE, "<source>:5");
    ck_assert_int_eq(rmdir(temporary), 0);
    close_queues();
}
END_TEST

START_TEST(a_program_may_ignore_its_children)
{
    signal(SIGCHLD, SIG_IGN);
    open_queues();
    assert_saxpy_runs();
    ag_kernel *made = NULL;
    assert_fails(ag_kernel_create(queue, SAXPY "}", "saxpy", &made), AG_ERR_COMPILE, "<source>:5");
    close_queues();
}
END_TEST

static const char *const broken_compilers[][2] = {
    {"exit 0", "it left no log"},
    {"echo out of order; kill -9 $$", "out of order"},
    {"while [ \"$1\" != -o ]; do shift; done; echo junk >\"$2\"", "does not load"},
};

START_TEST(a_broken_compiler_is_an_error)
{
    use_script_as_compiler(broken_compilers[_i][0]);
    open_queues();
    ag_kernel *made = NULL;
    assert_fails(ag_kernel_create(queue, SAXPY, "saxpy", &made), AG_ERR_COMPILE,
                 broken_compilers[_i][1]);
    close_queues();
}
END_TEST

#ifdef __x86_64__
static const char *const vector_loops[][2] = {
    {SAXPY, "mulps"},
    {"AG_KERNEL void saxpy(ag_position i, ag_position j, int64_t n, AG_GLOBAL const float *x,"
     "                     AG_GLOBAL float *y)"
     "{ y[i * n + j] = sqrt(x[i * n + j + 1] + x[(i + 1) * n + j]); }",
     "sqrtps"},
    {"AG_GROUP_KERNEL void saxpy(ag_position i, int64_t n, AG_GLOBAL float *y, AG_LOCAL float "
     "t[64])"
     "{ AG_FOR_EACH(k, 64) t[k] = y[i * n + k]; AG_BARRIER();"
     "  AG_FOR_EACH(k, 64) y[i * n + k] /= t[63 - k]; }",
     "divps"},
};

START_TEST(loops_are_vectorised)
{
    setenv("LISTING", in_folder("listing"), 1);
    use_script_as_compiler("cc \"$@\" -S && while [ \"$1\" != -o ]; do shift; done &&"
                           " mv \"$2\" \"$LISTING\"");
    open_queues();
    ag_kernel *made = NULL;
    ck_assert_int_eq(ag_kernel_create(queue, vector_loops[_i][0], "saxpy", &made), AG_ERR_COMPILE);
    char *listing = read_text(in_folder("listing"));
    ck_assert_ptr_nonnull(strstr(listing, vector_loops[_i][1]));
    free(listing);
    close_queues();
}
END_TEST
#endif

Suite *test_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("the CPU's compiler", &tests);
    tcase_add_checked_fixture(tests, start_cold, remove_folder);
    tcase_add_test(tests, a_source_is_compiled_once);
    tcase_add_test(tests, a_later_process_needs_neither_a_compile_nor_a_temporary_folder);
    tcase_add_test(tests, the_policy_never_takes_only_what_is_built);
    tcase_add_loop_test(tests, without_a_compiler_all_else_works, 0,
                        ARRAY_LENGTH(without_compiler));
    tcase_add_test(tests, temporary_files_are_private_and_removed);
    tcase_add_test(tests, a_program_may_ignore_its_children);
    tcase_add_loop_test(tests, a_broken_compiler_is_an_error, 0, ARRAY_LENGTH(broken_compilers));
#ifdef __x86_64__
    tcase_add_loop_test(tests, loops_are_vectorised, 0, ARRAY_LENGTH(vector_loops));
#endif
    return suite;
}
