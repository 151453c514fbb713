/* anygpu eval */
#include "eval_arguments.h"
#include "eval_help.h"
#include "explain.h"
#include "print.h"

#include <stdlib.h>
#include <sys/param.h>

/* `args` has an item for each input. The other lists have one for each output, or one to print. */
typedef struct job {
    eval_request request;
    ag_queue *queue;
    explainer explainer;
    ag_arg *args;
    ag_output *outputs;
    ag_array **results;
    host_array *fetched;
} job;

static int open_queue(job *j)
{
    ag_status status =
        ag_queue_open(AG_OPTIONS(ag_queue_options, .selector = j->request.selector,
                                 .profile = j->request.explains ? explain_step : NULL,
                                 .profile_data = &j->explainer),
                      &j->queue);
    return status == AG_OK ? EXIT_DONE : command_selector_failed(status);
}

/* The greatest sample, where the array has the type and shape of a picture; or 0. */
static int white_of(const ag_array *x)
{
    int ndim = ag_array_ndim(x);
    if (ndim != 2 && (ndim != 3 || ag_array_shape(x)[2] > 4))
        return 0;
    return ag_array_dtype(x) == AG_U8 ? UINT8_MAX : ag_array_dtype(x) == AG_U16 ? UINT16_MAX : 0;
}

static int load_inputs(job *j)
{
    eval_request *r = &j->request;
    bool has_used_columns = false;
    for (int i = 0; i < r->input_count; i++) {
        eval_input *in = &r->inputs[i];
        j->args[i] = (ag_arg){.name = in->name, .number = in->file.path ? NULL : &in->number};
        if (!in->file.path)
            continue;
        ag_array *array = NULL;
        r->reading.name = in->name;
        int status = input_load(&in->file, r->reading, j->queue, &array);
        if (status != EXIT_DONE)
            return status;
        j->args[i].array = array;
        r->writing.white = MAX(r->writing.white, white_of(array));
        has_used_columns |= in->file.format->separator && !in->file.part;
    }
    if (r->reading.columns && !has_used_columns)
        return command_usage(
            "--columns has no text table to pick from; index the array instead, as in x[:, 0]");
    return EXIT_DONE;
}

static ag_status evaluate(job *j)
{
    const eval_request *r = &j->request;
    for (int i = 0; i < r->output_count; i++)
        j->outputs[i] = (ag_output){r->outputs[i].name, &j->results[i]};
    return r->output_count ? ag_eval_outputs(j->queue, r->text, r->input_count, j->args, NULL,
                                             r->output_count, j->outputs)
                           : ag_eval(j->queue, r->text, r->input_count, j->args, j->results);
}

static void release_results(job *j)
{
    for (ag_array **result = j->results; *result; result++) {
        ag_array_release(*result);
        *result = NULL;
    }
}

/* The first run compiles, starts libraries and takes memory, so a second is timed. */
static void explain(job *j)
{
    release_results(j);
    explain_begin(&j->explainer, j->queue);
    evaluate(j);
    ag_queue_wait(j->queue);
}

static int print_result(const job *j)
{
    int status = array_fetch(j->results[0], j->fetched);
    if (status == EXIT_DONE)
        print_array(stdout, j->fetched);
    free(j->fetched->data);
    return status;
}

static int write_file(const job *j, int file)
{
    const eval_request *r = &j->request;
    int status = EXIT_DONE, count = 0;
    for (int i = 0; i < r->output_count && status == EXIT_DONE; i++) {
        if (r->outputs[i].file != file)
            continue;
        status = array_fetch(j->results[i], &j->fetched[count]);
        j->fetched[count++].name = eval_output_key(&r->outputs[i]);
    }
    if (status == EXIT_DONE)
        status = output_write(&r->files[file], &r->writing, j->fetched, count);
    while (count > 0)
        free(j->fetched[--count].data);
    return status;
}

static int run(job *j)
{
    const eval_request *r = &j->request;
    int status = open_queue(j);
    if (status == EXIT_DONE)
        status = outputs_open(r->files, r->file_count);
    if (status == EXIT_DONE)
        status = load_inputs(j);
    bool has_inputs = status == EXIT_DONE;
    if (has_inputs && evaluate(j) != AG_OK)
        status = command_failed("%s", ag_error_message());
    for (int i = 0; i < r->file_count && status == EXIT_DONE; i++)
        status = write_file(j, i);
    if (status == EXIT_DONE)
        status = r->file_count ? outputs_commit(r->files, r->file_count) : print_result(j);

    outputs_close(r->files, r->file_count);
    if (has_inputs && r->explains)
        explain(j);
    for (int i = 0; i < r->input_count; i++)
        ag_array_release((ag_array *)j->args[i].array);
    release_results(j);
    ag_queue_release(j->queue);
    return status;
}

int eval_main(int argc, char **argv)
{
    job j = {.args = calloc(argc, sizeof *j.args),
             .outputs = calloc(argc, sizeof *j.outputs),
             .results = calloc(argc, sizeof *j.results),
             .fetched = calloc(argc, sizeof *j.fetched)};
    int status = eval_request_parse(&j.request, argc, argv);
    if (status == EXIT_DONE && j.request.wants_help)
        print_eval_help(j.request.text);
    else if (status == EXIT_DONE)
        status = j.args && j.outputs && j.results && j.fetched
                     ? run(&j)
                     : command_failed("the host is out of memory");
    eval_request_free(&j.request);
    free(j.args);
    free(j.outputs);
    free(j.results);
    free(j.fetched);
    return status;
}
