command_sources += files('check.c')
