/* anygpu precompile */
#include "options.h"
#include "workers.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Usage: anygpu precompile [BACKEND:TARGET] [-e EXPRESSION [NAME=VALUE]...]... [OPTION]...\n"
    "       anygpu precompile --rebuild PACK [BACKEND:TARGET] [OPTION]...\n"
    "       anygpu precompile --show PACK\n"
    "Builds a pack of kernels for a target, such as cuda:sm_90, hip:gfx90a or levelzero:spirv;\n"
    "with none, for the selected device. Needs the compiler, but no GPU. Beside the plugins or\n"
    "in ANYGPU_PLUGIN_PATH, the pack serves machines that have only a driver.\n\n"
    "  -o FILE            where to write it; by default BACKEND-TARGET.agpack\n"
    "  -e EXPRESSION      add the specialised kernels that this text runs. Each VALUE after it is\n"
    "                     a number, or an array's type and shape, such as float32[1024,3]\n"
    "  --kernels FILE     add the kernels of this source, for ag_kernel_create\n"
    "  --no-generic       leave out the generic kernels, which can run everything\n"
    "  --rebuild PACK     build what PACK holds with this release, by default in its place\n"
    "  --show PACK        say what PACK holds, and check it for damage\n"
    "  --jobs N           processes that compile; by default one a core\n"
    "  --device SELECTOR  choose the device whose target is built\n\n"
    "Example: anygpu precompile cuda:sm_90 -e 'exp(-k * x)' x=float32[4096] k=0.5 -o app.agpack";

enum { MAX_PROCESSES = 1024 };

/* Each list has room for all the command's arguments. */
typedef struct job {
    ag_pack_recipe recipe;
    const char *output, *selector, *rebuilt, *shown;
    char **expressions, **kernel_sources;
    int processes;
    bool wants_help;
} job;

static int out_of_memory(void)
{
    return command_failed("the host is out of memory");
}

static int add_expression(void *data, const char *text)
{
    job *j = data;
    char *copy = j->expressions[j->recipe.expression_count++] = strdup(text);
    return copy ? EXIT_DONE : out_of_memory();
}

/* Puts a statement that binds the name before the last expression, so that the text stands alone.
 */
static int add_argument(job *j, const char *word)
{
    if (j->recipe.expression_count == 0)
        return command_usage("`%s` must follow -e and its expression", word);
    char **text = &j->expressions[j->recipe.expression_count - 1], *longer;
    const char *value = strchr(word, '=') + 1, *open = strchr(value, '[');
    const char *close = open && open > value ? strchr(open, ']') : NULL;
    int name_length = (int)(value - 1 - word), made;
    if (close)
        made = asprintf(&longer, "%.*s = empty((%.*s), %.*s)%s; %s", name_length, word,
                        (int)(close - open - 1), open + 1, (int)(open - value), value, close + 1,
                        *text);
    else
        made = asprintf(&longer, "%.*s = %s; %s", name_length, word, value, *text);
    if (made < 0)
        return out_of_memory();
    free(*text);
    *text = longer;
    return EXIT_DONE;
}

static int add_kernels(void *data, const char *path)
{
    job *j = data;
    char **text = &j->kernel_sources[j->recipe.kernel_source_count++];
    size_t capacity = 0;
    FILE *file = fopen(path, "re");
    ssize_t length = file ? getdelim(text, &capacity, '\0', file) : -1;
    const char *trouble = !file || ferror(file)                    ? strerror(errno)
                          : length < 0 || (*text)[length - 1] == 0 ? "it is empty, or is not text"
                                                                   : NULL;
    if (file)
        fclose(file);
    return trouble ? command_failed("cannot read %s: %s", path, trouble) : EXIT_DONE;
}

static int set_target(job *j, char *word)
{
    char *colon = strchr(word, ':');
    if (!colon)
        return command_usage("precompile does not take `%s`; a target is written cuda:sm_90", word);
    if (j->recipe.target)
        return command_usage("a pack has one target, so `%s` needs a pack of its own", word);
    *colon = '\0';
    j->recipe.backend = word;
    j->recipe.target = colon + 1;
    return EXIT_DONE;
}

static int set_processes(void *data, const char *text)
{
    job *j = data;
    uint64_t count;
    int status = option_number("--jobs", text, 1, MAX_PROCESSES, &count);
    j->processes = (int)count;
    return status;
}

static int add_operand(void *data, char *word)
{
    return strchr(word, '=') ? add_argument(data, word) : set_target(data, word);
}

