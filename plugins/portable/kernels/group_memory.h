/* For kernels whose threads hand values to others of their group through device memory. */
#ifndef AG_GROUP_MEMORY_H
#define AG_GROUP_MEMORY_H

/* An AG_BARRIER that also orders the group's use of device memory, as all but OpenCL's do. */
#ifdef AG_ON_OPENCL
#define DEVICE_BARRIER()                                                                           \
    do {                                                                                           \
        barrier(CLK_GLOBAL_MEM_FENCE);                                                             \
        AG_BARRIER();                                                                              \
    } while (0)
#else
#define DEVICE_BARRIER() AG_BARRIER()
#endif

#endif
