kit_python = find_program('python3')

test('ABI pins', kit_python, args: ['-B', files('abi.py'), 'check', libanygpu])

if 'cpu' not in plugin_modules
  subdir_done()
endif

kit_ffi_dep = dependency('libffi', required: false)
if not kit_ffi_dep.found()
  test('plugin kit', skip, args: 'the example device needs libffi')
  subdir_done()
endif

# It sees only the frozen headers. The project's flags define _GNU_SOURCE already.
version_1_plugin = shared_module(
  'version1',
  '../../docs/examples/plugin-device/simple.c',
  name_prefix: '',
  c_args: '-U_GNU_SOURCE',
  include_directories: 'abi-1',
  dependencies: [kit_ffi_dep, dl_dep, threads_dep],
)
test(
  'a plugin of ABI version 1',
  anygpu_command,
  args: ['check', '--device', 'version1', '--quick', '--group', 'slots,views,matmul'],
  env: test_environment + {'ANYGPU_PLUGIN_PATH': meson.current_build_dir()},
  depends: [all_plugins, version_1_plugin],
  timeout: 300,
)

if get_option('b_sanitize') != 'none'
  test('plugin guide', skip, args: 'it builds plugins without sanitizers', suite: 'full')
  subdir_done()
endif
# Checking the example device whole compiles over a thousand kernels.
foreach name, row : {
  'plugin guide': [['-k', 'rule', '-k', 'maths'], 'full'],
  'plugin guide, a whole device': [['-k', 'whole_device'], 'release'],
}
  test(
    name,
    kit_python,
    args: ['-B', files('test_guide.py'), meson.project_build_root(), row[0]],
    env: test_environment,
    depends: all_plugins + anygpu_command,
    suite: row[1],
    timeout: 1200,
  )
endforeach
