/* WAV sound, through libsndfile. */
#include "on_demand.h"
#include "streams.h"

#include <endian.h>
#include <inttypes.h>
#include <sndfile.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// clang-format off
#define FUNCTIONS(X)                                                                             \
    X(sf_close) X(sf_open_fd) X(sf_readf_double) X(sf_readf_float) X(sf_strerror)
// clang-format on

static struct {
    FUNCTIONS(FUNCTION_POINTER)
} lib;

static int open_libsndfile(const char *path)
{
    static const char *const files[] = {"libsndfile.so.1", NULL};
    static const char *const names[] = {FUNCTIONS(FUNCTION_NAME) NULL};
    return open_on_demand(path, files, names, &lib);
}

/* libsndfile reads what there is of a file that was cut short, and says nothing. A program that
 * writes to a pipe cannot know the length, and claims about 2^31 or 2^32 bytes. */
static bool is_cut_short(FILE *file)
{
    struct {
        char tag[4];
        uint32_t bytes;
    } riff;
    if (pread(fileno(file), &riff, sizeof riff, 0) != sizeof riff ||
        memcmp(riff.tag, "RIFF", 4) != 0)
        return false;
    uint32_t claimed = le32toh(riff.bytes);
    bool is_unknown = claimed >> 16 == 0x7FFF || claimed >> 16 == 0x8000 || claimed >> 16 == 0xFFFF;
    return claimed > stream_size(file) && !is_unknown;
}

static int read_rate(const char *path, const char *part, const SF_INFO *info, host_array *array)
{
    if (strcmp(part, "rate") != 0)
        return command_failed("%s has no part `%s`: its only one is `rate`", path, part);
    int64_t *rate = malloc(sizeof *rate);
    if (!rate)
        return format_out_of_memory(path);
    *rate = info->samplerate;
    *array = (host_array){.dtype = AG_I64, .data = rate, .bytes = sizeof *rate};
    return EXIT_DONE;
}

/* As float32, unless that would round them. */
static int read_samples(SNDFILE *sound, const SF_INFO *info, FILE *file, const char *path,
                        const read_options *options, host_array *array)
{
    int encoding = info->format & SF_FORMAT_SUBMASK;
    bool is_wide = encoding == SF_FORMAT_PCM_32 || encoding == SF_FORMAT_DOUBLE;
    *array = (host_array){.dtype = is_wide ? AG_F64 : AG_F32,
                          .ndim = info->channels > 1 ? 2 : 1,
                          .shape = {info->frames, info->channels},
                          .is_decimal = true};
    size_t frame_bytes = info->channels * ag_dtype_size(array->dtype);
    if (check_expansion(path, options, stream_size(file),
                        (double)info->frames * (double)frame_bytes) != EXIT_DONE)
        return EXIT_FAILED;
    array->bytes = info->frames * frame_bytes;
    array->data = malloc(array->bytes + 1);
    if (!array->data)
        return format_out_of_memory(path);
    int64_t got = is_wide ? lib.sf_readf_double(sound, array->data, info->frames)
                          : lib.sf_readf_float(sound, array->data, info->frames);
    if (got < info->frames || is_cut_short(file))
        return command_failed("%s is truncated: it ends after %" PRId64 " samples", path, got);
    return EXIT_DONE;
}

static int wav_read(FILE *file, const char *path, const read_options *options, host_array *array)
{
    if (open_libsndfile(path) != EXIT_DONE)
        return EXIT_FAILED;
    SF_INFO info = {0};
    /* It gets a descriptor of its own, as it closes the one that it fails on. */
    SNDFILE *sound = lib.sf_open_fd(dup(fileno(file)), SFM_READ, &info, SF_TRUE);
    if (!sound)
        return command_failed("%s cannot be read as sound: %s", path, lib.sf_strerror(NULL));
    int status = options->part ? read_rate(path, options->part, &info, array)
                               : read_samples(sound, &info, file, path, options, array);
    lib.sf_close(sound);
    return status;
}

const format wav_format = {".wav", .read = wav_read, .needs_regular_file = true, .has_parts = true};
