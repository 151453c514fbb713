portable_sources += files('signals.c')
