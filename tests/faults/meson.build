# A sweep's program calls sweep_main (sweep.h), and links this for the driver and the scenario.
fault_sweep_dep = declare_dependency(
  link_whole: static_library(
    'fault_sweep',
    'inputs.c',
    'kernel_steps.c',
    'maths_steps.c',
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

test_memory = executable(
  'test_memory',
  'test_memory.c',
  'device_memory.c',
  dependencies: fault_sweep_dep,
)

if 'cpu' in plugin_modules
  test(
    'out of memory on cpu',
    test_memory,
    protocol: 'tap',
    env: test_environment + fault_sweep_environment + {'DEVICE_SELECTOR': 'cpu'},
    depends: all_plugins,
    timeout: 300,
  )
endif
