if 'cpu' not in plugin_modules
  subdir_done()
endif

# Groups are private, so each test shares a library with the core's own objects. That library looks
# for plugins beside itself.
schedule_plugin_link = meson.current_build_dir() / plugin_subdir
run_command('mkdir', '-p', fs.parent(schedule_plugin_link), check: true)
run_command('ln', '-sfn', '../../../plugins', schedule_plugin_link, check: true)
group_tests = {}
foreach name, more_sources : {'lower': [], 'fused': 'shaped_group.c'}
  core_with_test = shared_library(
    name + '_test',
    f'test_@name@.c',
    'random_group.c',
    'sample_memory.c',
    more_sources,
    objects: libanygpu.extract_all_objects(recursive: false),
    c_args: '-fvisibility=default',
    include_directories: project_includes,
    dependencies: [check_dep, threads_dep, dl_dep, m_dep],
    override_options: 'b_lundef=false',
  )
  group_tests += {
    name: executable(
      'test_' + name,
      '../support/support.c',
      c_args: '-fvisibility=default',
      include_directories: project_includes,
      link_with: core_with_test,
      dependencies: check_dep,
    ),
  }
endforeach
test(
  'schedule lowering',
  group_tests['lower'],
  protocol: 'tap',
  env: test_environment,
  depends: all_plugins,
  timeout: 300,
)

hollow_plugin = shared_module(
  'hollow',
  'hollow_plugin.c',
  name_prefix: '',
  dependencies: plugin_common_dep,
)
on_hollow_gpu = {
  'ANYGPU_CACHE_DIR': '/dev/null',
  'ANYGPU_PLUGIN_PATH': meson.current_build_dir(),
  'HOLLOW_PLUGIN': hollow_plugin.full_path(),
  'MOCK_hollow': 'gpu',
}
foreach name, settings : {
  'assignment': {},
  'caches': {},
  'deferred': {},
  'kernel_counts': on_hollow_gpu,
}
  test(
    'schedule ' + name.replace('_', ' '),
    executable('test_' + name, f'test_@name@.c', dependencies: test_support_dep),
    protocol: 'tap',
    env: test_environment + settings,
    depends: [all_plugins, hollow_plugin],
    timeout: 300,
  )
endforeach
