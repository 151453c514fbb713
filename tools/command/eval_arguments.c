#include "eval_arguments.h"

#include "options.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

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

static bool is_standard_input(const eval_input *in)
{
    return in->file.path && strcmp(in->file.path, STANDARD_INPUT) == 0;
}

static int add_input(eval_request *r, char *word)
{
    char *source = split_binding(word);
    if (!source)
        return command_usage("`%s` is not NAME=FILE or NAME=NUMBER; is the expression quoted?",
                             word);
    eval_input *in = &r->inputs[r->input_count++];
    in->name = word;
    if (!parse_number(source, &in->number) && !input_find(source, &in->file))
        return command_usage("`%s` is neither a number nor a file", source);
    for (const eval_input *earlier = r->inputs; earlier < in; earlier++) {
        if (strcmp(earlier->name, word) == 0)
            return command_usage("`%s` is given twice", word);
        if (is_standard_input(earlier) && is_standard_input(in))
            return command_usage("standard input can be read only once");
    }
    return EXIT_DONE;
}

static int add_operand(void *data, char *word)
{
    eval_request *r = data;
    if (r->text)
        return add_input(r, word);
    r->text = word;
    return EXIT_DONE;
}

const char *eval_output_key(const eval_output *output)
{
    return output->name ? output->name : "arr_0"; /* as from numpy.savez */
}

/* Outputs that name one archive share it. */
static int join_archive(const eval_request *r, eval_output *output, const char *path)
{
    for (const eval_output *earlier = r->outputs; earlier < output; earlier++) {
        if (strcmp(r->files[earlier->file].path, path) != 0)
            continue;
        if (strcmp(eval_output_key(earlier), eval_output_key(output)) == 0)
            return command_usage("`%s` goes to %s twice", eval_output_key(output), path);
        output->file = earlier->file;
    }
    return EXIT_DONE;
}

static int add_output(void *data, const char *value)
{
    eval_request *r = data;
    char *word = (char *)value; /* a part of argv */
    const char *rest = split_binding(word), *path = rest ? rest : word;
    const format *f = format_find(path);
    if (!f)
        return command_usage("`%s` does not end in the extension of a known format (%s)", path,
                             format_list());
    if (!f->write && !f->write_archive)
        return command_usage("`%s` has a format that is only read; write .npy", path);
    eval_output *output = &r->outputs[r->output_count++];
    *output = (eval_output){rest ? word : NULL, r->file_count};
    int status = f->write_archive ? join_archive(r, output, path) : EXIT_DONE;
    if (output->file == r->file_count)
        r->files[r->file_count++].path = path;
    return status;
}

static read_options *reading(void *request)
{
    return &((eval_request *)request)->reading;
}

static int read_separator(void *data, const char *text)
{
    text = strcmp(text, "tab") == 0 ? "\t" : strcmp(text, "space") == 0 ? " " : text;
    if (strlen(text) != 1 || isalnum((unsigned char)*text) || strchr("\"'.+-\r\n", *text))
        return command_usage("--separator needs `tab`, `space`, or a character such as , or ;");
    reading(data)->separator = *text;
    return EXIT_DONE;
}

static int read_decimal(void *data, const char *text)
{
    if (strcmp(text, ".") != 0 && strcmp(text, ",") != 0)
        return command_usage("--decimal needs . or ,");
    reading(data)->decimal = *text;
    return EXIT_DONE;
}

static int read_header(void *data, const char *text)
{
    reading(data)->has_header_lines = true;
    return option_number("--header", text, 0, INT64_MAX, (uint64_t *)&reading(data)->header_lines);
}

static int read_footer(void *data, const char *text)
{
    reading(data)->has_footer_lines = true;
    return option_number("--footer", text, 0, INT64_MAX, (uint64_t *)&reading(data)->footer_lines);
}

static int read_empty_rows(void *data, const char *text)
{
    if (strcmp(text, "nan") != 0 && strcmp(text, "skip") != 0)
        return command_usage("--empty-rows needs `nan` or `skip`");
    reading(data)->empty_rows = *text == 'n' ? EMPTY_ROWS_NAN : EMPTY_ROWS_SKIP;
    return EXIT_DONE;
}

static int read_expansion(void *data, const char *text)
{
    return option_number("--max-expansion", text, 1, INT32_MAX,
                         (uint64_t *)&reading(data)->expansion_mib);
}

int eval_request_parse(eval_request *r, int argc, char **argv)
{
    *r = (eval_request){.inputs = calloc(argc, sizeof *r->inputs),
                        .outputs = calloc(argc, sizeof *r->outputs),
                        .files = calloc(argc, sizeof *r->files)};
    if (!r->inputs || !r->outputs || !r->files)
        return command_failed("the host is out of memory");
    const command_option options[] = {
        DEVICE_OPTION(&r->selector),
        {"-o", "FILE or NAME=FILE", .take = add_output},
        {"--columns", "names or numbers", .text = &r->reading.columns},
        {"--header", "the number of lines above the data", .take = read_header},
        {"--footer", "the number of lines below the data", .take = read_footer},
        {"--empty-rows", "`nan` or `skip`", .take = read_empty_rows},
        {"--separator", "a character", .take = read_separator},
        {"--decimal", ". or ,", .take = read_decimal},
        {"--max-expansion", "a size in MiB", .take = read_expansion},
        {"--stretch", .flag = &r->writing.stretches},
        {"--explain", .flag = &r->explains},
        {"--help", .flag = &r->wants_help},
        {0},
    };
    int status = command_parse(
        argc, argv,
        (command_syntax){options, add_operand, .starts_with_expression = true, .data = r});
    if (status == EXIT_DONE && !r->text && !r->wants_help)
        return command_usage("eval needs an expression");
    return status;
}

void eval_request_free(eval_request *request)
{
    free(request->inputs);
    free(request->outputs);
    free(request->files);
}
