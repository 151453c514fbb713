core_sources += files('convolve.c', 'dct.c', 'describe.c', 'filter.c')
