core_sources += files('kernel.c')
