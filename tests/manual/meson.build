if 'cpu' not in plugin_modules
  test('manual', skip, args: 'cpu.so is not built')
  subdir_done()
endif

foreach name : ['samples', 'reference']
  test(
    'the manual\'s ' + name,
    find_program('python3'),
    args: ['-B', files(f'test_@name@.py')],
    env: test_environment + {'ANYGPU_COMMAND': anygpu_command.full_path()},
    depends: all_plugins + anygpu_command,
    timeout: 300,
  )
endforeach
