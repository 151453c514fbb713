if 'cpu' not in plugin_modules
  test('cases', skip, args: 'cpu.so is not built')
  subdir_done()
endif

laptop_plugin = shared_module(
  'laptop',
  'laptop_plugin.c',
  name_prefix: '',
  dependencies: plugin_common_dep,
)
# The suffix keeps it from being taken for a plugin.
aborting_driver = shared_module('aborting', 'aborting_driver.c', name_suffix: 'driver')
draws = executable('test_random', 'test_random.c', dependencies: test_support_dep)
signals = executable('test_signals', 'test_signals.c', dependencies: test_support_dep)
machines = executable(
  'test_machines',
  'test_machines.c',
  c_args: '-DABORTING_DRIVER="@0@"'.format(aborting_driver.full_path()),
  dependencies: test_support_dep,
)
numerics = executable('test_numerics', 'test_numerics.c', dependencies: test_support_dep)
results = executable('test_results', 'test_results.c', dependencies: test_support_dep)

on_cpu = test_environment + {'DEVICE_SELECTOR': 'cpu'}
on_bare_cpu = on_cpu + {'ANYGPU_DISABLE': 'libraries'}
on_laptop = on_cpu + {'ANYGPU_PLUGIN_PATH': meson.current_build_dir()}
on_pocl = pocl_environment + {'DEVICE_SELECTOR': 'opencl'}
on_unoptimised_pocl = unoptimised_pocl + {'DEVICE_SELECTOR': 'opencl'}
no_pocl = 'opencl' in plugin_modules ? pocl_obstacle : 'opencl.so is not built'
commas = {'LOCPATH': meson.project_build_root() / 'tests' / 'expr'}
has_commas = localedef.found() and fs.exists('/usr/share/i18n/locales/de_DE')
no_commas = has_commas ? '' : 'the package locales is not installed'
has_arc = is_variable('standin_driver')
on_arc = has_arc ? old_driver + {'ZE_STANDIN_GPU': 'dg2', 'LACKS_FLOAT64': '1'} : {}
no_arc = has_arc ? '' : 'it is not built'
needs = [all_plugins, laptop_plugin, aborting_driver, comma_locale, get_variable('standin_driver', [])]

# [name, program, its case, settings, why it cannot run, suite]
foreach row : [
  ['machines', machines, 'machines', on_laptop, '', []],
  ['random numbers on cpu', draws, 'random', on_cpu, '', []],
  ['random numbers on cpu without libraries', draws, 'random', on_bare_cpu, '', 'full'],
  ['random numbers on opencl', draws, 'random', on_pocl, no_pocl, 'full'],
  ['signals on cpu', signals, 'signals', on_cpu, '', 'full'],
  ['signals on cpu without libraries', signals, 'signals', on_bare_cpu, '', 'full'],
  ['signals on opencl', signals, 'signals', on_pocl, no_pocl, 'full'],
  ['a driver that aborts', machines, 'opencl', on_pocl, no_pocl, []],
  ['numerics on cpu', numerics, 'numerics', on_cpu, '', []],
  ['numerics on cpu without libraries', numerics, 'numerics', on_bare_cpu, '', 'full'],
  ['numerics on opencl', numerics, 'numerics', on_unoptimised_pocl, no_pocl, 'full'],
  ['results on cpu', results, 'results', on_cpu, '', []],
  ['results on cpu without libraries', results, 'results', on_bare_cpu, '', 'full'],
  ['results on opencl', results, 'results', on_pocl, no_pocl, 'full'],
  ['decimal commas on cpu', results, 'locale', on_cpu + commas, no_commas, []],
  ['decimal commas on opencl', results, 'locale', on_pocl + commas, no_commas + no_pocl, 'full'],
  ['no float64 on the levelzero stand-in', results, 'float32', on_arc, no_arc, 'full'],
]
  if row[4] != ''
    test('cases, ' + row[0], skip, args: row[4], suite: row[5])
    continue
  endif
  test(
    'cases, ' + row[0],
    row[1],
    protocol: 'tap',
    env: row[3] + {'CK_RUN_CASE': row[2]},
    depends: needs,
    suite: row[5],
    timeout: 900,
  )
endforeach

# [name, arguments of `anygpu check --long`, ANYGPU_DISABLE]
foreach row : [
  ['rehearsed', ['--quick'], ''],
  ['over 2^31 bytes and 4 GiB', ['--case', 'zeros and a one|impulses'], ''],
  ['many plans, without libraries', ['--group', 'plans'], 'libraries'],
]
  test(
    'check --long on cpu, ' + row[0],
    anygpu_command,
    args: ['check', '--long', row[1]],
    # Meson would have malloc fill every gigabyte first.
    env: on_cpu + {'ANYGPU_DISABLE': row[2], 'MALLOC_PERTURB_': '0'},
    depends: all_plugins,
    suite: 'full',
    timeout: 1800,
  )
endforeach

# [name, settings, why it cannot run, suite]
foreach row : [
  ['cpu', on_cpu, '', []],
  ['cpu without libraries', on_bare_cpu, '', 'full'],
  ['opencl', on_pocl + {'ANYGPU_TEST_DEVICE': 'opencl'}, no_pocl, 'release'],
]
  if row[2] != ''
    test('cases, linear algebra on ' + row[0], skip, args: row[2], suite: row[3])
    continue
  endif
  test(
    'cases, linear algebra on ' + row[0],
    find_program('python3'),
    args: ['-B', files('test_linalg.py'), anygpu_command],
    env: row[1],
    depends: all_plugins,
    suite: row[3],
    timeout: 1800,
  )
endforeach
