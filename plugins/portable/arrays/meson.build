portable_sources += files('arrays.c')
