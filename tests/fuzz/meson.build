# Each target replays its corpus as a test. In the build folder of tools/fuzz.sh, where the code is
# instrumented, it is linked with libFuzzer instead.
if 'cpu' not in plugin_modules
  test('fuzz', skip, args: 'cpu.so is not built')
  subdir_done()
endif

fuzz_is_guided = '-fsanitize=fuzzer-no-link' in get_option('c_args')
fuzz_main = static_library('fuzz_main', 'fuzz.c', fuzz_is_guided ? [] : 'replay.c')

# For the tests that call what the library does not export.
core_objects = [
  libanygpu.extract_all_objects(recursive: true),
]
fuzz_core = {'objects': core_objects, 'dependencies': [threads_dep, dl_dep, m_dep]}

fuzz_targets = {
  'cache': fuzz_core + {'source': 'cache.c'},
  'expression': {'source': ['expression.c', fuzz_is_guided ? 'expression_mutator.c' : []]},
  'kernel': {'source': 'kernel.c'},
  'pack': fuzz_core + {'source': 'pack.c'},
  'selector': {'source': 'selector.c'},
}
foreach name, extension : {'mtx': '.mtx', 'npy': '.npy', 'table': '.csv'}
  fuzz_targets += {
    name: {
      'source': 'formats.c',
      'c_args': f'-DEXTENSION="@extension@"',
      'objects': anygpu_command.extract_objects(command_format_sources),
    },
  }
endforeach

foreach name, target : fuzz_targets
  test(
    'fuzz corpus of ' + name,
    executable(
      'fuzz_' + name,
      target['source'],
      c_args: target.get('c_args', []),
      objects: target.get('objects', []),
      include_directories: project_includes,
      dependencies: target.get('dependencies', command_dependencies),
      link_with: fuzz_main,
      link_args: fuzz_is_guided ? '-fsanitize=fuzzer' : [],
    ),
    args: meson.current_source_dir() / 'corpus' / name,
    env: test_environment + {'DEVICE_SELECTOR': 'cpu'},
    depends: all_plugins,
  )
endforeach
