core_sources += files(
  'factor.c',
  'info.c',
  'matrices.c',
  'norm.c',
  'rank.c',
  'routine.c',
  'solve.c',
)
