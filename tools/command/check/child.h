/* Another process of this command, for what needs a fresh start or may crash. */
#ifndef CHECK_CHILD_H
#define CHECK_CHILD_H

#include <stdio.h>
#include <sys/types.h>

/* Tells that process its part. It is no option for users. */
#define CHILD_OPTION "--as-child"

typedef struct child {
    pid_t id;
    FILE *output; /* NULL if it did not start, with errno set */
} child;

/* Call before any driver is loaded. The Khronos OpenCL loader cuts OCL_ICD_FILENAMES short in
 * place, so a child that inherited it would find fewer devices. */
void child_keep_environment(void);

/* `words` is its argv, which ends with NULL. */
child child_start(const char *const *words);

/* Closes its output and waits for it. Returns the wait status. */
int child_finish(child process);

#endif
