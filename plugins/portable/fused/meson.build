portable_sources += files(
  'ends.c',
  'indices.c',
  'jobs.c',
  'plan.c',
  'plan_end.c',
  'run.c',
  'tile_map.c',
  'tile_reduction.c',
  'tiling.c',
  'write_ends.c',
  'write_indices.c',
  'write_map.c',
  'write_module.c',
  'write_reduction.c',
  'write_values.c',
)
kernel_files += files(
  '../kernels/fused/fused_access.h',
  '../kernels/fused/fused_end_parts.h',
  '../kernels/fused/fused_ends.h',
  '../kernels/fused/fused_threads.h',
  '../kernels/fused/fused_totals.h',
)