static int parse_arguments(job *j, int argc, char **argv)
{
    const command_option options[] = {
        DEVICE_OPTION(&j->selector),
        {"-o", "a file", .text = &j->output},
        {"-e", "an expression", .take = add_expression},
        {"--kernels", "a file", .take = add_kernels},
        {"--jobs", "a count", .take = set_processes},
        {"--rebuild", "a pack", .text = &j->rebuilt},
        {"--show", "a pack", .text = &j->shown},
        {"--no-generic", .flag = &j->recipe.omit_generic},
        {"--help", .flag = &j->wants_help},
        {0},
    };
    int status = command_parse(argc, argv, (command_syntax){options, add_operand, .data = j});
    if (status != EXIT_DONE || j->wants_help)
        return status;
    bool has_own_work = j->recipe.expression_count > 0 || j->recipe.kernel_source_count > 0;
    if (j->shown && (j->rebuilt || j->output || j->recipe.target || has_own_work))
        return command_usage("--show builds nothing, and takes only a pack");
    if (j->rebuilt && (has_own_work || j->recipe.omit_generic))
        return command_usage("--rebuild takes the contents from the pack");
    if (j->recipe.target && j->selector)
        return command_usage("give a target or --device, but not both");
    if (j->recipe.omit_generic && !has_own_work)
        return command_usage("with --no-generic and nothing else, the pack would be empty");
    return EXIT_DONE;
}

static int show(const char *path)
{
    const ag_pack *pack;
    if (ag_pack_open(path, &pack) != AG_OK)
        return command_failed("%s", ag_error_message());
    const ag_pack_recipe *recipe = pack->recipe;
    command_show(
        stdout,
        "target      %s:%s\nanygpu      %s\ncompiler    %s\nmodules     %zu\ngeneric     %s\n",
        recipe->backend, recipe->target, pack->version, pack->compiler, pack->module_count,
        recipe->omit_generic ? "no" : "yes");
    for (size_t i = 0; i < recipe->expression_count; i++)
        command_show(stdout, "expression  %s\n", recipe->expressions[i]);
    for (size_t i = 0; i < recipe->kernel_source_count; i++)
        command_show(stdout, "kernels\n%s\n", recipe->kernel_sources[i]);
    size_t stale = 0;
    if (ag_pack_count_stale(pack, &stale) == AG_OK && stale)
        command_show(stdout, "stale       " STALE_PACK_ADVICE "\n", stale, path);
    bool is_whole = ag_pack_verify(pack) == AG_OK;
    ag_pack_close(pack);
    return is_whole ? EXIT_DONE : command_failed("%s", ag_error_message());
}

/* This may start a driver, so each process does it for itself. */
static ag_status choose_target(job *j)
{
    const ag_device *device;
    size_t count;
    if (j->recipe.target)
        return AG_OK;
    ag_status status = ag_devices(j->selector, &device, 1, &count);
    if (status == AG_OK) {
        j->recipe.backend = device->backend;
        j->recipe.target = device->target;
    }
    return status;
}

static ag_status compile_share(void *data, ag_claim_fn *claim, void *claims)
{
    job *j = data;
    ag_status status = choose_target(j);
    return status == AG_OK ? ag_precompile_to_cache(&j->recipe, claim, claims) : status;
}

static int write_pack(job *j)
{
    ag_status status = choose_target(j);
    if (status != AG_OK)
        return command_selector_failed(status);
    char usual_name[PATH_MAX];
    snprintf(usual_name, sizeof usual_name, "%s-%s.agpack", j->recipe.backend, j->recipe.target);
    const char *path = j->output ? j->output : usual_name;
    if (ag_precompile(&j->recipe, path) != AG_OK)
        return command_failed("%s", ag_error_message());
    if (!j->output)
        command_show(stdout, "%s\n", path);
    return EXIT_DONE;
}

static int build(job *j)
{
    /* Before the minutes of compiling, and not after them. */
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", j->output ? j->output : ".");
    if (access(dirname(folder), W_OK) != 0)
        return command_failed("cannot write %s: %s", j->output ? j->output : "in this folder",
                              strerror(errno));
    workers_run(j->processes, compile_share, j);
    int status = write_pack(j);
    workers_clean_up();
    return status;
}

static int rebuild(job *j)
{
    const ag_pack *old;
    if (ag_pack_open(j->rebuilt, &old) != AG_OK)
        return command_failed("%s", ag_error_message());
    job again = *j;
    again.recipe = *old->recipe;
    if (j->recipe.target || j->selector) {
        again.recipe.backend = j->recipe.backend;
        again.recipe.target = j->recipe.target;
    } else if (!j->output) {
        again.output = j->rebuilt;
    }
    int status = build(&again);
    ag_pack_close(old);
    return status;
}

static void free_texts(char **texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(texts[i]);
    free(texts);
}

int precompile_main(int argc, char **argv)
{
    job j = {.expressions = calloc(argc, sizeof *j.expressions),
             .kernel_sources = calloc(argc, sizeof *j.kernel_sources)};
    j.recipe = (ag_pack_recipe){.size = sizeof j.recipe,
                                .expressions = (const char *const *)j.expressions,
                                .kernel_sources = (const char *const *)j.kernel_sources};
    int status =
        j.expressions && j.kernel_sources ? parse_arguments(&j, argc, argv) : out_of_memory();
    if (status == EXIT_DONE && j.wants_help)
        puts(help);
    else if (status == EXIT_DONE)
        status = j.shown ? show(j.shown) : j.rebuilt ? rebuild(&j) : build(&j);
    free_texts(j.expressions, j.recipe.expression_count);
    free_texts(j.kernel_sources, j.recipe.kernel_source_count);
    return status;
}
