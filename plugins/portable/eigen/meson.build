portable_sources += files('eigen.c')
