# The FFT's reference is FFTW in long double.
portable_references = {
  'matmul': declare_dependency(),
  'fft': dependency('fftw3l', required: false),
  'factor': declare_dependency(),
  'eigen': declare_dependency(),
}

foreach family, reference : portable_references
  if reference.found()
    program = executable(
      'test_portable_' + family,
      f'test_@family@.c',
      'common.c',
      dependencies: [test_support_dep, reference],
    )
  endif
  # cpu has the baseline kernels alone. An OpenCL device runs the tuned ones too, which
  # takes minutes for most families.
  foreach backend, suites : {'cpu': [], 'opencl': [family == 'eigen' ? 'full' : 'release']}
    name = f'portable @family@ on @backend@'
    lacks_pocl = backend == 'opencl' and pocl_obstacle != ''
    if not reference.found() or backend not in plugin_modules or lacks_pocl
      test(name, find_program('sh'), args: ['-c', 'exit 77'], suite: suites)
      continue
    endif
    settings = {'ANYGPU_DISABLE': 'libraries', 'DEVICE_SELECTOR': backend}
    test(
      name,
      program,
      protocol: 'tap',
      env: ('full' in suites ? unoptimised_pocl : pocl_environment) + settings,
      depends: all_plugins,
      suite: suites,
      timeout: 900,
    )
  endforeach
endforeach
