portable_sources += files('form.c', 'generate.c', 'map.c', 'parameters.c', 'reduce.c')
kernel_files += files(
  '../kernels/elementwise/elementwise_map.h',
  '../kernels/elementwise/elementwise_operands.h',
  '../kernels/elementwise/elementwise_reduce.h',
  '../kernels/elementwise/elementwise_tiled.h',
)
