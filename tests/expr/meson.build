foreach name : ['language', 'errors', 'execution', 'numbers', 'outputs', 'indexing']
  test(
    'expr ' + name,
    executable(name, name + '.c', dependencies: test_support_dep),
    protocol: 'tap',
    env: test_environment,
    depends: all_plugins,
    timeout: 300,
  )
endforeach

test(
  'expr table',
  executable(
    'table',
    'table.c',
    objects: libanygpu.extract_all_objects(recursive: false),
    dependencies: [test_support_dep, threads_dep, dl_dep, m_dep],
  ),
  protocol: 'tap',
)

# A locale with decimal commas, built from the system's sources. The test skips without one.
localedef = find_program('localedef', required: false)
comma_locale = []
if localedef.found() and fs.exists('/usr/share/i18n/locales/de_DE')
  comma_locale = custom_target(
    output: 'de_DE',
    command: [localedef, '-i', 'de_DE', '-f', 'ISO-8859-1', '@OUTPUT@'],
  )
endif
test(
  'expr locale',
  executable('locale', 'locale.c', dependencies: anygpu_dep),
  env: test_environment + {'LOCPATH': meson.current_build_dir()},
  depends: [all_plugins, comma_locale],
)
