/* Finding the system's C compiler, and running it. No shell is involved. */
#include "compiled.h"
#include "folder.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Nothing reads errno or the floating-point flags, so a loop with sqrt or a condition vectorises.
 */
/* clang-format off */
#define OPTIONS(X)                                                                                 \
    X("-std=c11") X("-O3") X("-ffp-contract=off") X("-fno-math-errno")                             \
    X("-fno-trapping-math") X("-fno-strict-aliasing") X("-pipe") X("-fPIC")                        \
    X("-shared") X("-Wl,-z,defs")
/* clang-format on */
#define AS_TEXT(option) " " option
#define AS_ITEM(option) option,

enum { MAX_WORDS = 32 };

static struct {
    char path[PATH_MAX];
    char version[PATH_MAX + 256]; /* empty if there is no compiler */
    char obstacle[256];
} compiler;

/* Its size and date stand for its version, which would take a process to ask for. */
static bool accept_compiler(const char *folder_path, int folder_length, const char *name)
{
    struct stat about;
    snprintf(compiler.path, sizeof compiler.path, "%.*s%s%s", folder_length, folder_path,
             folder_length ? "/" : "", name);
    if (compiler.path[0] != '/' || stat(compiler.path, &about) != 0 || !S_ISREG(about.st_mode) ||
        access(compiler.path, X_OK) != 0)
        return false;
    snprintf(compiler.version, sizeof compiler.version, "%s (stamp %llx-%llx)" OPTIONS(AS_TEXT),
             compiler.path, (unsigned long long)about.st_size, (unsigned long long)about.st_mtime);
    return true;
}

static bool search_path(const char *name)
{
    if (strchr(name, '/'))
        return accept_compiler("", 0, name);
    const char *at = getenv("PATH");
    for (at = at ? at : "/usr/local/bin:/usr/bin:/bin"; *at; at += strspn(at, ":")) {
        int length = (int)strcspn(at, ":");
        if (accept_compiler(at, length, name))
            return true;
        at += length;
    }
    return false;
}

static void find_compiler(void)
{
    const char *chosen = getenv("ANYGPU_CC");
    const char *name = chosen && *chosen ? chosen : "cc";
    if (host->is_disabled("cc", false))
        strcpy(compiler.obstacle, "cc is turned off by ANYGPU_DISABLE");
    else if (getauxval(AT_SECURE)) /* a compiler obeys its environment, which is the invoker's */
        strcpy(compiler.obstacle, "a program with raised privileges runs none");
    else if (!search_path(name))
        snprintf(compiler.obstacle, sizeof compiler.obstacle,
                 "'%.100s' was not found: install GCC or Clang, or set ANYGPU_CC to one's name or "
                 "absolute path",
                 name);
}

ag_status compiler_version(const char **version)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_compiler);
    if (!compiler.version[0])
        return FAIL(AG_ERR_UNSUPPORTED, "on the CPU your own kernels need a C compiler, and %s",
                    compiler.obstacle);
    *version = compiler.version;
    return AG_OK;
}

/* The compiler's own temporary files are code too, so they go where ours do. NULL for lack of
 * memory; the caller frees it. */
static const char **environment_for(const folder *f)
{
    size_t count = 0;
    while (environ && environ[count])
        count++;
    const char **settings = calloc(count + 2, sizeof *settings), **next = settings;
    for (size_t i = 0; settings && i < count; i++)
        if (strncmp(environ[i], "TMPDIR=", strlen("TMPDIR=")) != 0)
            *next++ = environ[i];
    if (settings)
        *next = f->setting;
    return settings;
}

/* Gives an errno. The caller's blocked and ignored signals are not passed on. */
static int start(const char *const *words, const folder *f, pid_t *child)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_init(&files);
    int error = ENOMEM;
    const char **settings = environment_for(f);
    if (settings &&
        !posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0) &&
        !posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, f->log, O_WRONLY | O_CREAT,
                                          0600) &&
        !posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO))
        error = posix_spawn(child, words[0], &files, &attributes, (char *const *)words,
                            (char *const *)settings);
    free((void *)settings);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static ag_status status_of_start(int error)
{
    if (error == ENOMEM || error == EAGAIN)
        return AG_ERR_NO_MEMORY;
    return error == ENOSPC || error == EDQUOT ? AG_ERR_FILE : AG_ERR_UNSUPPORTED;
}

/* A program that ignores SIGCHLD, or reaps every child, leaves no status. The output then tells. */
static bool may_have_succeeded(pid_t child)
{
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status == 0;
}

static ag_status fail_with_log(const folder *f)
{
    size_t bytes;
    char *log;
    TRY(file_read(f->log, &log, &bytes));
    host_set_error(AG_ERR_COMPILE, "%s failed:\n%s", compiler.path, bytes ? log : "it left no log");
    free(log);
    return AG_ERR_COMPILE;
}

static ag_status compile_in(const folder *f, const char *const *options, const char *source,
                            ag_binary *binary)
{
    TRY(file_write(f->source, source, strlen(source)));
    const char *words[MAX_WORDS] = {compiler.path, OPTIONS(AS_ITEM) f->source, "-o", f->library,
                                    "-lm"};
    for (const char **word = words; *options; word++)
        if (!*word)
            *word = *options++;

    pid_t child;
    int error = start(words, f, &child);
    if (error)
        return FAIL(status_of_start(error), "cannot run %s: %s", compiler.path, strerror(error));
    if (!may_have_succeeded(child))
        return fail_with_log(f);
    size_t bytes;
    char *code;
    TRY(file_read(f->library, &code, &bytes));
    if (bytes == 0) {
        free(code);
        return fail_with_log(f);
    }
    *binary = (ag_binary){code, bytes, free};
    return AG_OK;
}

ag_status compiler_compile(const char *target, const char *source, ag_binary *binary)
{
    const char *version, *const *options;
    folder f;
    TRY(target_options(target, &options));
    TRY(compiler_version(&version));
    TRY(folder_create(&f));
    ag_status status = compile_in(&f, options, source, binary);
    folder_remove(&f);
    return status;
}
