if 'cpu' not in plugin_modules
  subdir_done()
endif

cpu_test_environment = test_environment + {
  'ANYGPU_COMMAND': anygpu_command.full_path(),
  'CPU_OPENS_FFTW': get_option('fftw').allowed().to_string(),
  'PYTHONDONTWRITEBYTECODE': '1',
}

foreach name : ['interpreter', 'libraries']
  test(
    'cpu-' + name,
    find_program('test_@0@.py'.format(name)),
    env: cpu_test_environment,
    depends: [anygpu_command, all_plugins],
    timeout: 300,
  )
endforeach

test_cpu_process = executable('test_cpu_process', 'test_process.c', dependencies: test_support_dep)
foreach name : ['process', 'memory']
  if name == 'memory' and get_option('b_sanitize') != 'none'
    # Its huge arrays would fill gigabytes of the sanitizer's shadow memory.
    test('cpu-' + name, find_program('sh'), args: ['-c', 'exit 77'])
    continue
  endif
  test(
    'cpu-' + name,
    test_cpu_process,
    protocol: 'tap',
    env: test_environment + {'CK_RUN_CASE': 'cpu ' + name, 'OMP_NUM_THREADS': '3'},
    depends: all_plugins,
    timeout: 300,
  )
endforeach

ilp64_blas = shared_library(
  'openblas',
  'ilp64_blas.c',
  soversion: 0,
  c_args: ['-fvisibility=default', '-Wno-missing-prototypes'],
)
test(
  'cpu-integers',
  executable(
    'test_cpu_integers',
    'test_integers.c',
    c_args: '-DILP64_BLAS="@0@"'.format(ilp64_blas.full_path()),
    dependencies: [test_support_dep, plugin_common_dep],
  ),
  protocol: 'tap',
  env: test_environment + {'LD_LIBRARY_PATH': meson.current_build_dir()},
  depends: [all_plugins, ilp64_blas],
)
