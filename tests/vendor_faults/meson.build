ffi_dep = dependency('libffi', required: false)
if not ffi_dep.found() or 'cpu' not in plugin_modules
  test('vendor faults', skip, args: 'needs libffi and cpu.so')
  subdir_done()
endif

# The plugins' own objects, linked to the shim.
shimmed_plugins = []
foreach name : ['cuda', 'hip', 'levelzero', 'opencl']
  if name in plugin_modules
    shimmed_plugins += shared_module(
      name,
      name_prefix: '',
      objects: plugin_modules[name].extract_all_objects(recursive: false),
      dependencies: plugin_common_dep,
      link_args: '-Wl,--wrap=dlsym,--wrap=malloc,--wrap=calloc,--wrap=free',
    )
  endif
endforeach

shimmed_environment = fault_sweep_environment + {'ANYGPU_PLUGIN_PATH': meson.current_build_dir()}
test_calls = executable(
  'test_calls',
  'calls.c',
  'shim.c',
  'test_calls.c',
  dependencies: [fault_sweep_dep, ffi_dep],
  export_dynamic: true,
)

# Each rig is a back end on something that stands in for its hardware.
rigs = {}
foreach standin, card : {'cuda': 'sm_90', 'rocm5': 'gfx90a', 'rocm7': 'gfx90a'}
  rigs += {
    standin: {
      'obstacle': standin in standins ? '' : 'the stand-in was not built',
      'runner': [on_standin, standin, f'@card@,@card@'],
      'env': test_environment,
      'needs': [standin_needs, standins.get(standin, [])],
      'loser': 'standin',
    },
  }
endforeach

# Runs are forked, and PoCL's basic device has no threads.
basic_pocl = {'POCL_DEVICES': 'basic basic'}
opencl_rig = {
  'obstacle': 'opencl' in plugin_modules ? pocl_obstacle : 'opencl.so is not built',
  'runner': [],
  'env': pocl_environment + basic_pocl + {'DEVICE_SELECTOR': 'opencl'},
  'needs': all_plugins,
  'loser': 'opencl',
}
levelzero_rig = opencl_rig + {'obstacle': levelzero_obstacle, 'loser': 'levelzero'}
if levelzero_obstacle == ''
  levelzero_rig += {'env': new_driver + basic_pocl, 'needs': [all_plugins, standin_driver]}
endif
rigs += {
  'opencl': opencl_rig,
  'opencl as a GPU': opencl_rig + {'runner': 'SHIM_OPENCL_AS_GPU=1'},
  'levelzero': levelzero_rig,
  'levelzero in order': levelzero_rig + {'runner': files('../levelzero/with_new_loader.sh')},
}

memory = ['transfer', 'pinned', 'two-queues']
kernels = ['interop', 'fused', 'in-place', 'replay']
libraries = ['gemm', 'complex', 'real']
domains = ['sum', 'dct', 'convolve', 'filter', 'scan', 'sort', 'search', 'take', 'bincount', 'random']

# [rig, name, suite, steps of a sweep]
# Only the stand-ins keep what they compile, so ocloc gets a kernel that it soon refuses.
rows = [
  ['cuda', 'lost device', []],
  ['rocm5', 'lost device', []],
  ['opencl', 'lost device', []],
  ['levelzero', 'lost device', []],
  ['levelzero in order', 'lost device', 'full'],
  ['cuda', 'failing runtime calls', [], ['start', memory]],
  ['levelzero', 'failing runtime calls', [], ['start', memory]],
  ['cuda', 'failing calls', 'full', ['large-transfer', kernels, libraries, domains, 'large-eigh', 'compiler']],
  ['rocm7', 'failing calls', 'full', ['start', memory, kernels, libraries, 'large-solve', 'new-kernel']],
  ['opencl', 'failing calls', 'full', ['queue', memory, kernels, 'new-kernel']],
  ['opencl as a GPU', 'failing runtime calls', 'full', ['transfer']],
  ['levelzero', 'failing calls', 'full', [kernels, 'bad-kernel']],
  ['levelzero in order', 'failing runtime calls', 'full', ['start', memory]],
]

test_lost_device = {}
foreach row : rows
  rig = rigs[row[0]]
  name = '@1@ on @0@'.format(row[0], row[1])
  if rig['obstacle'] != ''
    test(name, skip, args: rig['obstacle'], suite: row[2])
    continue
  endif

  is_sweep = row.length() > 3
  loser = rig['loser']
  if not is_sweep and loser not in test_lost_device
    test_lost_device += {
      loser: executable(
        'test_lost_' + loser,
        'test_lost_device.c',
        f'lose_@loser@.c',
        dependencies: [test_support_dep, loser == 'standin' ? standin_engine_dep : []],
        export_dynamic: true,
      ),
    }
  endif
  test(
    name,
    find_program('env'),
    args: [rig['runner'], is_sweep ? [test_calls, '--brief', row[3]] : test_lost_device[loser]],
    env: rig['env'] + (is_sweep ? shimmed_environment : {}),
    depends: [rig['needs'], shimmed_plugins],
    suite: row[2],
    timeout: 900,
  )
endforeach
