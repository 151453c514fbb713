if 'cpu' not in plugin_modules or get_option('b_sanitize') != 'none'
  test('other builds', skip, args: 'need cpu.so, and a build with no sanitizer')
  subdir_done()
endif

foreach finder : ['pkg-config', 'cmake']
  test(
    'installed, moved, and found by ' + finder,
    find_program('installed.sh'),
    args: [meson.project_build_root(), finder],
    env: test_environment,
    depends: all_plugins + anygpu_command,
    timeout: 120,
  )
endforeach

test(
  'as a Meson subproject',
  find_program('subproject.sh'),
  env: test_environment,
  suite: 'full',
  timeout: 900,
)
