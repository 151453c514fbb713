test(
  'command pci',
  executable('pci', 'pci.c', command_pci_sources, dependencies: test_support_dep),
  protocol: 'tap',
  env: test_environment,
)

foreach name : ['usage', 'npy', 'outputs', 'printing', 'functions', 'data']
  test(
    'command ' + name,
    find_program('python3'),
    args: ['-B', files('test_@0@.py'.format(name)), anygpu_command],
    env: test_environment,
    depends: all_plugins,
    timeout: 300,
  )
endforeach
