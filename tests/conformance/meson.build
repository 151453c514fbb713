conformance_python = find_program('python3')
conformance = {'depends': all_plugins, 'env': test_environment, 'timeout': 1800}

if 'cpu' not in plugin_names
  subdir_done()
endif

foreach name, disabled : {'cpu': '', 'cpu without libraries': 'libraries'}
  with_libraries = conformance + {'env': test_environment + {'ANYGPU_DISABLE': disabled}}
  test('check on ' + name, anygpu_command, args: ['check', '--device', 'cpu'], kwargs: with_libraries)
endforeach

test(
  'C functions against ag_eval',
  executable('test_functions', 'test_functions.c', dependencies: test_support_dep),
  protocol: 'tap',
  kwargs: conformance,
)

# The command again, with faults between it and the library.
wrapped = []
foreach name : [
  'add',
  'argsort',
  'cholesky',
  'cumsum',
  'eigh',
  'eigvals',
  'eval',
  'fft',
  'inv',
  'lstsq',
  'matmul',
  'qr',
  'random_uniform',
  'solve',
  'sort',
  'subtract',
  'sum',
  'svdvals',
  'take',
  'upload',
  'vector_norm',
]
  wrapped += '-Wl,--wrap=ag_' + name
endforeach
faulty_command = executable(
  'anygpu_faulty',
  'faults.c',
  objects: anygpu_command.extract_all_objects(recursive: false),
  link_args: wrapped,
  include_directories: project_includes,
  dependencies: command_dependencies,
)

test(
  'check, bench and peers as commands',
  conformance_python,
  args: ['-B', files('test_commands.py'), anygpu_command, faulty_command],
  kwargs: conformance,
)
test(
  'accuracy sets of NumPy on cpu',
  conformance_python,
  args: ['-B', files('umath.py'), anygpu_command, '--device', 'cpu'],
  kwargs: conformance,
)
