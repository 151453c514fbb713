project('simple', 'c', license: 'MIT', default_options: ['c_std=gnu11', 'warning_level=2'])

anygpu = dependency('anygpu-plugin')

shared_module(
  'simple',
  'simple.c',
  name_prefix: '',
  gnu_symbol_visibility: 'hidden',
  dependencies: [anygpu, dependency('libffi'), dependency('dl'), dependency('threads')],
  install: true,
  install_dir: anygpu.get_variable('plugindir'),
)
