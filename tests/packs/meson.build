if 'cpu' not in plugin_modules
  test('packs', skip, args: 'cpu.so is not built')
  subdir_done()
endif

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
  'packs compression',
  executable('test_lz4', 'test_lz4.c', '../../core/packs/lz4.c', dependencies: test_support_dep),
  protocol: 'tap',
  env: test_environment,
)

test(
  'packs options',
  find_program('options.sh'),
  args: meson.project_source_root(),
  suite: 'full',
  timeout: 300,
)

from_pack = find_program('from_pack.sh')
# [stand-in, back end, target, arguments of `anygpu check`, a second run's setting, suite]
# CUDA's whole suite runs with its compiler, among the stand-ins' tests.
foreach row : [
  ['cuda', 'cuda', 'sm_90', ['--quick'], '', 'release'],
  ['rocm5', 'hip', 'gfx90a', [], '', 'full'],
  ['rocm5', 'hip', 'gfx90a', [], 'ANYGPU_DISABLE=hiprtc', 'release'],
]
  standin = row[0]
  test(
    f'packs alone on the @standin@ stand-in' + (row[4] == '' ? '' : ', then with libraries'),
    on_standin,
    args: [standin, row[2], from_pack.full_path(), anygpu_command, row[1] + ':' + row[2], row[3]],
    env: test_environment + {'ALSO_WITH': row[4]},
    priority: 1,
    depends: [standin_needs, standins.get(standin, [])],
    suite: row[5],
    timeout: 2400,
  )
endforeach

if is_variable('standin_driver')
  test(
    'packs alone on the levelzero stand-in',
    from_pack,
    args: [anygpu_command, 'levelzero:spirv'],
    env: old_driver + {'ALSO_WITH': 'ZE_STANDIN_GPU=dg2'}, # which has no float64
    priority: 2,
    depends: [all_plugins, standin_driver],
    suite: 'release',
    timeout: 2400,
  )
else
  test('packs alone on the levelzero stand-in', skip, args: 'it is not built', suite: 'release')
endif
