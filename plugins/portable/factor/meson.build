portable_sources += files(
  'blocked.c',
  'factor.c',
  'modules.c',
  'passes.c',
  'reflectors.c',
  'small.c',
  'work.c',
)
kernel_files += files(
  '../kernels/factor/factor_matrices.h',
  '../kernels/factor/factor_numbers.h',
  '../kernels/factor/factor_panel.h',
  '../kernels/factor/factor_passes.h',
  '../kernels/factor/factor_rows.h',
  '../kernels/factor/factor_small.h',
  '../kernels/factor/factor_task.h',
  '../kernels/factor/factor_team.h',
  '../kernels/factor/factor_tiles.h',
  '../kernels/factor/factor_tiny.h',
)
