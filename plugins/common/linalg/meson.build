common_linalg_sources += files(
  'determinant.c',
  'driver.c',
  'formula.c',
  'guard.c',
  'matrices.c',
)
