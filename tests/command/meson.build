test(
  'command pci',
  executable('pci', 'pci.c', command_pci_sources, dependencies: test_support_dep),
  protocol: 'tap',
  env: test_environment,
)

command_tests = ['usage', 'npy', 'mtx', 'outputs', 'printing', 'functions', 'linalg', 'arrays', 'tables', 'data']
foreach name : command_tests + ['headers', 'profile', 'programs', 'streams', 'npz', 'sound', 'pictures']
  test(
    'command ' + name,
    find_program('python3'),
    args: ['-B', files('test_@0@.py'.format(name)), anygpu_command],
    env: test_environment + {'FORMATS': ' '.join(built_formats)},
    depends: all_plugins,
    timeout: 300,
  )
endforeach
