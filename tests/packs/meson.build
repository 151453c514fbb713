toy_plugin = shared_module('toy', 'toy_plugin.c', name_prefix: '', dependencies: plugin_common_dep)

foreach name : ['format', 'lookup', 'commands']
  test(
    'packs ' + name,
    find_program('python3'),
    args: ['-B', files(f'test_@name@.py'), anygpu_command, toy_plugin],
    env: test_environment,
    depends: all_plugins,
    timeout: 300,
  )
endforeach

test(
  'packs API',
  executable('test_api', 'test_api.c', dependencies: test_support_dep),
  protocol: 'tap',
  env: test_environment + {'ANYGPU_PLUGIN_PATH': meson.current_build_dir()},
  depends: [all_plugins, toy_plugin],
)

test(
  'packs options',
  find_program('options.sh'),
  args: meson.project_source_root(),
  suite: 'full',
  timeout: 300,
)
