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

# Python cannot load a library that needs a sanitizer's runtime.
foreach name : ['numpy', 'torch']
  if get_option('b_sanitize') != 'none'
    test('interop with ' + name, skip, args: 'needs a build with no sanitizer')
    continue
  endif
  test(
    'interop with ' + name,
    find_program('test_@0@.py'.format(name)),
    env: test_environment + {
      'ANYGPU_LIBRARY': libanygpu.full_path(),
      'PYTHONDONTWRITEBYTECODE': '1',
    },
    depends: [libanygpu, all_plugins],
    timeout: 120,
  )
endforeach

cudart_dep = cc.find_library('cudart', dirs: standin_cuda_root / 'lib64', required: false)
if cudart_dep.found() and cc.check_header('cuda_runtime_api.h', args: cuda_include)
  test(
    'interop with the CUDA runtime',
    executable(
      'interop_cuda_runtime',
      'cuda_runtime.c',
      c_args: cuda_include,
      dependencies: [anygpu_dep, cudart_dep, dl_dep],
    ),
    env: test_environment,
    depends: all_plugins,
    timeout: 120,
  )
else
  test('interop with the CUDA runtime', skip, args: 'needs the CUDA Toolkit')
endif
