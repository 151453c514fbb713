# Each family adds its host code to portable_sources, and its kernel files to kernel_files.
portable_sources = files('launch.c', 'plugin.c', 'rounding.c', 'routing.c', 'source.c', 'tiles.c', 'zeroed.c')
dialect_files = files(
  'kernels/atomics.h',
  'kernels/dialect.h',
  'kernels/host_exports.h',
  'kernels/lanes.h',
  'kernels/nvidia.h',
  'kernels/subgroups.h',
  'kernels/vectors.h',
)
kernel_files = dialect_files
subdir('kernels/scalar')
subdir('elementwise')
subdir('fused')
subdir('matmul')
subdir('fft')
subdir('factor')
subdir('eigen')
subdir('arrays')
subdir('count')
subdir('signals')
subdir('user')

embedded_kernels = custom_target(
  'embedded_kernels',
  input: kernel_files,
  output: 'embedded_kernels.c',
  command: [find_program('../../tools/embed.py'), '@OUTPUT@', '@INPUT@'],
)

plugins += {
  'portable': {
    'sources': [portable_sources, embedded_kernels],
  },
}
