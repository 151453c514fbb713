portable_sources += files('fusing.c', 'matmul.c', 'modules.c', 'plan.c', 'small.c')
kernel_files += files(
  '../kernels/indexing.h',
  '../kernels/matmul/matmul_baseline.h',
  '../kernels/matmul/matmul_brief.h',
  '../kernels/matmul/matmul_element.h',
  '../kernels/matmul/matmul_slab.h',
  '../kernels/matmul/matmul_small.h',
  '../kernels/matmul/matmul_task.h',
  '../kernels/matmul/matmul_tuned.h',
)
