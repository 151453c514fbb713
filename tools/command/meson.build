# The tests build these too.
command_pci_sources = files('pci.c')

command_sources += command_pci_sources + files(
  'cache.c',
  'command.c',
  'devices.c',
  'eval.c',
  'formats.c',
  'main.c',
  'mtx.c',
  'npy.c',
  'outputs.c',
  'precompile.c',
  'print.c',
  'workers.c',
)
