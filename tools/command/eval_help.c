#include "eval_help.h"

#include "files/formats.h"

#include <string.h>

enum { LINE_WIDTH = 80, INDENT = 15 };

static void print_functions(void)
{
    const char *topic = "";
    int column = 0;
    ag_function_info f = {.size = sizeof f};
    size_t count = 0;
    ag_function_count(&count);
    for (size_t i = 0; i < count && ag_function_describe(i, &f) == AG_OK; i++) {
        bool is_new = strcmp(topic, f.topic) != 0;
        if (is_new || column + 1 + strlen(f.name) > LINE_WIDTH)
            column = printf("\n  %-*s", INDENT - 2, is_new ? f.topic : "") - 1;
        column += printf(" %s", f.name);
        topic = f.topic;
    }
    putchar('\n');
}

void print_eval_help(void)
{
    printf("Usage: anygpu eval EXPRESSION [NAME=FILE | NAME=NUMBER]... [OPTION]...\n"
           "Evaluates NumPy-style text, and prints the value of its last statement.\n\n"
           "  -o FILE            write that value to a file instead\n"
           "  -o NAME=FILE       write the value of a name that the text binds; may be repeated\n"
           "  --explain          say on stderr which device and implementation ran each step\n"
           "  --device SELECTOR  choose the device, such as cuda:1 or cpu\n"
           "  --separator C      the tables that are read have this between cells: , ; tab space\n"
           "  --decimal C        and this decimal mark; both are worked out if not given\n"
           "  --                 take no later argument as an option\n\n"
           "Files: %s\n\n"
           "Examples:\n"
           "  anygpu eval 'solve([[3, 1], [1, 2]], [9, 8])'\n"
           "  anygpu eval 's = t[:, 1]; argmax(abs(rfft(s - mean(s))))' t=sunspots.csv\n"
           "  anygpu eval 'w, v = eigh(a); w[:k]' a=stiffness.mtx k=5 -o v=modes.npy\n"
           "  anygpu eval 'log1p(abs(fftshift(fft2(p))))' p=photo.png -o spectrum.png\n\n"
           "Functions:",
           format_list());
    print_functions();
}
