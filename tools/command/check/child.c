#include "child.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char **kept_environment; /* NULL where memory ran out */

void child_keep_environment(void)
{
    size_t count = 0;
    while (environ[count])
        count++;
    kept_environment = calloc(count + 1, sizeof *kept_environment);
    for (size_t i = 0; kept_environment && i < count; i++) {
        char *copy = strdup(environ[i]);
        kept_environment[i] = copy ? copy : environ[i];
    }
}

child child_start(const char *const *words)
{
    child process = {0};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return process;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    int error = posix_spawn(&process.id, "/proc/self/exe", &actions, NULL, (char *const *)words,
                            kept_environment ? kept_environment : environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    errno = error;
    process.output = error ? NULL : fdopen(ends[0], "r");
    if (!process.output)
        close(ends[0]);
    return process;
}

int child_finish(child process)
{
    int status = -1;
    fclose(process.output);
    waitpid(process.id, &status, 0);
    return status;
}
