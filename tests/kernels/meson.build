# Where users' kernels are run, here and in tests/examples. A test is `launcher` with `args` and then
# its program, and the launcher `skip` reports it as skipped.
directly = {'launcher': find_program('env'), 'args': [], 'depends': all_plugins, 'suite': 'full'}
unavailable = directly + {'launcher': skip, 'args': 'this device is not installed', 'env': {}}
on_cpu = directly + {'env': test_environment + {'DEVICE_SELECTOR': 'cpu'}, 'suite': []}

kernel_devices = {
  'cpu': on_cpu,
  'opencl': unavailable,
  'levelzero': unavailable,
  'cuda': unavailable,
  'rocm5': unavailable,
}
if 'cpu' not in plugin_modules # which makes the expected values
  kernel_devices = {}
  test('user kernels', skip, args: 'cpu.so is not built')
  subdir_done()
endif
if 'opencl' in plugin_modules and pocl_obstacle == ''
  kernel_devices += {'opencl': directly + {'env': pocl_environment + {'DEVICE_SELECTOR': 'opencl'}}}
endif
if is_variable('standin_driver')
  kernel_devices += {
    'levelzero': directly + {'env': old_driver, 'depends': [all_plugins, standin_driver]},
  }
endif
foreach standin, target : {'cuda': 'sm_90', 'rocm5': 'gfx90a'}
  if standin in standins
    kernel_devices += {
      standin: directly + {
        'launcher': on_standin,
        'args': [standin, target],
        'env': test_environment,
        'depends': [standin_needs, standins[standin]],
      },
    }
  endif
endforeach

kernel_programs = {}
foreach name : ['checks', 'compiler', 'devices']
  kernel_programs += {
    name: executable(
      'test_kernel_' + name,
      f'test_@name@.c',
      'fixture.c',
      dependencies: test_support_dep,
    ),
  }
endforeach

foreach name : ['checks', 'compiler']
  test(
    'user kernels, ' + name,
    kernel_programs[name],
    protocol: 'tap',
    env: on_cpu['env'],
    depends: all_plugins,
    timeout: 300,
  )
endforeach

tested_kernels = {
  'TESTED_KERNELS': meson.current_source_dir() / 'devices.kernel',
  'COOPERATING_KERNELS': meson.current_source_dir() / 'cooperation.kernel',
  'KERNELS_MANUAL': meson.project_source_root() / 'docs' / 'kernels.md',
}
clang = find_program('clang', required: false)
with_clang = unavailable
if clang.found()
  with_clang = on_cpu + {'env': on_cpu['env'] + {'ANYGPU_CC': clang.full_path()}}
endif
foreach name, device : kernel_devices + {'cpu, by Clang': with_clang}
  test(
    'user kernels on ' + name,
    device['launcher'],
    args: [device['args'], kernel_programs['devices']],
    protocol: device['env'] == {} ? 'exitcode' : 'tap',
    env: device['env'] + tested_kernels,
    depends: device['depends'],
    suite: device['suite'],
    timeout: 900,
  )
endforeach
