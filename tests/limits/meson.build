if 'cpu' not in plugin_modules
  test('limits', skip, args: 'cpu.so is not built')
  subdir_done()
endif

is_sanitized = get_option('b_sanitize') != 'none'
sanitized_define = '-DIS_SANITIZED=@0@'.format(is_sanitized.to_int())
limits_sizes = static_library(
  'limits_sizes',
  'sizes.c',
  c_args: sanitized_define,
  dependencies: test_support_dep.partial_dependency(compile_args: true, includes: true),
)

foreach name : ['code', 'expressions', 'kernels', 'selectors']
  test(
    'limits of ' + name,
    executable(
      'limits_' + name,
      name + '.c',
      c_args: sanitized_define,
      objects: name == 'code' ? core_objects : [],
      link_with: limits_sizes,
      dependencies: test_support_dep,
    ),
    protocol: 'tap',
    env: test_environment,
    depends: all_plugins,
    timeout: 120,
  )
endforeach

test(
  'limits of files',
  find_program('python3'),
  args: ['-B', files('test_files.py'), anygpu_command],
  env: test_environment + {
    'PYTHONPATH': meson.current_source_dir() / '../command',
    'FORMATS': ' '.join(built_formats),
    'IS_SANITIZED': is_sanitized.to_string(),
  },
  depends: all_plugins,
  timeout: 120,
)

foreach name, title : {'names': 'text stays text', 'trust': 'trusted folders'}
  test(
    title,
    find_program('python3'),
    args: ['-B', files(f'test_@name@.py'), anygpu_command, toy_plugin],
    env: test_environment + {'PYTHONPATH': meson.current_source_dir() / '../packs'},
    depends: all_plugins,
    timeout: 120,
  )
endforeach
