cpu_sources += files('builtin.c')
