if 'cpu' not in plugin_modules
  subdir_done()
endif

# The lowering is private, so its test shares a library with the core's own objects. That library
# looks for plugins beside itself.
schedule_plugin_link = meson.current_build_dir() / plugin_subdir
run_command('mkdir', '-p', fs.parent(schedule_plugin_link), check: true)
run_command('ln', '-sfn', '../../../plugins', schedule_plugin_link, check: true)
core_with_lowering_test = shared_library(
  'lowering_test',
  'test_lower.c',
  'random_group.c',
  objects: libanygpu.extract_all_objects(recursive: false),
  c_args: '-fvisibility=default',
  include_directories: project_includes,
  dependencies: [check_dep, threads_dep, dl_dep, m_dep],
  override_options: 'b_lundef=false',
)
test(
  'schedule lowering',
  executable(
    'test_lower',
    '../support/support.c',
    c_args: '-fvisibility=default',
    include_directories: project_includes,
    link_with: core_with_lowering_test,
    dependencies: check_dep,
  ),
  protocol: 'tap',
  env: test_environment,
  depends: all_plugins,
  timeout: 300,
)
