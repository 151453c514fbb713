command_sources = []
subdir('command')
subdir('command/check')
subdir('command/bench')

anygpu_command = executable(
  'anygpu',
  command_sources,
  include_directories: project_includes,
  dependencies: command_dependencies,
  install: true,
  install_rpath: '$ORIGIN/..' / get_option('libdir'),
)

install_man('command/anygpu.1')
install_data(
  'command/completion.bash',
  rename: 'anygpu',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions',
  install_tag: 'runtime',
)

if not meson.is_subproject()
  subdir('demo')
endif
