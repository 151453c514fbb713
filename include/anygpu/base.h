/* Statuses, element types, plain numbers, and the macros that build arguments in place. */
#ifndef ANYGPU_BASE_H
#define ANYGPU_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Of these headers. ag_version() gives the library's, which may be newer. */
#define AG_VERSION_MAJOR 1
#define AG_VERSION_MINOR 0
#define AG_VERSION_PATCH 0
#define AG_VERSION "1.0.0"

#define AG_API __attribute__((visibility("default")))

/* AG_LIST(type, items...) expands to two arguments, a count and a pointer. AG_STRUCT(type,
 * fields...) is a pointer to a struct. In C++ both last only to the end of the full expression. */
/* clang-format off */
#ifdef __cplusplus
#define AG_BEGIN_DECLS extern "C" {
#define AG_END_DECLS }
template <class T, int N> struct ag_items_ {
    T items[N];
    const T *data() const { return items; }
};
template <class T, class... A> ag_items_<T, sizeof...(A)> ag_list_(A... a) { return {{T(a)...}}; }
template <class T> const T *ag_address_(const T &value) { return &value; }
#define AG_VALUE_(type, ...) type{__VA_ARGS__}
#define AG_ITEMS_(type, ...) ag_list_<type>(__VA_ARGS__).data()
#define AG_COUNT_(type, ...) int(sizeof(ag_list_<type>(__VA_ARGS__)) / sizeof(type))
#define AG_STRUCT(type, ...) ag_address_(type{__VA_ARGS__})
#else
#define AG_BEGIN_DECLS
#define AG_END_DECLS
#define AG_VALUE_(type, ...) {__VA_ARGS__}
#define AG_ITEMS_(type, ...) ((type const[]){__VA_ARGS__})
#define AG_COUNT_(type, ...) ((int)(sizeof((type const[]){__VA_ARGS__}) / sizeof(type)))
#define AG_STRUCT(type, ...) (&(const type){__VA_ARGS__})
#endif
/* clang-format on */
#define AG_LIST(type, ...) AG_COUNT_(type, __VA_ARGS__), AG_ITEMS_(type, __VA_ARGS__)

/* ag_zeros(q, AG_F32, AG_SHAPE(2, 3), &x). The shape of a 0-d array is `0, NULL`. */
#define AG_SHAPE(...) AG_LIST(int64_t, __VA_ARGS__)

/* ag_sum(x, AG_OPTIONS(ag_reduce_options, AG_AXES(0, 2), .keepdims = true), &total) */
#define AG_OPTIONS(type, ...) AG_STRUCT(type, .size = sizeof(type), __VA_ARGS__)
#define AG_AXES(...) .axes = AG_ITEMS_(int, __VA_ARGS__), .axis_count = AG_COUNT_(int, __VA_ARGS__)
#define AG_AXIS(which) .axis = AG_ITEMS_(int, which)

#define AG_MAX_DIMS 8

AG_BEGIN_DECLS

typedef enum ag_status {
    AG_OK = 0,
    AG_ERR_ARGUMENT = 1,    /* a value that the call does not take */
    AG_ERR_SHAPE = 2,       /* shapes that do not fit, or a size that overflows */
    AG_ERR_TYPE = 3,        /* an element type that the operation is not defined for */
    AG_ERR_SYNTAX = 4,      /* in a selector or an expression */
    AG_ERR_NO_DEVICE = 5,   /* nothing matches the selector */
    AG_ERR_NO_MEMORY = 6,   /* on the host or the device; the queue stays usable */
    AG_ERR_UNSUPPORTED = 7, /* this device or installation cannot do it */
    AG_ERR_COMPILE = 8,     /* a kernel did not build */
    AG_ERR_DEVICE = 9,      /* the device, its driver or a library failed */
    AG_ERR_LINALG = 10,     /* a matrix is singular, not finite, or otherwise unfit: see ag_info */
    AG_ERR_INDEX = 11,      /* an element of an array of indices is out of range */
    AG_ERR_FILE = 12,       /* a file cannot be read or written, or is damaged */
    AG_ERR_AXIS = 13,       /* an axis that the array does not have */
} ag_status;

/* The cause of this thread's last failure. Never NULL; valid until the thread's next call. */
AG_API const char *ag_error_message(void);

/* The library's version, as "major.minor.patch". */
AG_API const char *ag_version(void);

typedef enum ag_dtype {
    AG_DTYPE_DEFAULT = 0, /* as an argument: whatever NumPy would choose */
    AG_BOOL = 1,          /* one byte, 0 or 1 */
    AG_I8 = 2,
    AG_I16 = 3,
    AG_I32 = 4,
    AG_I64 = 5,
    AG_U8 = 6,
    AG_U16 = 7,
    AG_U32 = 8,
    AG_U64 = 9,
    AG_F16 = 10,
    AG_BF16 = 11,
    AG_F32 = 12,
    AG_F64 = 13,
    AG_C64 = 14, /* two float32, the real part first */
    AG_C128 = 15,
} ag_dtype;

/* Bytes in one element; 0 for a value that is no type. */
AG_API size_t ag_dtype_size(ag_dtype dtype);

/* NumPy's name, such as "float32"; NULL for a value that is no type. */
AG_API const char *ag_dtype_name(ag_dtype dtype);

typedef enum ag_number_kind {
    AG_NUMBER_INT = 0,     /* integer */
    AG_NUMBER_UINT = 1,    /* integer, read as uint64_t */
    AG_NUMBER_BOOL = 2,    /* integer != 0 */
    AG_NUMBER_REAL = 3,    /* real */
    AG_NUMBER_COMPLEX = 4, /* real and imag */
} ag_number_kind;

/* A plain number. Like Python's it is weak: it takes the precision of the arrays that it meets. */
typedef struct ag_number {
    ag_number_kind kind;
    int64_t integer;
    double real, imag;
} ag_number;

#define AG_INT_VALUE(value) AG_STRUCT(ag_number, AG_NUMBER_INT, (int64_t)(value), 0, 0)
#define AG_REAL_VALUE(value) AG_STRUCT(ag_number, AG_NUMBER_REAL, 0, (double)(value), 0)
#define AG_COMPLEX_VALUE(re, im)                                                                   \
    AG_STRUCT(ag_number, AG_NUMBER_COMPLEX, 0, (double)(re), (double)(im))

/* Counted handles, which may be released in any order. */
typedef struct ag_queue ag_queue;
typedef struct ag_event ag_event;
typedef struct ag_array ag_array;

AG_END_DECLS

#endif
