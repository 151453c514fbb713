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

# The kernels and loops need -O3 to be vectorised. As a target's own flag it follows a
# distribution's -O2, and so wins. A build that asks for less keeps its level.
cpu_optimization = get_option('optimization') in ['2', 'plain'] ? ['-O3'] : []
cpu_args = [
  cpu_optimization,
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
