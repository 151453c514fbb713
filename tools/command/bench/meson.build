command_sources += files('bench.c', 'cases.c', 'inputs.c', 'measure.c', 'reference.c')
