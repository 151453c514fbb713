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

subdir('demo')
subdir('kernel_bench')
