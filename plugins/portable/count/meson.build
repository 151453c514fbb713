portable_sources += files('count.c')
kernel_files += files(
  '../kernels/count/count_fixed.h',
  '../kernels/count/count_host.h',
  '../kernels/count/count_tally.h',
  '../kernels/count/count_task.h',
)
