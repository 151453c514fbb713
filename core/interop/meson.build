core_sources += files('borrowed.c', 'buffers.c', 'dlpack.c', 'streams.c')
