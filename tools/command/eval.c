/* anygpu eval */
#include "eval_help.h"
#include "files/outputs.h"
#include "options.h"
#include "print.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct input {
    const char *path; /* NULL for a number */
    ag_number number;
    ag_array *array;
} input;

/* Each list has room for all the command's arguments. */
typedef struct job {
    const char *text, *selector;
    table_style style;
    bool explains, wants_help;
    int input_count, file_count;
    input *inputs;
    ag_arg *args;
    output_file *files;
    ag_output *outputs;
    ag_array **results;
    ag_queue *queue;
} job;

/* Cuts `NAME=REST` in two and gives the rest; NULL, with nothing cut, for any other word. */
static char *split_binding(char *word)
{
    char *end = word;
    while (isalpha((unsigned char)*end) || *end == '_' ||
           (end > word && isdigit((unsigned char)*end)))
        end++;
    if (end == word || *end != '=')
        return NULL;
    *end = '\0';
    return end + 1;
}

static bool parse_integer(const char *text, ag_number *number)
{
    char *end;
    int base = strpbrk(text, "xX") ? 16 : 10;
    errno = 0;
    number->integer =
        *text == '-' ? strtoll(text, &end, base) : (int64_t)strtoull(text, &end, base);
    number->kind = *text != '-' && number->integer < 0 ? AG_NUMBER_UINT : AG_NUMBER_INT;
    return end > text && !*end && !errno;
}

/* True, 12, 0xff, -1.5e3, inf, 2j or 1-2j. An integer beyond 64 bits is read as a float. */
static bool parse_number(const char *text, ag_number *number)
{
    if (strcmp(text, "True") == 0 || strcmp(text, "False") == 0) {
        *number = (ag_number){.kind = AG_NUMBER_BOOL, .integer = *text == 'T'};
        return true;
    }
    text += strspn(text, " \t\n");
    if (parse_integer(text, number))
        return true;
    char *end;
    double first = strtod(text, &end);
    *number = (ag_number){.kind = AG_NUMBER_REAL, .real = first};
    if (end == text || !*end)
        return end > text;
    *number = (ag_number){.kind = AG_NUMBER_COMPLEX, .imag = first};
    if (*end == '+' || *end == '-') {
        number->real = first;
        number->imag = strtod(end, &end);
    }
    return strcmp(end, "j") == 0;
}

static int add_input(job *j, char *word)
{
    const char *source = split_binding(word);
    if (!source)
        return command_usage("`%s` is not NAME=FILE or NAME=NUMBER; is the expression quoted?",
                             word);
    for (int i = 0; i < j->input_count; i++)
        if (strcmp(j->args[i].name, word) == 0)
            return command_usage("`%s` is given twice", word);
    input *in = &j->inputs[j->input_count];
    bool is_number = parse_number(source, &in->number);
    if (!is_number && !format_find(source))
        return command_usage("`%s` is neither a number nor a file of a known format (%s)", source,
                             format_list());
    in->path = is_number ? NULL : source;
    j->args[j->input_count++] = (ag_arg){.name = word, .number = is_number ? &in->number : NULL};
    return EXIT_DONE;
}

static int add_output(void *data, const char *value)
{
    job *j = data;
    char *word = (char *)value; /* a part of argv */
    const char *path = split_binding(word);
    int i = j->file_count++;
    j->files[i].path = path ? path : word;
    j->outputs[i] = (ag_output){path ? word : NULL, &j->results[i]};
    if (!format_find(j->files[i].path))
        return command_usage("`%s` does not end in the extension of a known format (%s)",
                             j->files[i].path, format_list());
    if (!format_find(j->files[i].path)->write)
        return command_usage("`%s` has a format that is only read; write .npy", j->files[i].path);
    return EXIT_DONE;
}

static int add_operand(void *data, char *word)
{
    job *j = data;
    if (j->text)
        return add_input(j, word);
    j->text = word;
    return EXIT_DONE;
}

static int read_separator(void *data, const char *text)
{
    table_style *style = &((job *)data)->style;
    text = strcmp(text, "tab") == 0 ? "\t" : strcmp(text, "space") == 0 ? " " : text;
    if (strlen(text) != 1 || isalnum((unsigned char)*text) || strchr("\"'.+-\r\n", *text))
        return command_usage("--separator needs `tab`, `space`, or a character such as , or ;");
    style->separator = *text;
    return EXIT_DONE;
}

