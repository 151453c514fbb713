# The tests build these too.
command_pci_sources = files('pci.c')

command_sources += command_pci_sources + files(
  'cache.c',
  'devices.c',
  'eval.c',
  'eval_arguments.c',
  'eval_help.c',
  'explain.c',
  'main.c',
  'options.c',
  'precompile.c',
  'print.c',
  'workers.c',
)
command_sources += files('../../core/shared/temporary.c')
subdir('files')
command_dependencies = [anygpu_dep, threads_dep, m_dep] + format_dependencies
