#include "search.h"

#include "core/packs/format.h"
#include "core/shared/text.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>

static int rank(const plugin *p)
{
    return strcmp(p->name, CPU_PLUGIN) == 0 ? 2 : strcmp(p->name, GENERIC_PLUGIN) == 0;
}

static int compare_plugins(const void *left, const void *right)
{
    const plugin *a = left, *b = right;
    return rank(a) != rank(b) ? rank(a) - rank(b) : strcmp(a->name, b->name);
}

plugin *search_find(const plugin_list *list, const char *name, size_t length)
{
    for (size_t i = 0; i < list->count; i++)
        if (strlen(list->plugins[i].name) == length &&
            strncasecmp(list->plugins[i].name, name, length) == 0)
            return &list->plugins[i];
    return NULL;
}

static ag_status add_pack(plugin_list *list, const char *folder, const char *file)
{
    char **grown = realloc(list->packs, (list->pack_count + 1) * sizeof *grown);
    if (!grown)
        return FAIL_NO_MEMORY();
    list->packs = grown;
    if (asprintf(&grown[list->pack_count], "%s/%s", folder, file) < 0)
        return FAIL_NO_MEMORY();
    list->pack_count++;
    return AG_OK;
}

static ag_status add_file(plugin_list *list, const char *folder, const char *file)
{
    const char *suffix = strrchr(file, '.');
    if (!suffix || file[0] == '.')
        return AG_OK;
    if (strcmp(suffix, PACK_SUFFIX) == 0)
        return add_pack(list, folder, file);
    if (strcmp(suffix, ".so") != 0 || search_find(list, file, suffix - file))
        return AG_OK;
    plugin *grown = realloc(list->plugins, (list->count + 1) * sizeof *grown);
    if (!grown)
        return FAIL_NO_MEMORY();
    list->plugins = grown;
    plugin found = {.name = strndup(file, suffix - file), .reason = "it was not opened"};
    if (!found.name || asprintf(&found.path, "%s/%s", folder, file) < 0) {
        free(found.name);
        return FAIL_NO_MEMORY();
    }
    grown[list->count++] = found;
    return AG_OK;
}

static ag_status add_folder(plugin_list *list, const char *folder)
{
    const char *separator = *list->folders ? ", " : "";
    if (folder[0] != '/') {
        text_append(list->folders, sizeof list->folders, "%snot in %s (a relative path)", separator,
                    folder);
        return AG_OK;
    }
    text_append(list->folders, sizeof list->folders, "%s%s", separator, folder);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, versionsort);
    ag_status status = count < 0 && errno == ENOMEM ? FAIL_NO_MEMORY() : AG_OK;
    for (int i = 0; i < count; i++) {
        if (status == AG_OK)
            status = add_file(list, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return status;
}

static ag_status add_folders(plugin_list *list)
{
    char folder[PATH_MAX + sizeof AG_PLUGIN_SUBDIR];
    const char *path = secure_getenv("ANYGPU_PLUGIN_PATH");
    while (path && *(path += strspn(path, ":"))) {
        int length = (int)strcspn(path, ":");
        snprintf(folder, sizeof folder, "%.*s", length, path);
        TRY(add_folder(list, folder));
        path += length;
    }

    /* The dynamic linker made our folder absolute when it loaded us, so a chdir since is safe. */
    Dl_info self;
    void *map;
    if (!dladdr1(AG_PLUGIN_SUBDIR, &self, &map, RTLD_DL_LINKMAP) ||
        dlinfo(map, RTLD_DI_ORIGIN, folder) != 0)
        return AG_OK;
    text_append(folder, sizeof folder, "/%s", AG_PLUGIN_SUBDIR);
    return add_folder(list, folder);
}

ag_status search_plugins(plugin_list *list, plugin *portable)
{
    ag_status status = add_folders(list);
    if (status != AG_OK) {
        for (size_t i = 0; i < list->count; i++) {
            free(list->plugins[i].name);
            free(list->plugins[i].path);
        }
        for (size_t i = 0; i < list->pack_count; i++)
            free(list->packs[i]);
        free(list->plugins);
        free(list->packs);
        *list = (plugin_list){0};
        return status;
    }

    plugin *found = search_find(list, "portable", strlen("portable"));
    if (found) {
        *portable = *found;
        *found = list->plugins[--list->count];
    }
    if (list->count)
        qsort(list->plugins, list->count, sizeof *list->plugins, compare_plugins);
    return AG_OK;
}
