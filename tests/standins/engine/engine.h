/* What every part of the stand-in engine shares: outcomes, complaints, devices and the lock. */
#ifndef STANDINS_ENGINE_H
#define STANDINS_ENGINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Each face turns these into its vendor's codes. */
typedef enum outcome {
    DONE,
    BAD_VALUE,
    BAD_HANDLE,
    BAD_DEVICE,
    BAD_CONTEXT,
    BAD_LAUNCH,
    BAD_IMAGE,
    WRONG_TARGET,
    NOT_STARTED,
    NOT_FOUND,
    NOT_READY,
    NOT_SUPPORTED,
    NO_MEMORY,
    NO_WORK_AREA,
    NOT_CAPTURABLE,
    FAULT,
    OUTCOME_COUNT,
} outcome;

#define ENSURE(call)                                                                               \
    do {                                                                                           \
        outcome ensured = (call);                                                                  \
        if (ensured != DONE)                                                                       \
            return ensured;                                                                        \
    } while (0)

/* Reports misuse on stderr, and returns `result`. A caller may drop an error code, so a process
 * that ends with a complaint untaken exits with EXIT_COMPLAINED. */
outcome complain(outcome result, const char *format, ...) __attribute__((format(printf, 2, 3)));
enum { EXIT_COMPLAINED = 70 };

/* For tests that misbehave on purpose: the last complaint, or "", and all are forgiven. */
const char *take_complaint(void);

/* The stand-in itself cannot go on, or imitates a library that ends the process. */
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Zeroed memory and formatted text, for the caller to free. */
void *allocate(size_t bytes);
char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Holds the engine's one lock to the end of the block. It may be taken again by its holder. */
#define HOLD_LOCK int held __attribute__((cleanup(engine_unlock), unused)) = engine_lock()
int engine_lock(void);
void engine_unlock(const int *unused);

enum { MAX_DEVICES = 4, COMPUTE_UNITS = 2, MAX_GROUP_SIZE = 1024 };

/* 6 GiB, or ANYGPU_STANDIN_MEMORY_MIB. */
uint64_t device_memory_bytes(void);

/* There is a device for each word in ANYGPU_STANDIN_TARGETS: "sm_90,sm_75" or "gfx90a". */
int device_count(void);
const char *device_target(int device);
int wave_size_of(int device);
outcome device_check(int device);
outcome device_name(int device, char *name, int capacity);
outcome device_uuid(int device, char uuid[16]);

typedef struct attribute_value {
    int attribute, value;
} attribute_value;

outcome attribute_find(const attribute_value *values, size_t count, int attribute, int *value);

/* The device of the calling thread. Each thread starts on the first device: 0 unless it is set. */
enum { NO_DEVICE = -1 };
int current_device(void);
void set_current_device(int device);
void set_first_device(int device);

/* The start of every object that a caller holds. None is ever freed, so stale handles show. */
typedef struct tracked {
    const char *kind; /* NULL once destroyed */
    int device;
    struct tracked *older;
    void *context; /* of a CUDA stream */
} tracked;

/* A zeroed object that belongs to the current device. */
void *handle_create(const char *kind, size_t bytes);
/* The start of the list of all, live or not. */
tracked *handle_newest(void);
outcome handle_check(const void *object, const char *kind);
/* Also requires that the object's device is current. */
outcome handle_check_current(const void *object, const char *kind);
outcome handle_destroy(void *object, const char *kind);

#endif
