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
