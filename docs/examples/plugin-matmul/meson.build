project('precise', 'c', license: 'MIT', default_options: ['c_std=gnu11', 'warning_level=2'])

anygpu = dependency('anygpu-plugin')
plugindir = anygpu.get_variable('plugindir')

shared_module(
  'precise',
  'precise.c',
  name_prefix: '',
  gnu_symbol_visibility: 'hidden',
  c_args: '-DCPU_PLUGIN="@0@"'.format(plugindir / 'cpu.so'),
  dependencies: [anygpu, dependency('dl')],
  install: true,
  install_dir: plugindir,
)
