interop_tests = static_library(
  'interop_tests',
  'arrays.c',
  'dlpack.c',
  'fixture.c',
  'streams.c',
  include_directories: project_includes,
  dependencies: check_dep,
)
interop_dep = declare_dependency(link_whole: interop_tests, dependencies: test_support_dep)

test(
  'interop on cpu',
  executable('interop_cpu', 'caller_cpu.c', dependencies: interop_dep),
  protocol: 'tap',
  env: test_environment,
  depends: all_plugins,
)

# [stand-in, its two cards, compiler arguments, suite]
foreach row : [
  ['cuda', 'sm_90,sm_90', cuda_include, []],
  ['rocm5', 'gfx90a,gfx90a', '-DROCM=5', 'full'],
  ['rocm7', 'gfx90a,gfx90a', '-DROCM=7', 'full'],
]
  is_built = row[0] in standins
  program = not is_built ? absent.full_path() : executable(
    'interop_' + row[0],
    'caller_standin.c',
    c_args: row[2],
    link_with: standins[row[0]],
    dependencies: [interop_dep, standin_engine_dep],
  )
  test(
    'interop on the @0@ stand-in'.format(row[0]),
    on_standin,
    args: [row[0], row[1], program],
    protocol: is_built ? 'tap' : 'exitcode',
    env: test_environment,
    depends: [standin_needs, standins.get(row[0], [])],
    suite: row[3],
    timeout: 300,
  )
endforeach

opencl_dep = dependency('OpenCL', required: false)
if 'opencl' in plugin_modules and opencl_dep.found() and pocl_obstacle == ''
  test(
    'interop on opencl',
    executable('interop_opencl', 'caller_opencl.c', dependencies: [interop_dep, opencl_dep]),
    protocol: 'tap',
    env: pocl_environment,
    depends: all_plugins,
    suite: 'full',
    timeout: 300,
  )
else
  test('interop on opencl', skip, args: 'needs opencl.so, PoCL and the OpenCL development files')
endif

if levelzero_obstacle == ''
  test(
    'interop on the levelzero stand-in',
    executable(
      'interop_levelzero',
      'caller_levelzero.c',
      dependencies: [interop_dep, dependency('libze_loader')],
    ),
    protocol: 'tap',
    env: old_driver,
    depends: [all_plugins, standin_driver],
    suite: 'full',
    timeout: 300,
  )
else
  test('interop on the levelzero stand-in', skip, args: levelzero_obstacle)
endif
