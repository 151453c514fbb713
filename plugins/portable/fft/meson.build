portable_sources += files('fft.c')
