/* Prints the targets that a back end's compiler builds for, or fails and says why there are none.
 *
 * Meson checks its options before anything is built, so it links this with the plugin's sources.
 * That way it finds the same compiler as `anygpu precompile` will. */
#include <anygpu/plugin.h>
#include <stdio.h>

static char last_error[4096];

static ag_status fail(ag_status status, const char *message)
{
    if (message != last_error)
        snprintf(last_error, sizeof last_error, "%s", message);
    return status;
}

static const char *error_message(void)
{
    return last_error;
}

static void ignore_log(ag_log_level level, const char *message)
{
    (void)level, (void)message;
}

static bool is_disabled(const char *library, bool is_maths)
{
    (void)library, (void)is_maths;
    return false;
}

int main(void)
{
    static const ag_host services = {.size = sizeof services,
                                     .fail = fail,
                                     .error_message = error_message,
                                     .log = ignore_log,
                                     .is_disabled = is_disabled};
    const char *names;
    bool found =
        ag_plugin_entry(AG_PLUGIN_ABI, AG_PLUGIN_ABI, &services)->target_names(&names) == AG_OK;
    puts(found ? names : last_error);
    return !found;
}
