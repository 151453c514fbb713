core_sources += files('buffers.c', 'dlpack.c', 'streams.c')
