#include "eval_help.h"

#include "files/streams.h"

#include <string.h>

enum { LINE_WIDTH = 80, INDENT = 15 };

/* False after the last. */
static bool get_function(size_t index, ag_function_info *f)
{
    size_t count = 0;
    *f = (ag_function_info){.size = sizeof *f};
    return ag_function_count(&count) == AG_OK && index < count &&
           ag_function_describe(index, f) == AG_OK;
}

static void print_functions(void)
{
    const char *topic = "";
    int column = 0;
    ag_function_info f;
    for (size_t i = 0; get_function(i, &f); i++) {
        bool is_new = strcmp(topic, f.topic) != 0;
        if (is_new || column + 1 + strlen(f.name) > LINE_WIDTH)
            column = printf("\n  %-*s", INDENT - 2, is_new ? f.topic : "") - 1;
        column += printf(" %s", f.name);
        topic = f.topic;
    }
    putchar('\n');
}

/* As `sum(a, [axis], *, [keepdims])`, with each parameter's first name. */
static void print_synopsis(const ag_function_info *f)
{
    printf("%s(", f->name);
    for (const char *at = f->parameters; *at; at += *at == ' ') {
        size_t length = strcspn(at, " ");
        bool is_optional = at[length - 1] == '?';
        printf("%s%s%.*s%s", at == f->parameters ? "" : ", ", is_optional ? "[" : "",
               (int)strcspn(at, "|? "), at, is_optional ? "]" : "");
        at += length;
    }
    printf(")\n    %s\n", f->help);
}

/* False where no function has this name or topic. */
static bool describe_functions(const char *subject)
{
    bool is_found = false;
    ag_function_info f;
    for (size_t i = 0; get_function(i, &f); i++) {
        if (strcmp(subject, f.name) != 0 && strcmp(subject, f.topic) != 0)
            continue;
        print_synopsis(&f);
        is_found = true;
    }
    return is_found;
}

void print_eval_help(const char *subject)
{
    if (subject && describe_functions(subject))
        return;
    printf("Usage: anygpu eval EXPRESSION [NAME=FILE | NAME=NUMBER]... [OPTION]...\n"
           "Evaluates NumPy-style text, and prints the value of its last statement.\n\n"
           "  -o FILE              write that value to a file instead\n"
           "  -o NAME=FILE         write the value of a name that the text binds; may be\n"
           "                       repeated, and one .npz takes several\n"
           "  --explain            list on stderr each step, what ran it, and its time\n"
           "  --device SELECTOR    choose the device, such as cuda:1 or cpu\n"
           "  --stretch            write pictures from black at the least value to white at\n"
           "                       the greatest\n"
           "  --max-expansion MIB  let compressed files expand to this size (default: %d)\n"
           "  --help NAME          describe the function, or the topic, of this name\n"
           "  --                   take no later argument as an option\n\n"
           "Text tables; what is not given is worked out, or refused where it is in doubt:\n"
           "  --columns LIST       read these, by name or by number from 1: time,3,5-7\n"
           "  --header N           the first N lines are titles and names; 0 for none\n"
           "  --footer N           the last N lines that are not empty are totals or notes\n"
           "  --empty-rows WHAT    a row of empty cells is missing values (nan) or a gap (skip)\n"
           "  --separator C        between cells: , ; tab space\n"
           "  --decimal C          the decimal mark: . ,\n\n"
           "Files: %s, each also with .gz\n"
           "  A FILE that is read may be a pipe, or - for standard input. FILE:PART picks an\n"
           "  array of an .npz, columns of a table, or the `rate` of a .wav.\n\n"
           "Examples:\n"
           "  anygpu eval 'solve([[3, 1], [1, 2]], [9, 8])'\n"
           "  anygpu eval 'argmax(abs(rfft(s - mean(s))))' s=sunspots.csv --columns 2\n"
           "  anygpu eval 'w, v = eigh(a); w[:k]' a=stiffness.mtx.gz k=5 -o v=modes.npy\n"
           "  anygpu eval 'log1p(abs(fftshift(fft2(p))))' p=photo.png -o f.png --stretch\n\n"
           "Constants: pi e inf nan True False None newaxis\n"
           "Other names of types: bool_ intp half single double\n"
           "Only after an array: .T .mT .dtype .flatten()\n"
           "Functions:",
           DEFAULT_EXPANSION_MIB, format_list());
    print_functions();
}
