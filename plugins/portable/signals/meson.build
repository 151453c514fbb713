portable_sources += files('convolve.c', 'dct.c', 'filter.c', 'modules.c', 'small_filter.c')
kernel_files += files(
  '../kernels/signals/signals_convolve.h',
  '../kernels/signals/signals_cosines.h',
  '../kernels/signals/signals_nonfinite.h',
  '../kernels/signals/signals_small_filter.h',
  '../kernels/signals/signals_tasks.h',
  '../kernels/signals/signals_terms.h',
  '../kernels/signals/signals_tiles.h',
)
