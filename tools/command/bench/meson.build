command_sources += files('bench.c')
