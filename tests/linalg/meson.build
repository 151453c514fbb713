test(
  'linalg results',
  executable('test_results', 'test_results.c', dependencies: test_support_dep),
  protocol: 'tap',
  env: test_environment,
  depends: all_plugins,
)

# [name, the command's prefix, environment]
real_matrix_runs = [
  ['cpu', [], test_environment],
  ['cpu without libraries', [], test_environment + {'ANYGPU_DISABLE': 'libraries'}],
]
if 'opencl' in plugin_modules and pocl_obstacle == ''
  real_matrix_runs += [['opencl', [], pocl_environment + {'ANYGPU_TEST_DEVICE': 'opencl'}]]
endif
foreach standin, row : {'cuda': ['sm_90', 'cuda'], 'rocm5': ['gfx90a', 'hip']}
  real_matrix_runs += [
    [
      f'the @standin@ stand-in',
      [on_standin, standin, row[0]],
      test_environment + {'ANYGPU_TEST_DEVICE': row[1]},
    ],
  ]
endforeach

foreach run : real_matrix_runs
  test(
    'real matrices on ' + run[0],
    find_program('env'),
    args: [run[1], 'python3', '-B', files('../command/test_linalg_data.py'), anygpu_command],
    env: run[2],
    depends: standin_needs,
    suite: run[0] in ['opencl', 'the rocm5 stand-in'] ? 'release' : 'full',
    timeout: 1200,
  )
endforeach

test(
  'long sums through the stand-in for cuBLAS',
  on_standin,
  args: [
    ['cuda', 'sm_90', 'python3', '-B', files('../cases/test_linalg.py'), anygpu_command],
    ['-k', 'every_term'],
  ],
  env: test_environment + {'ANYGPU_TEST_DEVICE': 'cuda'},
  depends: standin_needs,
  timeout: 300,
)
