portable_sources += files('count.c', 'gather.c', 'modules.c', 'random.c', 'scan.c', 'sort.c')
portable_sources += files('compact.c', 'scatter.c')
kernel_files += files(
  '../kernels/arrays/arrays_compact.h',
  '../kernels/arrays/arrays_gather.h',
  '../kernels/arrays/arrays_indices.h',
  '../kernels/arrays/arrays_order.h',
  '../kernels/arrays/arrays_philox.h',
  '../kernels/arrays/arrays_radix.h',
  '../kernels/arrays/arrays_random.h',
  '../kernels/arrays/arrays_rank.h',
  '../kernels/arrays/arrays_scan.h',
  '../kernels/arrays/arrays_scatter.h',
  '../kernels/arrays/arrays_scatter_atomic.h',
  '../kernels/arrays/arrays_scatter_sorted.h',
  '../kernels/arrays/arrays_scatter_task.h',
  '../kernels/arrays/arrays_sort.h',
  '../kernels/arrays/arrays_tasks.h',
  '../kernels/arrays/arrays_totals.h',
)
