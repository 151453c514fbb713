/* Takes the place of each format whose library this build lacks. */
#include "streams.h"

__attribute__((unused)) static int refuse(const char *path, const char *library, const char *remedy)
{
    return command_failed("%s: this anygpu was built without %s; %s", path, library, remedy);
}

#ifndef HAS_PNG
static int png_write(FILE *file, const char *path, const write_options *options,
                     const host_array *array)
{
    (void)file, (void)options, (void)array;
    return refuse(path, "libpng", "use .npy");
}

static int png_read(FILE *file, const char *path, const read_options *options, host_array *array)
{
    (void)options;
    return png_write(file, path, NULL, array);
}

const format png_format = {".png", .read = png_read, .write = png_write};
#endif

#ifndef HAS_NPZ
static int npz_write(FILE *file, const char *path, const host_array *arrays, int count)
{
    (void)file, (void)arrays, (void)count;
    return refuse(path, "libzip", "use .npy files, which an .npz is a zip archive of");
}

static int npz_read(FILE *file, const char *path, const read_options *options, host_array *array)
{
    (void)options;
    return npz_write(file, path, array, 1);
}

const format npz_format = {".npz", .read = npz_read, .write_archive = npz_write, .has_parts = true};
#endif

#ifndef HAS_WAV
static int wav_read(FILE *file, const char *path, const read_options *options, host_array *array)
{
    (void)file, (void)options, (void)array;
    return refuse(path, "libsndfile", "use .npy");
}

const format wav_format = {".wav", .read = wav_read, .has_parts = true};
#endif

#ifndef HAS_GZIP
FILE *gzip_compressor(FILE *file, const char *path)
{
    (void)file;
    refuse(path, "zlib", "run gzip or gunzip on the file");
    return NULL;
}

FILE *gzip_expand(FILE *file, const char *path, const read_options *options)
{
    (void)options;
    return gzip_compressor(file, path);
}
#endif
