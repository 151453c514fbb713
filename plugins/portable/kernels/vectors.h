/* Vectors: neighbouring elements that move in one access, where the device has one so wide.
 *
 * AG_DEFINE_VECTOR(f32, 4) defines ag_4_f32, whose elements are lane[0] to lane[3]. AG_VECTOR and
 * AG_LOCAL_VECTOR name the vector at an address, to load or to store. The address must be a
 * multiple of the vector's size, which is a power of two. */
#ifndef AG_VECTORS_H
#define AG_VECTORS_H

#define AG_DEFINE_VECTOR(type, width) AG_DEFINE_VECTOR_(type, width)
#define AG_DEFINE_VECTOR_(type, width)                                                             \
    typedef struct AG_ALIGNED(sizeof(type) * (width)) {                                            \
        type lane[width];                                                                          \
    } ag_##width##_##type;

#define AG_VECTOR_OF(type, width) AG_VECTOR_OF_(type, width)
#define AG_VECTOR_OF_(type, width) ag_##width##_##type

#define AG_VECTOR(type, width, address) (*(AG_GLOBAL AG_VECTOR_OF(type, width) *)(address))
#define AG_LOCAL_VECTOR(type, width, address) (*(AG_LOCAL AG_VECTOR_OF(type, width) *)(address))

#endif
