loader_dep = dependency('libze_loader', required: false)
opencl_dep = dependency('OpenCL', required: false)
llvm_spirv = find_program('llvm-spirv-15', 'llvm-spirv', required: false)

obstacle = pocl_obstacle
if 'levelzero' not in plugin_modules or not loader_dep.found()
  obstacle = 'levelzero.so is not built, or has no loader'
elif get_option('b_sanitize').contains('address')
  obstacle = 'ocloc opens libraries with RTLD_DEEPBIND, which AddressSanitizer forbids'
elif not find_program('ocloc', required: false).found()
  obstacle = 'ocloc is not installed'
elif not opencl_dep.found() or not llvm_spirv.found()
  obstacle = 'the stand-in driver needs llvm-spirv and the OpenCL development files'
endif
levelzero_obstacle = obstacle
if obstacle != ''
  test('levelzero', skip, args: obstacle)
  subdir_done()
endif

standin_driver = shared_module(
  'ze_standin',
  'driver/devices.c',
  'driver/empty_tables.c',
  'driver/lists.c',
  'driver/memory.c',
  'driver/modules.c',
  'driver/native.c',
  'driver/spirv.c',
  'driver/support.c',
  c_args: '-DLLVM_SPIRV="@0@"'.format(llvm_spirv.full_path()),
  include_directories: project_includes,
  dependencies: [opencl_dep, threads_dep],
)

environment = pocl_environment + {
  'DEVICE_SELECTOR': 'levelzero',
  'TESTED_PLUGIN': plugin_modules['levelzero'].full_path(),
  'ZE_ENABLE_VALIDATION_LAYER': '1',
  'ZE_ENABLE_PARAMETER_VALIDATION': '1',
}
new_driver = environment + {
  'ZE_ENABLE_ALT_DRIVERS': standin_driver.full_path(),
  'ZE_STANDIN_CACHE': meson.current_build_dir() / 'spir-cache',
}
old_driver = new_driver + {'ZE_STANDIN_OLD': '1'}
modules = [all_plugins, standin_driver]
with_new_loader = find_program('with_new_loader.sh')

test(
  'levelzero stand-in is strict',
  executable('test_driver', 'test_driver.c', dependencies: [test_support_dep, loader_dep]),
  protocol: 'tap',
  env: old_driver,
  depends: modules,
  timeout: 120,
)

test_levelzero = executable(
  'test_levelzero',
  'test_levelzero.c',
  slot_sources,
  dependencies: test_support_dep,
)
foreach age, driver : {'new': new_driver, 'old': old_driver}
  common = {'env': driver, 'depends': modules, 'timeout': 300}
  test(f'levelzero slots, @age@ driver', test_levelzero, protocol: 'tap', kwargs: common)
  test(
    f'levelzero slots, @age@ driver, new loader',
    with_new_loader,
    args: test_levelzero,
    suite: 'full',
    kwargs: common,
  )
endforeach

# The whole suite runs from a pack, among the packs' tests.
common = {'depends': modules, 'suite': 'full', 'timeout': 2400}
test(
  'levelzero check, in-order lists',
  with_new_loader,
  args: [anygpu_command, 'check', '--quick'],
  env: new_driver,
  kwargs: common,
)
test(
  'levelzero check, no float64',
  anygpu_command,
  args: ['check', '--quick'],
  env: old_driver + {'ZE_STANDIN_GPU': 'dg2'},
  kwargs: common,
)

foreach gpu : ['tgllp', 'dg2', 'pvc']
  test(
    f'levelzero on the real driver, simulating @gpu@',
    find_program('capture.sh'),
    args: [anygpu_command, kernel_families, gpu],
    env: environment,
    depends: modules,
    suite: gpu == 'pvc' ? 'full' : 'release', # it alone has float64
    timeout: 1200,
  )
endforeach
