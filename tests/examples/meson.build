# Each example compares its result with a known one, and fails if they differ.
foreach device_name, device : kernel_devices
  foreach name, program : examples
    # These use no kernel of their own, and compile a dozen of the library's.
    if name in ['flow', 'spectrogram'] and device_name in ['levelzero', 'rocm5']
      continue
    endif
    test(
      f'example @name@ on @device_name@',
      device['launcher'],
      args: [device['args'], program],
      env: device['env'] + {'ZE_STANDIN_GPU': 'dg2'}, # which has no float64
      depends: device['depends'],
      suite: device['suite'],
      timeout: 600,
    )
  endforeach
endforeach

oclgrind = find_program('oclgrind', required: false)
if oclgrind.found() and 'opencl' in plugin_modules and get_option('b_sanitize') == 'none'
  test(
    'example medians on oclgrind',
    find_program('races.sh'),
    args: examples['medians'],
    env: test_environment,
    depends: all_plugins,
    suite: 'full',
    timeout: 600,
  )
else
  test('example medians on oclgrind', skip, args: 'needs oclgrind, and no sanitizer', suite: 'full')
endif

mpirun = find_program('mpirun', required: false)
if not mpirun.found() or not mpi_dep.found() or kernel_devices == {}
  test('example mpi_fft', skip, args: 'needs MPI and cpu.so')
  subdir_done()
endif

# [device, what its launcher is given, DEVICE_SELECTOR, the devices of four ranks]
foreach row : [
  ['cpu', [], 'cpu:rank', 'cpu:0,cpu:0,cpu:0,cpu:0'],
  ['cuda', ['cuda', 'sm_90,sm_90'], 'gpu:rank', 'cuda:0,cuda:1,cuda:0,cuda:1'],
]
  device = kernel_devices[row[0]]
  test(
    'example mpi_fft on ' + row[0],
    device['launcher'],
    args: [row[1], files('test_mpi_fft.py'), mpirun.full_path(), mpi_example, row[2], row[3]],
    env: device['env'],
    depends: device['depends'],
    suite: device['suite'],
    timeout: 600,
  )
endforeach
