/* Numbers in a text mean the same under a locale with decimal commas. */
#include <anygpu/anygpu.h>
#include <locale.h>
#include <stdio.h>

enum { SKIPPED = 77 };

int main(void)
{
    if (!setlocale(LC_NUMERIC, "de_DE") || *localeconv()->decimal_point != ',') {
        puts("there is no locale with decimal commas: install the package locales");
        return SKIPPED;
    }
    ag_queue *queue = NULL;
    ag_array *x = NULL;
    double got[3] = {0};
    if (ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = "cpu"), &queue) != AG_OK ||
        ag_eval(queue, "[1.5,2,1.25e1]", 0, NULL, &x) != AG_OK ||
        ag_download(x, got, sizeof got) != AG_OK)
        puts(ag_error_message());
    ag_array_release(x);
    ag_queue_release(queue);
    return !(got[0] == 1.5 && got[1] == 2 && got[2] == 12.5);
}
