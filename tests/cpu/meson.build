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

test(
  'cpu-process',
  executable('test_cpu_process', 'test_process.c', dependencies: test_support_dep),
  protocol: 'tap',
  env: test_environment + {'OMP_NUM_THREADS': '3'},
  depends: all_plugins,
  timeout: 300,
)
