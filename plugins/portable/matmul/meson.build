portable_sources += files('fusing.c', 'matmul.c', 'modules.c', 'plan.c', 'rows.c', 'small.c')
portable_sources += files('units.c', 'units_check.c', 'units_modules.c')
kernel_files += files(
  '../kernels/indexing.h',
  '../kernels/matmul/matmul_baseline.h',
  '../kernels/matmul/matmul_brief.h',
  '../kernels/matmul/matmul_element.h',
  '../kernels/matmul/matmul_pack.h',
  '../kernels/matmul/matmul_pass.h',
  '../kernels/matmul/matmul_rows.h',
  '../kernels/matmul/matmul_slab.h',
  '../kernels/matmul/matmul_small.h',
  '../kernels/matmul/matmul_stores.h',
  '../kernels/matmul/matmul_task.h',
  '../kernels/matmul/matmul_tuned.h',
  '../kernels/matmul/matmul_units.h',
  '../kernels/matrix/matrix_amd.h',
  '../kernels/matrix/matrix_copies.h',
  '../kernels/matrix/matrix_intel.h',
  '../kernels/matrix/matrix_nvidia.h',
  '../kernels/matrix/matrix_plain.h',
  '../kernels/matrix/matrix_ptx.h',
  '../kernels/matrix_tiles.h',
)
