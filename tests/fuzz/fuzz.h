/* What the fuzz targets share. Each defines the entry point, for libFuzzer or replay.c to call. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);

/* A property of every input. One that fails aborts, so that libFuzzer keeps the input. */
#define EXPECT(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

/* There is a message, and a terminal can show it. */
void expect_message(const char *message);

/* The input with a zero byte after it, for the caller to free. */
char *fuzz_copy(const uint8_t *data, size_t bytes);

/* Replaces what a file holds. */
void fuzz_fill(int file, const void *data, size_t bytes);

/* The path of a regular file in memory that holds these bytes, until the next call. */
const char *fuzz_file(const void *data, size_t bytes);

/* A private folder, which is removed with its contents at exit. */
const char *fuzz_folder(void);

#endif
