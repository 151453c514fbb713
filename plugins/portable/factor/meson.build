portable_sources += files('factor.c')
