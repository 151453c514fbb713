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
  # cpu has the baseline kernels alone. An OpenCL device runs the tuned ones too.
  foreach backend, suites : {'cpu': [], 'opencl': ['full']}
    name = f'portable @family@ on @backend@'
    if not reference.found() or backend not in plugin_modules
      test(name, find_program('sh'), args: ['-c', 'exit 77'], suite: suites)
      continue
    endif
    test(
      name,
      program,
      protocol: 'tap',
      env: test_environment + {'ANYGPU_DISABLE': 'libraries', 'DEVICE_SELECTOR': backend},
      depends: all_plugins,
      suite: suites,
      timeout: 900,
    )
  endforeach
endforeach
