/* Reads the input as the source of a user's kernel `k`, and writes its module. Nothing is compiled.
 * What is read must be within the limits, and the module must keep the source's lines. */
#include "core/runtime/queue.h"
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

static void expect_name(const char *name)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    EXPECT(*name && name[strspn(name, allowed)] == '\0');
}

static void expect_module(const ag_queue *queue, const char *text)
{
    static const char mark[] = "#line 1 \"<source>\"\n";
    module_recipe recipe = queue->portable->user_module(text);
    char *module;
    EXPECT(recipe.write_source(recipe.key, queue->context.info, &module) == AG_OK);
    EXPECT(count_lines(strstr(module, mark)) == count_lines(text) + 2);
    free(module);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    static ag_queue *queue;
    if (!queue)
        EXPECT(ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = "cpu"), &queue) == AG_OK);
    char *text = fuzz_copy(data, bytes);
    user_kernel kernel;
    if (queue->portable->user_read(text, "k", &kernel) == AG_OK) {
        EXPECT(kernel.ndim >= 1 && kernel.ndim <= USER_MAX_DIMS);
        EXPECT(kernel.parameter_count >= 1 && kernel.parameter_count <= USER_MAX_PARAMETERS);
        for (int i = 0; i < kernel.parameter_count; i++)
            expect_name(kernel.parameters[i].name);
        expect_module(queue, text);
    } else {
        expect_message(ag_error_message());
    }
    free(text);
    return 0;
}
