# The FFT's reference is FFTW in long double.
portable_references = {
  'matmul': declare_dependency(),
  'fft': dependency('fftw3l', required: false),
  'factor': declare_dependency(),
  'eigen': declare_dependency(),
}

foreach family, reference : portable_references
  if reference.found()
    program = executable(
      'test_portable_' + family,
      f'test_@family@.c',
      'common.c',
      dependencies: [test_support_dep, reference],
    )
  endif
  # cpu has the baseline kernels alone. An OpenCL device runs the tuned ones too, which
  # takes minutes for most families.
  foreach backend, suites : {'cpu': [], 'opencl': [family == 'eigen' ? 'full' : 'release']}
    name = f'portable @family@ on @backend@'
    lacks_pocl = backend == 'opencl' and pocl_obstacle != ''
    if not reference.found() or backend not in plugin_modules or lacks_pocl
      test(name, find_program('sh'), args: ['-c', 'exit 77'], suite: suites)
      continue
    endif
    settings = {'ANYGPU_DISABLE': 'libraries', 'DEVICE_SELECTOR': backend}
    test(
      name,
      program,
      protocol: 'tap',
      env: ('full' in suites ? unoptimised_pocl : pocl_environment) + settings,
      depends: all_plugins,
      suite: suites,
      timeout: 900,
    )
  endforeach
endforeach

test_dialect = executable(
  'test_dialect',
  'test_dialect.c',
  '../opencl/slot_host.c',
  '../../plugins/common/host.c',
  '../../plugins/portable/launch.c',
  '../../plugins/portable/source.c',
  '../../plugins/portable/tiles.c',
  custom_target(
    input: [dialect_files, 'dialect.kernel'],
    output: 'dialect_files.c',
    command: [find_program('../../tools/embed.py'), '@OUTPUT@', '@INPUT@'],
  ),
  dependencies: test_support_dep,
)

# [plugin, stand-in, its target, ANYGPU_DISABLE]
dialect_runs = [
  ['cpu', '', '', ''],
  ['cuda', 'cuda', 'sm_90', ''],
  ['hip', 'rocm5', 'gfx90a', ''],
  ['hip', 'rocm5', 'gfx1030', ''],
]
if pocl_obstacle == ''
  dialect_runs += [['opencl', '', '', '']]
endif
if has_driver_compiler
  dialect_runs += [['cuda', 'cuda', 'sm_60', 'nvrtc'], ['cuda', 'cuda', 'sm_90', 'nvrtc']]
endif
foreach row : dialect_runs
  if row[0] in plugin_modules
    test(
      ' '.join(['dialect on', row[0], row[2], row[3] == '' ? '' : 'with the driver alone']).strip(),
      row[1] == '' ? test_dialect : on_standin,
      args: row[1] == '' ? [] : [row[1], row[2], test_dialect],
      env: pocl_environment + {
        'TESTED_PLUGIN': plugin_modules[row[0]].full_path(),
        'ANYGPU_DISABLE': row[3],
      },
      depends: [standin_needs, standins.get(row[1], [])],
      timeout: 300,
    )
  endif
endforeach
