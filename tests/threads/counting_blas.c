/* A BLAS that computes nothing, slowly, and notes the most calls that it had at once. */
#include <pthread.h>
#include <unistd.h>

#pragma GCC visibility push(default)

int most_callers;

static void take_time(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static int callers;
    pthread_mutex_lock(&lock);
    if (++callers > most_callers)
        most_callers = callers;
    pthread_mutex_unlock(&lock);
    usleep(20000);
    pthread_mutex_lock(&lock);
    callers--;
    pthread_mutex_unlock(&lock);
}

#define ROUTINE(name) __attribute__((alias("take_time"))) void cblas_##name(void)
ROUTINE(sgemm);
ROUTINE(dgemm);
ROUTINE(cgemm);
ROUTINE(zgemm);
ROUTINE(sgemv);
ROUTINE(dgemv);
ROUTINE(cgemv);
ROUTINE(zgemv);
