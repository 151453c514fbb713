cpu_sources = files(
  'blas.c',
  'buffers.c',
  'fft.c',
  'fftw.c',
  'fork.c',
  'kernels.c',
  'lapack.c',
  'native.c',
  'plugin.c',
  'queue.c',
  'strided.c',
  'threads.c',
)
cpu_dependencies = [dependency('openmp', required: false)]
cpu_libraries = []
cpu_args = [
  '-DCPU_FAMILY="@0@"'.format(host_machine.cpu_family()),
  '-DCPU_OPENS_FFTW=@0@'.format(get_option('fftw').allowed().to_int()),
]

subdir('elementwise')
subdir('builtin')
subdir('compiled')

plugins += {
  'cpu': {
    'sources': cpu_sources,
    'dependencies': cpu_dependencies,
    'link_with': cpu_libraries,
    'c_args': cpu_args,
  },
}
