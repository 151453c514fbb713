# A sweep's program calls sweep_main (sweep.h), and links this for the driver and the scenario.
fault_sweep_dep = declare_dependency(
  link_whole: static_library(
    'fault_sweep',
    'background_steps.c',
    'inputs.c',
    'kernel_steps.c',
    'maths_steps.c',
    'paths.c',
    'run.c',
    'runtime_steps.c',
    'schedule_steps.c',
    'scratch.c',
    'sweep.c',
    include_directories: project_includes,
  ),
  include_directories: project_includes,
  dependencies: [anygpu_dep, threads_dep, dl_dep, m_dep],
)

# Runs are forked, so no library may start threads of its own.
fault_sweep_environment = {'OMP_NUM_THREADS': '1', 'OPENBLAS_NUM_THREADS': '1'}

test_faults = executable(
  'test_faults',
  'test_faults.c',
  'device_memory.c',
  'full_disk.c',
  'hooks.c',
  'host_memory.c',
  'ledger.c',
  dependencies: fault_sweep_dep,
)

# The core is swept whole on cpu. Elsewhere the steps are those that reach other code, and each
# list has one that writes files.
brief_steps = ['--brief', '-functions', '-large', '-compiler', '-lstsq', '-pinv', '-pack']
plugin_steps = ['--brief', 'start', 'memory', 'interop', 'cached-kernel', 'pack', 'replay']
library_steps = ['installed', 'fused', 'softmax', 'reductions-together', 'product-ends', 'gemm', 'solve', 'eigh', 'fft-in-place', 'real']
portable_steps = ['--brief', 'sum', 'matmul', 'solve', 'qr', 'eigh', 'real', 'prime', 'sort', 'pack']
host_maths_steps = ['--brief', 'products', 'linalg', 'fft', 'signals', 'large', 'cached-kernel']
no_libraries = {'ANYGPU_DISABLE': 'libraries'}
no_pocl_threads = {'POCL_DEVICES': 'basic'}

# [name, one of kernel_devices, settings, arguments, suite]
sweeps = [
  ['cpu, in brief', 'cpu', {}, brief_steps, []],
  ['cpu', 'cpu', {}, [], 'full'],
  ['cpu without libraries', 'cpu', no_libraries, host_maths_steps, 'full'],
  ['the cuda stand-in', 'cuda', {}, plugin_steps + library_steps, 'full'],
  ['the cuda stand-in without libraries', 'cuda', no_libraries, portable_steps, 'full'],
  ['opencl', 'opencl', no_pocl_threads, plugin_steps + 'bad-kernel', 'full'],
  ['the levelzero stand-in', 'levelzero', no_pocl_threads, plugin_steps, 'full'],
]
foreach row : sweeps
  device = kernel_devices.get(row[1], unavailable)
  test(
    'faults on ' + row[0],
    device['launcher'],
    args: [device['args'], test_faults, row[3]],
    protocol: device['env'] == {} ? 'exitcode' : 'tap',
    env: device['env'] + fault_sweep_environment + row[2],
    depends: device['depends'],
    suite: row[4],
    timeout: 900,
  )
endforeach

if is_variable('toy_plugin')
  test(
    'faults in the background',
    test_faults,
    args: ['background', 'memory'],
    protocol: 'tap',
    env: test_environment + fault_sweep_environment + {
      'DEVICE_SELECTOR': 'cpu',
      'TOY_FOLDER': fs.parent(toy_plugin.full_path()),
    },
    depends: [all_plugins, toy_plugin],
    timeout: 900,
  )
endif

foreach name, suite : {'Outputs': [], 'Packs': 'full'}
  test(
    'faults in writing ' + name.to_lower(),
    'cpu' in plugin_modules ? find_program('python3') : skip,
    args: ['-B', files('test_writing.py'), anygpu_command, name],
    env: test_environment,
    depends: all_plugins,
    suite: suite,
    timeout: 600,
  )
endforeach
