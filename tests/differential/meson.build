random_environment = unoptimised_pocl + {
  'ANYGPU_LIBRARY': libanygpu.full_path(),
  'PYTHONDONTWRITEBYTECODE': '1',
  'PYTHONPATH': meson.current_source_dir() / '..' / 'interop',
}

# A device that compiles a kernel for each case gets few of them.
# [what, script, device, count, suite]
foreach row : [
  ['random expressions against NumPy', 'numpy', 'cpu', '2000', []],
  ['random expressions against NumPy', 'numpy', 'opencl', '80', 'full'],
  ['random programs against NumPy', 'programs', 'cpu', '1200', []],
  ['random programs against NumPy', 'programs', 'opencl', '12', 'full'],
  ['random arguments', 'arguments', 'cpu', '200', []],
  ['indexing against NumPy', 'indexing', 'cpu', [], []],
  ['indexing against NumPy', 'indexing', 'opencl', [], 'release'],
  ['composed functions against NumPy', 'functions', 'cpu', [], []],
]
  name = row[0] + ' on ' + row[2]
  obstacle = row[2] == 'opencl' ? pocl_obstacle : ''
  environment = random_environment
  if row[2] not in plugin_modules
    obstacle = 'its plugin is not built'
  elif get_option('b_sanitize').contains('address') and cc.get_id() == 'gcc'
    # Python is not instrumented, so the runtime must come first.
    runtime = run_command(cc.cmd_array(), '-print-file-name=libasan.so', check: true)
    environment += {'LD_PRELOAD': runtime.stdout().strip()}
  elif get_option('b_sanitize') != 'none'
    obstacle = 'Python cannot load this sanitized library'
  endif
  if obstacle != ''
    test(name, skip, args: obstacle, suite: row[4])
    continue
  endif
  test(
    name,
    find_program('test_@0@.py'.format(row[1])),
    args: [row[2], row[3]],
    env: environment,
    depends: [libanygpu, all_plugins],
    suite: row[4],
    timeout: 900,
  )
endforeach