static int read_decimal(void *data, const char *text)
{
    table_style *style = &((job *)data)->style;
    if (strcmp(text, ".") != 0 && strcmp(text, ",") != 0)
        return command_usage("--decimal needs . or ,");
    style->decimal = *text;
    return EXIT_DONE;
}

static int parse_arguments(job *j, int argc, char **argv)
{
    const command_option options[] = {
        DEVICE_OPTION(&j->selector),
        {"-o", "FILE or NAME=FILE", .take = add_output},
        {"--separator", "a character", .take = read_separator},
        {"--decimal", ". or ,", .take = read_decimal},
        {"--explain", .flag = &j->explains},
        {"--help", .flag = &j->wants_help},
        {0},
    };
    int status = command_parse(
        argc, argv,
        (command_syntax){options, add_operand, .starts_with_expression = true, .data = j});
    if (status == EXIT_DONE && !j->text && !j->wants_help)
        return command_usage("eval needs an expression");
    return status;
}

static void explain_step(void *data, const char *step, const char *implementation)
{
    const job *j = data;
    command_show(stderr, "%s [%s] %s\n", ag_queue_device(j->queue)->id, implementation, step);
}

static int open_queue(job *j)
{
    ag_status status =
        ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = j->selector,
                                 .trace = j->explains ? explain_step : NULL, .trace_data = j),
                      &j->queue);
    if (status != AG_OK)
        return command_selector_failed(status);
    const ag_device *device = ag_queue_device(j->queue);
    if (j->explains)
        command_show(stderr, "%s is %s\n", device->id, device->name);
    return EXIT_DONE;
}

static int compute(job *j)
{
    for (int i = 0; i < j->input_count; i++) {
        input *in = &j->inputs[i];
        if (in->path && array_load(j->queue, in->path, j->style, &in->array) != EXIT_DONE)
            return EXIT_FAILED;
        j->args[i].array = in->array;
    }
    ag_status status = j->file_count
                           ? ag_eval_outputs(j->queue, j->text, j->input_count, j->args, NULL,
                                             j->file_count, j->outputs)
                           : ag_eval(j->queue, j->text, j->input_count, j->args, j->results);
    return status == AG_OK ? EXIT_DONE : command_failed("%s", ag_error_message());
}

/* To the file, or else to stdout. */
static int deliver(const ag_array *result, output_file *file)
{
    host_array values;
    int status = array_fetch(result, &values);
    if (status == EXIT_DONE && file)
        status = output_write(file, &values);
    else if (status == EXIT_DONE)
        print_array(stdout, &values);
    free(values.data);
    return status;
}

static int run(job *j)
{
    int status = open_queue(j);
    if (status == EXIT_DONE)
        status = outputs_open(j->files, j->file_count);
    if (status == EXIT_DONE)
        status = compute(j);
    for (int i = 0; i < j->file_count && status == EXIT_DONE; i++)
        status = deliver(j->results[i], &j->files[i]);
    if (status == EXIT_DONE)
        status =
            j->file_count ? outputs_commit(j->files, j->file_count) : deliver(j->results[0], NULL);

    outputs_close(j->files, j->file_count);
    for (int i = 0; i < j->input_count; i++)
        ag_array_release(j->inputs[i].array);
    for (ag_array **result = j->results; *result; result++)
        ag_array_release(*result);
    ag_queue_release(j->queue);
    return status;
}

int eval_main(int argc, char **argv)
{
    job j = {.inputs = calloc(argc, sizeof *j.inputs),
             .args = calloc(argc, sizeof *j.args),
             .files = calloc(argc, sizeof *j.files),
             .outputs = calloc(argc, sizeof *j.outputs),
             .results = calloc(argc, sizeof *j.results)};
    int status = EXIT_FAILED;
    if (j.inputs && j.args && j.files && j.outputs && j.results)
        status = parse_arguments(&j, argc, argv);
    else
        command_failed("the host is out of memory");
    if (status == EXIT_DONE && j.wants_help)
        print_eval_help();
    else if (status == EXIT_DONE)
        status = run(&j);
    free(j.inputs);
    free(j.args);
    free(j.files);
    free(j.outputs);
    free(j.results);
    return status;
}
