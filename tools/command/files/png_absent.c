/* Takes the place of png.c in a build without libpng. */
#include "formats.h"

static int picture_write(FILE *file, const char *path, const host_array *array)
{
    (void)file, (void)array;
    return command_failed("%s: this anygpu was built without libpng; use .npy", path);
}

static int picture_read(FILE *file, const char *path, table_style style, host_array *array)
{
    (void)style;
    return picture_write(file, path, array);
}

const format png_format = {".png", picture_read, picture_write};
