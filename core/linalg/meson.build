core_sources += files(
  'deliver.c',
  'factor.c',
  'matrices.c',
  'norm.c',
  'rank.c',
  'routine.c',
  'solve.c',
)
