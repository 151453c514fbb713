# Shared with the tests of levelzero.so, whose stand-in driver runs on PoCL too.
slot_sources = files('slot_host.c', 'slot_tests.c')
kernel_families = files('kernel_families.txt')
skip = find_program('skip.sh')

pocl_icd = '/etc/OpenCL/vendors/pocl.icd'
pocl_environment = test_environment + {
  'OCL_ICD_VENDORS': pocl_icd,
  'POCL_CACHE_DIR': meson.current_build_dir() / 'pocl-cache',
}

# PoCL leaks, and modules last until the process ends.
if get_option('b_sanitize') != 'none'
  pocl_environment += {'ASAN_OPTIONS': 'detect_leaks=0:allocator_may_return_null=1'}
endif

# For tests that run many kernels on little data, and so spend most of their time in the optimiser.
# The keys of anygpu's cache do not know of the flag.
unoptimised_pocl = pocl_environment + {
  'POCL_EXTRA_BUILD_FLAGS': '-cl-opt-disable',
  'ANYGPU_CACHE_DIR': meson.current_build_dir() / 'unoptimised-kernels',
}
pocl_obstacle = fs.exists(pocl_icd) ? '' : 'PoCL is not installed'

obstacle = 'opencl' in plugin_modules ? pocl_obstacle : 'opencl.so is not built'
if obstacle != ''
  test('opencl', skip, args: obstacle)
  subdir_done()
endif

environment = pocl_environment + {
  'DEVICE_SELECTOR': 'opencl',
  'TESTED_PLUGIN': plugin_modules['opencl'].full_path(),
}
common = {'env': environment, 'depends': all_plugins}

# A device of 1 GiB, which is quick to fill.
small_device = common + {'env': environment + {'POCL_MEMORY_LIMIT': '1'}}
test_opencl = executable('test_opencl', 'test_opencl.c', slot_sources, dependencies: test_support_dep)
test('opencl slots', test_opencl, protocol: 'tap', timeout: 300, kwargs: small_device)
test(
  'opencl slots, disguised as GPUs',
  executable(
    'test_disguises',
    'test_disguises.c',
    slot_sources,
    dependencies: test_support_dep,
    export_dynamic: true,
  ),
  protocol: 'tap',
  timeout: 300,
  kwargs: small_device,
)
test('opencl quick check', anygpu_command, args: ['check', '--quick'], timeout: 1800, kwargs: common)
test(
  'opencl check',
  anygpu_command,
  args: 'check',
  suite: 'release',
  priority: 1,
  timeout: 2400,
  kwargs: common,
)

oclgrind = find_program('oclgrind', required: false)
if not oclgrind.found() or get_option('b_sanitize') != 'none'
  test('oclgrind', skip, args: 'needs oclgrind, and a build with no sanitizer')
  subdir_done()
endif

planted_faults = executable(
  'planted_faults',
  'planted_faults.c',
  'slot_host.c',
  dependencies: test_support_dep,
)
test(
  'opencl slots on oclgrind',
  oclgrind,
  args: test_opencl,
  protocol: 'tap',
  timeout: 300,
  kwargs: common,
)
test(
  'oclgrind',
  find_program('oclgrind.sh'),
  args: [anygpu_command, planted_faults, kernel_families],
  suite: 'full',
  timeout: 1200,
  kwargs: common,
)
