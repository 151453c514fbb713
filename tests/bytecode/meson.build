bytecode_disguise = shared_module(
  'portable',
  'disguise.c',
  name_prefix: '',
  c_args: '-DREAL_PORTABLE="@0@"'.format(plugin_modules['portable'].full_path()),
  include_directories: project_includes,
  dependencies: dl_dep,
)
disguised = {'ANYGPU_PLUGIN_PATH': meson.current_build_dir()}

if 'cpu' not in plugin_modules
  test('bytecode', skip, args: 'cpu.so is not built')
  subdir_done()
endif

bytecode_tests = {}
foreach name, more_sources : {
  'policy': [],
  'limits': [],
  'plans': [],
  'same_bits': 'random_case.c',
  'fused_bits': [],
  'fused_jobs': [],
  'slices': [],
  'switch': [],
}
  bytecode_tests += {
    name: executable(
      'test_' + name,
      f'test_@name@.c',
      'forms.c',
      more_sources,
      c_args: '-DDISGUISED_PORTABLE="@0@"'.format(bytecode_disguise.full_path()),
      dependencies: test_support_dep,
    ),
  }
endforeach

test(
  'bytecode policy',
  bytecode_tests['policy'],
  protocol: 'tap',
  env: test_environment + {
    'ANYGPU_PLUGIN_PATH': meson.current_build_dir() + ':' + mocks_folder,
    'DEVICE_SELECTOR': 'cuda',
    'MOCK_cuda': 'gpu/1/Mock',
  },
  depends: [all_plugins, mock_plugins, bytecode_disguise],
  timeout: 120,
)

# Each case costs a compile. The stand-in also faults on a misaligned access or a stray barrier.
foreach name : ['limits', 'plans', 'same_bits', 'fused_bits', 'switch']
  test(
    f'bytecode @name@ on the cuda stand-in',
    on_standin,
    args: ['cuda', 'sm_90', bytecode_tests[name]],
    protocol: 'cuda' in standins ? 'tap' : 'exitcode',
    env: test_environment + disguised + {'ANYGPU_TEST_SEEDS': '1,20', 'CK_TIMEOUT_MULTIPLIER': '4'},
    depends: [standin_needs, standins.get('cuda', []), bytecode_disguise],
    suite: 'full',
    timeout: 1800,
  )
endforeach

test(
  'fused kernels on the cuda stand-in',
  on_standin,
  args: ['cuda', 'sm_90', group_tests['fused']],
  protocol: 'cuda' in standins ? 'tap' : 'exitcode',
  env: test_environment + {'ANYGPU_TEST_SEEDS': '0,24'},
  depends: [standin_needs, standins.get('cuda', [])],
  suite: 'full',
  timeout: 1800,
)

one_compute_unit = {'slices': {'POCL_MAX_PTHREAD_COUNT': '1'}}
foreach name : ['switch', 'fused_jobs', 'slices']
  if 'opencl' not in plugin_modules or pocl_obstacle != ''
    test(f'bytecode @name@ on opencl', skip, args: 'it needs opencl.so and PoCL', suite: 'full')
    continue
  endif
  test(
    f'bytecode @name@ on opencl',
    bytecode_tests[name],
    protocol: 'tap',
    env: pocl_environment + disguised + one_compute_unit.get(name, {}) + {
      'DEVICE_SELECTOR': 'opencl',
      'CK_TIMEOUT_MULTIPLIER': '4',
    },
    depends: [all_plugins, bytecode_disguise],
    suite: 'full',
    timeout: 1200,
  )
endforeach

if not is_variable('planted_faults')
  test('bytecode on oclgrind', skip, args: 'needs oclgrind, and no sanitizer', suite: 'full')
  subdir_done()
endif

test(
  'bytecode on oclgrind',
  find_program('../opencl/oclgrind.sh'),
  args: [anygpu_command, planted_faults, files('kernel_families.txt')],
  env: pocl_environment + disguised + {
    'DEVICE_SELECTOR': 'opencl',
    'TESTED_PLUGIN': plugin_modules['opencl'].full_path(),
  },
  depends: [all_plugins, bytecode_disguise],
  suite: 'full',
  timeout: 1200,
)
test(
  'fused kernels on oclgrind',
  find_program('fused_on_oclgrind.sh'),
  args: group_tests['fused'],
  env: pocl_environment + {'DEVICE_SELECTOR': 'opencl', 'ANYGPU_TEST_SEEDS': '0,16'},
  depends: all_plugins,
  suite: 'full',
  timeout: 1200,
)
