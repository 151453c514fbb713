/* Gives each rule that the probe's process tells of a verdict. */
#include "groups.h"
#include "tools/command/check/child.h"
#include "tools/command/check/slots/probe.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>

static const char *plugin_path(const ag_device *device)
{
    ag_plugin_info info = {.size = sizeof info, .path = ""};
    for (size_t i = 0; ag_plugin_describe(i, &info) == AG_OK; i++)
        if (strcmp(info.name, device->backend) == 0)
            break;
    return info.path;
}

static const char *after(const char *prefix, const char *line)
{
    return strncmp(line, prefix, strlen(prefix)) == 0 ? line + strlen(prefix) : NULL;
}

static void expect_clean_end(checker *c, int status)
{
    if (!WIFSIGNALED(status))
        expect(c, status == 0, "the process exited with status %d", WEXITSTATUS(status));
    else if (WTERMSIG(status) == SIGALRM)
        expect(c, false, "it was not done in %d s", SECONDS_FOR_A_RULE);
    else
        expect(c, false, "it crashed: %s", strsignal(WTERMSIG(status)));
}

void check_slots(checker *c)
{
    if (!begin_case(c, AG_DTYPE_DEFAULT, "%s.so", c->device->backend))
        return;
    const char *index = strchr(c->device->id, ':') + 1;
    child prober = child_start(
        (const char *[]){"anygpu", "check", CHILD_OPTION, plugin_path(c->device), index, NULL});
    if (!expect(c, prober.output, "cannot start a process: %s", strerror(errno)))
        return;
    for (char line[2048]; fgets(line, sizeof line, prober.output);) {
        line[strcspn(line, "\n")] = '\0';
        if (after(RULE_LINE, line))
            begin_part(c, format_text(c, "%s", after(RULE_LINE, line)));
        else if (after(BREACH_LINE, line))
            expect(c, false, "%s", after(BREACH_LINE, line));
    }
    expect_clean_end(c, child_finish(prober));
}
