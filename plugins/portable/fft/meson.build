portable_sources += files(
  'engine.c',
  'factors.c',
  'fft.c',
  'modules.c',
  'passes.c',
  'plan.c',
  'steps.c',
  'tables.c',
  'tile.c',
)
kernel_files += files(
  '../kernels/fft/fft_access.h',
  '../kernels/fft/fft_butterflies.h',
  '../kernels/fft/fft_cosines.h',
  '../kernels/fft/fft_generic.h',
  '../kernels/fft/fft_numbers.h',
  '../kernels/fft/fft_pass.h',
  '../kernels/fft/fft_roots.h',
  '../kernels/fft/fft_stage.h',
  '../kernels/fft/fft_staging.h',
  '../kernels/fft/fft_tuned.h',
)
