# A first result waits for these, and built for size they take three times as long.
hot_sources += files('digest.c', 'lz4.c')
core_sources += files('read.c', 'write.c')
