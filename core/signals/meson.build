core_sources += files('convolve.c', 'dct.c', 'filter.c')
