/* The element types of the maths libraries. All their sums are done in double precision. */
#ifndef STANDINS_ELEMENTS_H
#define STANDINS_ELEMENTS_H

#include "engine.h"

typedef enum element_type { UNKNOWN_TYPE, F16, BF16, F32, F64, C64, C128 } element_type;

size_t element_bytes(element_type type);
bool is_complex(element_type type);

double _Complex element_load(element_type type, const void *data, int64_t index);
void element_store(element_type type, void *data, int64_t index, double _Complex value);

/* To the nearest number with so many significant bits, ties to even. */
double round_to_bits(double value, int bits);

#endif
