portable_sources += files('matmul.c')
