# A GPU's kernels are compiled for each case, so it gets fewer: [device, cases, first seed, suite]
foreach row : [['cpu', '2000', '0', []], ['opencl', '10', '0', []], ['opencl', '80', '10', 'full']]
  name = '@0@ random cases against NumPy on @1@'.format(row[1], row[0])
  obstacle = row[0] == 'opencl' ? pocl_obstacle : ''
  if row[0] not in plugin_modules or get_option('b_sanitize') != 'none'
    obstacle = 'needs its plugin, and a build with no sanitizer'
  endif
  if obstacle != ''
    test(name, skip, args: obstacle, suite: row[3])
    continue
  endif
  test(
    name,
    find_program('test_differential.py'),
    args: [row[0], row[1], '--seed', row[2]],
    env: pocl_environment + {
      'ANYGPU_LIBRARY': libanygpu.full_path(),
      'PYTHONDONTWRITEBYTECODE': '1',
      'PYTHONPATH': meson.current_source_dir() / '..' / 'interop',
    },
    depends: [libanygpu, all_plugins],
    suite: row[3],
    timeout: 900,
  )
endforeach
