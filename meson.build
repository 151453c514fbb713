project(
  'anygpu',
  'c',
  version: '1.0.0',
  license: 'MIT',
  meson_version: '>=1.0',
  default_options: [
    'c_std=c11',
    'warning_level=2',
    'optimization=2',
    'debug=false',
    'pkgconfig.relocatable=true',
  ],
)

cc = meson.get_compiler('c')
fs = import('fs')

# No contraction: an expression must give the same bits on every device.
add_project_arguments(
  '-D_GNU_SOURCE',
  '-fvisibility=hidden',
  '-ffp-contract=off',
  '-fno-math-errno',
  '-Wshadow',
  '-Wmissing-prototypes',
  '-Wstrict-prototypes',
  '-Wformat=2',
  '-Wvla',
  language: 'c',
)

project_includes = include_directories('include', '.')
threads_dep = dependency('threads')
dl_dep = dependency('dl')
m_dep = cc.find_library('m')

# Relative to the folder of libanygpu, installed or not.
plugin_subdir = 'anygpu' / 'plugins-1'

# Releases only add to the interface, so this never changes.
soversion = '1'

subdir('include/anygpu')
subdir('core')
subdir('plugins')
subdir('tools')
subdir('packs')
subdir('tools/discovery')
subdir('docs')
subdir('tests')

summary(
  {
    'Plugins': plugin_names,
    'Tests': check_dep.found(),
  },
  bool_yn: true,
  list_sep: ', ',
)
