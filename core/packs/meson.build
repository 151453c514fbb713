core_sources += files('digest.c', 'lz4.c', 'read.c', 'write.c')
