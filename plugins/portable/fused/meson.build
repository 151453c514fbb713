portable_sources += files(
  'indices.c',
  'plan.c',
  'run.c',
  'tile_map.c',
  'tile_reduction.c',
  'tiling.c',
  'write_indices.c',
  'write_map.c',
  'write_module.c',
  'write_reduction.c',
  'write_values.c',
)
kernel_files += files(
  '../kernels/fused/fused_access.h',
  '../kernels/fused/fused_ends.h',
  '../kernels/fused/fused_threads.h',
  '../kernels/fused/fused_totals.h',
)
