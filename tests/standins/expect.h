/* Assertions on calls to a stand-in. */
#ifndef STANDINS_EXPECT_H
#define STANDINS_EXPECT_H

#include "engine/engine.h"
#include "tests/support/support.h"

#include <signal.h>
#include <sys/resource.h>

#define SUCCEEDS(call) ck_assert_int_eq(call, 0)

/* The call returns this code, and the stand-in complains in these words. */
#define TRIPS(call, code, words)                                                                   \
    do {                                                                                           \
        ck_assert_int_eq(call, code);                                                              \
        const char *said = take_complaint();                                                       \
        ck_assert_msg(strstr(said, words), "\"%s\" lacks \"%s\"", said, words);                    \
    } while (0)

/* Keeps a crash from leaving a core file, or from being turned into an exit by a sanitizer. */
static inline void expect_crash(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGSEGV, SIG_DFL);
}

#endif
