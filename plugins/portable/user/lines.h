/* NVIDIA's OpenCL ignores #line in its messages, and counts the lines of the whole module. */
#ifndef PORTABLE_USER_LINES_H
#define PORTABLE_USER_LINES_H

#include "core/shared/portable_abi.h"

/* Turns such places in the error message into the user's own, if there are any. */
void correct_lines_in_message(const module_recipe *recipe, const ag_device *device);

#endif
