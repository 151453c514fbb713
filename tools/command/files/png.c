/* PNG pictures, through libpng. Samples are taken as they are stored, with no change of gamma. */
#include "growing.h"
#include "shades.h"
#include "streams.h"

#include <anygpu/jobs.h>
#include <png.h>
#include <stdlib.h>

enum { MAX_SIDE = 1000000 };

static void on_error(png_structp png, png_const_charp message)
{
    command_failed("%s: %s", (const char *)png_get_error_ptr(png), message);
    png_longjmp(png, 1);
}

/* These are about colour profiles and text, which are not used. */
static void on_warning(png_structp png, png_const_charp message)
{
    (void)png, (void)message;
}

static void use_host_byte_order(png_structp png)
{
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        png_set_swap(png);
}

static int64_t channels_of(const host_array *array)
{
    return array->ndim == 3 ? array->shape[2] : 1;
}

static int check_shape(const char *path, const host_array *array)
{
    if (array->ndim >= 2 && array->ndim <= 3 && array->bytes > 0 && channels_of(array) <= 4 &&
        array->shape[0] <= MAX_SIDE && array->shape[1] <= MAX_SIDE)
        return EXIT_DONE;
    return command_failed("%s: a picture has 1 to %d rows and columns, and maybe up to 4 channels, "
                          "but the shape is %s",
                          path, MAX_SIDE, shape_as_text(array).text);
}

/* The type and shape that the samples have once they are expanded. */
static host_array read_header(png_structp png, png_infop info, FILE *file)
{
    png_init_io(png, file);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* check_shape says more */
    /* Skips all but the samples and their palette: text is compressed, and may be of any size. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    int colour = png_get_color_type(png, info);
    bool has_alpha = colour & PNG_COLOR_MASK_ALPHA || png_get_valid(png, info, PNG_INFO_tRNS);
    int channels = (colour & PNG_COLOR_MASK_COLOR ? 3 : 1) + has_alpha;
    host_array a = {
        .dtype = png_get_bit_depth(png, info) == 16 ? AG_U16 : AG_U8,
        .ndim = channels > 1 ? 3 : 2,
        .shape = {png_get_image_height(png, info), png_get_image_width(png, info), channels}};
    a.bytes = ag_dtype_size(a.dtype) * a.shape[0] * a.shape[1] * channels;
    return a;
}

static bool read_picture(png_structp png, png_infop info, FILE *file, const read_options *options,
                         host_array *array)
{
    *array = read_header(png, info, file);
    const char *path = png_get_error_ptr(png);
    if (check_shape(path, array) != EXIT_DONE ||
        check_expansion(path, options, stream_size(file), (double)array->bytes) != EXIT_DONE)
        return false;
    png_set_expand(png);
    use_host_byte_order(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    size_t height = array->shape[0], row_bytes = array->bytes / height;
    if (row_bytes != png_get_rowbytes(png, info))
        png_error(png, "its transparency does not fit its samples");
    growing rows = {0};
    for (size_t i = 0; i < passes * height; i++) {
        if (!growing_reserve(&rows, (i % height + 1) * row_bytes, array->bytes))
            png_error(png, "the host has no memory for the picture");
        array->data = rows.data;
        png_read_row(png, (png_bytep)rows.data + i % height * row_bytes, NULL);
    }
    png_read_end(png, NULL);
    return true;
}

static bool try_reading(png_structp png, png_infop info, FILE *file, const read_options *options,
                        host_array *array)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    return read_picture(png, info, file, options, array);
}

static int picture_read(FILE *file, const char *path, const read_options *options,
                        host_array *array)
{
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, (void *)path, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    int status = !info                                          ? format_out_of_memory(path)
                 : try_reading(png, info, file, options, array) ? EXIT_DONE
                                                                : EXIT_FAILED;
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}

static bool try_writing(png_structp png, png_infop info, FILE *file, const host_array *array)
{
    static const int colours[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                  PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_init_io(png, file);
    png_set_IHDR(png, info, array->shape[1], array->shape[0], array->dtype == AG_U16 ? 16 : 8,
                 colours[channels_of(array) - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    use_host_byte_order(png);
    for (int64_t row = 0; row < array->shape[0]; row++)
        png_write_row(png, (png_const_bytep)array->data + row * png_get_rowbytes(png, info));
    png_write_end(png, NULL);
    return true;
}

static int picture_write(FILE *file, const char *path, const write_options *options,
                         const host_array *array)
{
    if (check_shape(path, array) != EXIT_DONE)
        return EXIT_FAILED;
    if (ag_type(array->dtype)->kind == 'c')
        return command_failed("%s: a picture cannot be complex: take abs or real", path);

    host_array samples;
    if (shade(array, path, options, &samples) != EXIT_DONE)
        return EXIT_FAILED;
    png_structp png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, (void *)path, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    int status = !info                                    ? format_out_of_memory(path)
                 : try_writing(png, info, file, &samples) ? EXIT_DONE
                                                          : EXIT_FAILED;
    png_destroy_write_struct(&png, &info);
    free(samples.data);
    return status;
}

const format png_format = {".png", .read = picture_read, .write = picture_write,
                           .needs_regular_file = true};
