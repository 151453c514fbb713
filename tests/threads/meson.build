if 'cpu' not in plugin_modules
  test('threads', skip, args: 'cpu.so is not built', suite: 'threads')
  subdir_done()
endif

sanitizes_threads = get_option('b_sanitize') == 'thread'
races = executable(
  'test_races',
  'test_races.c',
  'work.c',
  sanitizes_threads ? 'sanitizer.c' : [],
  link_args: sanitizes_threads ? ['-Wl,--push-state,--no-as-needed,-lgomp,--pop-state'] : [],
  export_dynamic: true,
  dependencies: test_support_dep,
)
race_needs = [plugin_modules['cpu'], plugin_modules['portable'], toy_plugin]

background = executable(
  'test_background',
  'test_background.c',
  c_args: '-DTOY_PLUGIN="@0@"'.format(toy_plugin.full_path()),
  dependencies: test_support_dep,
)

# All that a build with ThreadSanitizer needs.
alias_target('races', races, background, race_needs)

on_cpu = test_environment + {'DEVICE_SELECTOR': 'cpu', 'OMP_NUM_THREADS': '3'}
cold = on_cpu + {'ANYGPU_CACHE_DIR': '/dev/null', 'TSAN_OPTIONS': 'halt_on_error=1'}
if sanitizes_threads
  # OpenBLAS's threads wait by spinning, which the sanitizer cannot see.
  cold += {'OPENBLAS_NUM_THREADS': '1'}
endif
foreach name, settings : {
  'cpu': {},
  'cpu without libraries': {'ANYGPU_DISABLE': 'libraries'},
  'a mock GPU': {
    'DEVICE_SELECTOR': 'toy',
    'MOCK_toy': 'gpu',
    'ANYGPU_PLUGIN_PATH': fs.parent(toy_plugin.full_path()),
  },
}
  test(
    'races on ' + name,
    races,
    protocol: 'tap',
    env: cold + settings,
    depends: race_needs,
    suite: 'threads',
    timeout: 600,
  )
endforeach

test(
  'compiling in the background',
  background,
  protocol: 'tap',
  env: cold + {'ANYGPU_PLUGIN_PATH': fs.parent(toy_plugin.full_path())},
  depends: race_needs,
  suite: 'threads',
  timeout: 600,
)

# It follows neither a fork among threads nor the inside of a driver.
if sanitizes_threads
  subdir_done()
endif

process = executable('test_process', 'test_process.c', 'work.c', dependencies: test_support_dep)
soak = executable('test_soak', 'test_soak.c', 'work.c', dependencies: test_support_dep)
reopen = executable(
  'reopen',
  'reopen.c',
  include_directories: project_includes,
  dependencies: [threads_dep, dl_dep],
)
# It has OpenBLAS's soname, so cpu.so takes it once it is loaded, and no file name that a search finds.
counting_blas = shared_module(
  'counting',
  'counting_blas.c',
  name_suffix: 'blas',
  link_args: '-Wl,-soname,libopenblas.so.0',
)
forking_plugin = shared_module(
  'forking',
  'forking_plugin.c',
  name_prefix: '',
  include_directories: project_includes,
)

# A child may inherit the lock of AddressSanitizer's allocator from a busy thread.
left_out = get_option('b_sanitize') == 'none' ? '' : 'busy'
if left_out != ''
  test('forks amid work', skip, args: 'it needs a build with no sanitizer', suite: 'threads')
endif

# [name, what runs the program, settings, selector, what it needs, suites]
devices = [['cpu', [], on_cpu, 'cpu', [], ['threads']]]
imitated = {'SMALL_JOBS_ONLY': '1', 'SOAK_CALLS': '100000'}
if 'cuda' in standins
  devices += [
    [
      'the cuda stand-in',
      [on_standin, 'cuda', 'sm_90'],
      on_cpu + imitated,
      'cuda',
      [standin_needs, standins['cuda']],
      ['threads', 'full'],
    ],
  ]
else
  test('threads on the cuda stand-in', skip, args: 'it is not built', suite: ['threads', 'full'])
endif
if 'opencl' in plugin_modules and pocl_obstacle == ''
  devices += [['opencl', [], on_cpu + pocl_environment + imitated, 'opencl', [], ['threads', 'full']]]
else
  test('threads on opencl', skip, args: 'it needs opencl.so and PoCL', suite: ['threads', 'full'])
endif

foreach row : devices
  # Through env, since a stand-in's script sets the selector too.
  command = row[1] + ['env', 'DEVICE_SELECTOR=@0@,cpu'.format(row[3])]
  programs = {'fork and exit': process}
  if row[3] != 'cpu'
    programs += {'races': races}
  endif
  if get_option('b_sanitize') != 'none'
    test('soak on ' + row[0], skip, args: 'a sanitizer has its own allocator', suite: row[5])
  elif row[1] == [] # A stand-in keeps every dead handle, to catch its use.
    programs += {'soak': soak}
  endif
  common = {
    'env': row[2] + {
      'ANYGPU_PLUGIN_PATH': meson.current_build_dir(),
      'CK_EXCLUDE_TAGS': left_out,
      'COUNTING_BLAS': counting_blas.full_path(),
    },
    'depends': [all_plugins, counting_blas, forking_plugin, row[4]],
    'suite': row[5],
    'timeout': 900,
  }
  foreach name, program : programs
    test(
      '@0@ on @1@'.format(name, row[0]),
      find_program('env'),
      args: [command, program],
      protocol: 'tap',
      kwargs: common,
    )
  endforeach
  test(
    'dlopen and dlclose on ' + row[0],
    find_program('env'),
    args: [command, reopen, libanygpu],
    kwargs: common,
  )
endforeach
