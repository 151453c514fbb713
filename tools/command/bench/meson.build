command_sources += files(
  'apart.c',
  'bench.c',
  'cases.c',
  'inputs.c',
  'measure.c',
  'reference.c',
  'residuals.c',
)
