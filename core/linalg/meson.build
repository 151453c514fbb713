core_sources += files(
  'columns.c',
  'factor.c',
  'info.c',
  'matrices.c',
  'norm.c',
  'rank.c',
  'routine.c',
  'solve.c',
  'tall.c',
)
