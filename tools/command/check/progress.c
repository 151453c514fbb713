#include "progress.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define WIPE "\r\033[K"

enum { USUAL_WIDTH = 80 };

static bool is_showing; /* under stderr's lock */

void progress_show(const char *format, ...)
{
    struct winsize window;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0)
        return;
    char text[256];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    flockfile(stderr);
    /* A line that wraps cannot be wiped. */
    fprintf(stderr, WIPE "%.*s", (window.ws_col ? window.ws_col : USUAL_WIDTH) - 1, text);
    is_showing = true;
    funlockfile(stderr);
}

void progress_pause(void)
{
    flockfile(stderr);
    if (is_showing)
        fputs(WIPE, stderr);
    is_showing = false;
}

void progress_resume(void)
{
    funlockfile(stderr);
}
