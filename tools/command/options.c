#include "options.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* getopt_long returns OPERAND, a short option's letter, or FIRST_LONG plus a long option's row. */
enum { OPERAND = 1, FIRST_LONG = 256, MAX_OPTIONS = 31 };

typedef struct getopt_tables {
    char letters[2 * MAX_OPTIONS + 3];
    struct option names[MAX_OPTIONS + 1];
} getopt_tables;

static int code_of(const command_option *options, int row)
{
    return options[row].name[1] == '-' ? FIRST_LONG + row : options[row].name[1];
}

static const command_option *find_option(const command_option *options, int code)
{
    for (int row = 0; options[row].name; row++)
        if (code_of(options, row) == code)
            return &options[row];
    return NULL;
}

static getopt_tables make_tables(const command_option *options)
{
    getopt_tables tables = {.letters = "-:"}; /* keep the order, and print nothing */
    char *letter = tables.letters + 2;
    struct option *name = tables.names;
    for (int row = 0; options[row].name; row++) {
        assert(row < MAX_OPTIONS);
        const command_option *o = &options[row];
        int code = code_of(options, row);
        if (code >= FIRST_LONG)
            *name++ = (struct option){o->name + 2, o->needs != NULL, NULL, code};
        else
            letter = stpcpy(stpcpy(letter, o->name + 1), o->needs ? ":" : "");
    }
    return tables;
}

/* `-o` and `--name` are options, but `-x`, `-ones(3)` and `--1` are expressions. */
static bool is_dashed_expression(const command_option *options, const char *word)
{
    if (word[0] != '-' || !word[1])
        return false;
    if (word[1] == '-')
        return word[2] && !isalpha((unsigned char)word[2]);
    return word[2] || !find_option(options, word[1]);
}

static int take_option(const command_option *option, void *data)
{
    if (option->flag)
        *option->flag = true;
    if (option->text)
        *option->text = optarg;
    return option->take ? option->take(data, optarg) : EXIT_DONE;
}

static int refuse(const char *subcommand, const char *word)
{
    return command_usage("%s does not take `%s`", subcommand, word);
}

static int take_operand(const command_syntax *syntax, const char *subcommand, char *word)
{
    return syntax->take_operand ? syntax->take_operand(syntax->data, word)
                                : refuse(subcommand, word);
}

int command_parse(int argc, char **argv, command_syntax syntax)
{
    const getopt_tables tables = make_tables(syntax.options);
    bool expects_expression = syntax.starts_with_expression;
    int status = EXIT_DONE;
    while (status == EXIT_DONE && optind < argc) {
        char *word = argv[optind];
        int code = OPERAND;
        if (expects_expression && is_dashed_expression(syntax.options, word))
            optind++;
        else
            code = getopt_long(argc, argv, tables.letters, tables.names, NULL);
        if (code == -1) /* at `--` */
            break;
        const command_option *option = find_option(syntax.options, code == ':' ? optopt : code);
        expects_expression &= code != OPERAND;
        if (code == OPERAND)
            status = take_operand(&syntax, argv[0], word);
        else if (!option)
            status = refuse(argv[0], word);
        else if (code == ':')
            status = command_usage("%s needs %s", option->name, option->needs);
        else
            status = take_option(option, syntax.data);
    }
    while (status == EXIT_DONE && optind < argc)
        status = take_operand(&syntax, argv[0], argv[optind++]);
    return status;
}

int option_number(const char *option, const char *text, uint64_t least, uint64_t most,
                  uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || *number < least)
        return command_usage("%s needs a whole number from %" PRIu64 " up, not `%s`", option, least,
                             text);
    if (errno || *number > most)
        return command_usage("%s may be at most %" PRIu64, option, most);
    return EXIT_DONE;
}
