core_sources += files('describe.c')
