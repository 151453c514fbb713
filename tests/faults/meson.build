# A sweep's program calls sweep_main (sweep.h), and links this for the driver and the scenario.
fault_sweep_dep = declare_dependency(
  link_whole: static_library(
    'fault_sweep',
    'inputs.c',
    'kernel_steps.c',
    'maths_steps.c',
    'paths.c',
    'run.c',
    'runtime_steps.c',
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

sweep_on_cpu = {'env': test_environment + {'DEVICE_SELECTOR': 'cpu'}}
sweeps = {}
if 'cpu' in plugin_modules
  sweeps += {
    'cpu, in brief': sweep_on_cpu + {
      'steps': ['--brief', '-functions', '-large', '-compiler'],
      'suite': [],
    },
  }
endif

foreach name, sweep : sweeps
  test(
    'faults on ' + name,
    test_faults,
    args: sweep['steps'],
    protocol: 'tap',
    env: sweep['env'] + fault_sweep_environment,
    depends: all_plugins,
    suite: sweep.get('suite', 'full'),
    timeout: 900,
  )
endforeach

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
