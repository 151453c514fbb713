/* Usage: reopen LIBRARY
 * Opens libanygpu with dlopen, works and closes it, again and again, on threads that outlive each
 * closing, and forks after the last. The program does not link the library. */
#include <anygpu/anygpu.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4, ROUNDS = 10, ORDER = 64 };

static const char *path;
static pthread_barrier_t all_have_closed;

#define FIND(name) ((__typeof__(&(name)))dlsym(library, #name))

static void require(bool condition, const char *what)
{
    if (condition)
        return;
    fprintf(stderr, "failed: %s\n", what);
    _exit(EXIT_FAILURE);
}

static void work(void *library)
{
    ag_queue *queue = NULL;
    ag_array *x = NULL;
    float total = 0;
    bool is_done = FIND(ag_queue_open)(NULL, &queue) == AG_OK &&
                   FIND(ag_eval)(queue, "x = ones((n, n), float32); sum(x @ x)",
                                 AG_ARGS(AG_INT("n", ORDER)), &x) == AG_OK &&
                   FIND(ag_download)(x, &total, sizeof total) == AG_OK;
    require(is_done, FIND(ag_error_message)());
    require(total == ORDER * ORDER * ORDER, "the product is right");
    require(FIND(ag_eval)(queue, "nothing", 0, NULL, &x) != AG_OK &&
                strstr(FIND(ag_error_message)(), "nothing"),
            "a mistake has its message");
    FIND(ag_array_release)(x);
    FIND(ag_queue_release)(queue);
}

static void *open_and_close(void *data)
{
    for (int round = 0; round < ROUNDS; round++) {
        void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
        require(library, "the library opens");
        work(library);
        require(dlclose(library) == 0, "the library closes");
        pthread_barrier_wait(&all_have_closed);
    }
    return data;
}

int main(int argc, char **argv)
{
    require(argc == 2, "the library's path is the one argument");
    path = argv[1];
    require(!dlopen(path, RTLD_NOW | RTLD_NOLOAD), "the library is not loaded at the start");
    pthread_t threads[THREADS];
    pthread_barrier_init(&all_have_closed, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, open_and_close, NULL) == 0, "a thread starts");
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    int status = -1;
    if (fork() == 0)
        _exit(EXIT_SUCCESS);
    require(wait(&status) > 0 && status == 0, "a fork succeeds");
    return EXIT_SUCCESS;
}
