standins_folder = meson.current_build_dir()
on_standin = configure_file(input: 'on.sh', output: 'on.sh', copy: true)

# Maps the name of each stand-in that can be built to its libraries.
standins = {}

standin_needs = all_plugins
has_driver_compiler = false

standin_cuda_root = run_command('sh', '-c', 'echo "${CUDA_HOME:-/usr/local/cuda}"', check: true)
standin_cuda_root = standin_cuda_root.stdout().strip()
cuda_include = ['-isystem', standin_cuda_root / 'include']
host_cxx = find_program('g++', required: false)
standin_fftw_dep = dependency('fftw3', required: false)
if host_cxx.found() and standin_fftw_dep.found()
  subdir('engine')
  standin_needs += real_compiler

  has_cuda = 'cuda' in plugin_names and fs.exists(standin_cuda_root / 'lib64' / 'libnvrtc.so')
  foreach header : ['cuda.h', 'nvrtc.h', 'cublas_v2.h', 'cufft.h', 'cusolverDn.h']
    has_cuda = has_cuda and cc.check_header(header, args: cuda_include)
  endforeach
  if has_cuda
    subdir('cuda')
  endif

  real_hip = run_command(cc.cmd_array(), '-print-file-name=libamdhip64.so.5', check: true)
  real_hip = real_hip.stdout().strip()
  has_hip = 'hip' in plugin_names and fs.is_absolute(real_hip)
  if has_hip and cc.has_header('hip/hiprtc.h') and cc.has_header('amd_comgr.h')
    subdir('hip')
    subdir('rocm5')
    subdir('rocm6')
    subdir('rocm7')
  endif
endif

# A test of a stand-in that was not built is still listed, and on.sh skips it.
absent = find_program('false')

# [stand-in, its devices, program, compiler arguments, suite]
standin_programs = [
  ['cuda', 'sm_90,sm_90', 'cuda_strictness', cuda_include, []],
  ['cuda', 'sm_90,sm_75,sm_130', 'plugin', cuda_include, []],
  ['cuda', 'sm_86', 'targets', [], []],
  ['rocm5', 'gfx90a', 'targets', '-DROCM=5', []],
]
if has_driver_compiler
  standin_programs += [['cuda', 'sm_86,sm_86,sm_60', 'driver_compiler', [], []]]
endif
foreach generation : ['5', '6', '7']
  standin = 'rocm' + generation
  define = '-DROCM=' + generation
  suite = generation == '5' ? [] : 'full'
  standin_programs += [
    [standin, 'gfx90a,gfx1030', 'hip_strictness', define, suite],
    [standin, 'gfx90a,gfx1030,gfx950', 'plugin', define, suite],
  ]
endforeach

foreach row : standin_programs
  standin = row[0]
  is_built = standin in standins
  backend = standin == 'cuda' ? 'cuda' : 'hip'
  tested = is_built ? plugin_modules[backend].full_path() : ''
  program = not is_built ? absent.full_path() : executable(
    'test_@0@_on_@1@'.format(row[2], standin),
    'test_@0@.c'.format(row[2]),
    '../opencl/slot_host.c',
    c_args: row[3],
    link_with: standins[standin],
    dependencies: [test_support_dep, standin_engine_dep],
  )
  test(
    '@0@ stand-in, @1@'.format(standin, row[2]),
    on_standin,
    args: [standin, row[1], program],
    protocol: is_built ? 'tap' : 'exitcode',
    env: test_environment + {'TESTED_PLUGIN': tested},
    depends: [standin_needs, standins.get(standin, [])],
    suite: row[4],
    timeout: 300,
  )
endforeach

# [stand-in, target, ANYGPU_DISABLE, arguments of `anygpu check`, suite]
# Kernels run once for each wave size: the whole suite here for CUDA's 32, and from a pack for AMD's
# 64. Each AMD compiler gets a quick run, and each ROCm's libraries the groups that call them. A
# release also runs the other AMD targets, and the whole of the portable matmul and FFT on each.
maths_groups = ['--group', 'matmul,fft']
standin_checks = [
  ['cuda', 'sm_90', '', ['--quick'], []],
  ['cuda', 'sm_90', '', [], 'full'],
  ['cuda', 'sm_90', 'libraries', maths_groups, 'full'],
  ['cuda', 'sm_90', 'libraries', ['--quick'], 'full'],
  ['rocm5', 'gfx90a', '', ['--quick'], 'full'],
  ['rocm5', 'gfx90a', 'libraries', ['--quick', maths_groups], 'full'],
  ['rocm7', 'gfx1100', '', ['--quick'], 'full'],
  ['rocm5', 'gfx1030', '', ['--quick'], 'release'],
  ['rocm6', 'gfx942', '', ['--quick'], 'release'],
]
foreach standin : ['rocm6', 'rocm7']
  standin_checks += [
    [standin, 'gfx90a', '', ['--quick', maths_groups], 'full'],
    [standin, 'gfx90a', '', maths_groups, 'release'],
  ]
endforeach
foreach row : [['rocm5', 'gfx90a'], ['rocm5', 'gfx1030'], ['rocm6', 'gfx942'], ['rocm7', 'gfx1100']]
  standin_checks += [row + ['libraries', maths_groups, 'release']]
endforeach

foreach row : standin_checks
  test(
    '@0@ stand-in, @1@@2@, @3@'.format(
      row[0],
      row[1],
      row[2] == '' ? '' : ' without libraries',
      ' '.join(['check', row[3]]),
    ),
    on_standin,
    args: [row[0], row[1], anygpu_command, 'check', row[3]],
    env: test_environment + {'ANYGPU_DISABLE': row[2]},
    depends: [standin_needs, standins.get(row[0], [])],
    suite: row[4],
    priority: row[3] == [] ? 1 : 0,
    timeout: 1800,
  )
endforeach

test(
  'cuda stand-in, sm_90 with the driver alone, check --quick',
  has_driver_compiler ? on_standin : skip,
  args: not has_driver_compiler ? 'it needs Clang and the headers of CUDA and OpenCL' : [
    'cuda', 'sm_90', anygpu_command, 'check', '--quick',
  ],
  env: test_environment + {'ANYGPU_DISABLE': 'nvrtc,libraries,packs'},
  depends: [standin_needs, standins.get('cuda', [])],
  suite: 'full',
  timeout: 1800,
)

test(
  'matrix units on the stand-ins',
  find_program('python3'),
  args: ['-B', files('test_matrix_units.py'), on_standin, anygpu_command],
  env: test_environment + {'ANYGPU_COMPILE': 'eager'},
  depends: [standin_needs, standins.get('cuda', []), standins.get('rocm5', [])],
  suite: 'full',
  timeout: 900,
)
