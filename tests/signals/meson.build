test(
  'signals filter',
  executable('test_filter', 'test_filter.c', dependencies: test_support_dep),
  protocol: 'tap',
  env: test_environment,
  depends: all_plugins,
)

foreach name : ['numpy', 'scipy', 'fftw']
  test(
    'signals against ' + name,
    find_program('env'),
    args: [
      'PYTHONPATH=' + meson.current_source_dir() / '../command',
      'python3',
      '-B',
      files(f'test_@name@.py'),
      anygpu_command,
    ],
    env: test_environment,
    depends: all_plugins,
    timeout: 300,
  )
endforeach

# cpu has the generic kernels alone.
if 'opencl' in plugin_modules and pocl_obstacle == ''
  test(
    'tuned signals on opencl',
    executable('test_tuned', 'test_tuned.c', '../portable/common.c', dependencies: test_support_dep),
    protocol: 'tap',
    env: unoptimised_pocl + {'DEVICE_SELECTOR': 'opencl,cpu'},
    depends: all_plugins,
    suite: 'full',
    timeout: 900,
  )
else
  test('tuned signals on opencl', find_program('sh'), args: ['-c', 'exit 77'], suite: 'full')
endif
