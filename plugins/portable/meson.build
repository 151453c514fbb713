# Each family adds its host code to portable_sources, and its kernel files to kernel_files.
portable_sources = files('launch.c', 'plugin.c', 'rounding.c', 'routing.c', 'source.c', 'tiles.c')
kernel_files = files('kernels/dialect.h', 'kernels/lanes.h', 'kernels/nvidia.h')
subdir('kernels/scalar')
subdir('elementwise')
subdir('fused')
subdir('matmul')
subdir('fft')
subdir('factor')
subdir('eigen')
subdir('arrays')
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
