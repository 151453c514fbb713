/* What is checked or measured: the device, and the names that the user chose. */
#ifndef CHECK_SUBJECT_H
#define CHECK_SUBJECT_H

#include <anygpu/anygpu.h>

/* The one that a queue would open. Reports any failure, and returns the exit status. */
int choose_device(const char *selector, const ag_device **device);

/* Its id, its name and what serves each domain, as one line with no end or as a JSON object. */
void print_device(const ag_device *device, bool json);

/* Whether a list with commas begins with this name, and the rest of it: NULL after the last. */
bool starts_with_name(const char *names, const char *name);
const char *next_name(const char *names);

#endif
