/* Stands in for libFuzzer's main: runs a target on each file of a folder. */
#include "fuzz.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void replay(int folder, const char *name)
{
    dprintf(STDOUT_FILENO, "%s\n", name);
    struct stat about;
    int file = openat(folder, name, O_RDONLY | O_CLOEXEC);
    EXPECT(file >= 0 && fstat(file, &about) == 0);
    uint8_t *data = malloc(about.st_size);
    EXPECT(data && read(file, data, about.st_size) == about.st_size);
    close(file);
    LLVMFuzzerTestOneInput(data, about.st_size);
    free(data);
}

int main(int argc, char **argv)
{
    EXPECT(argc == 2);
    DIR *folder = opendir(argv[1]);
    EXPECT(folder);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.') {
            replay(dirfd(folder), entry->d_name);
            count++;
        }
    closedir(folder);
    EXPECT(count > 0);
    return EXIT_SUCCESS;
}
