command_sources = []
foreach part : ['command', 'command/check', 'command/bench']
  if fs.exists(part / 'meson.build')
    subdir(part)
  endif
endforeach

if fs.exists('command/meson.build')
  anygpu_command = executable(
    'anygpu',
    command_sources,
    include_directories: project_includes,
    dependencies: [anygpu_dep, threads_dep, m_dep],
    install: true,
    install_rpath: '$ORIGIN/..' / get_option('libdir'),
  )
endif
if fs.exists('demo/meson.build')
  subdir('demo')
endif
