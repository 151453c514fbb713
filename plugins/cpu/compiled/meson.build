cpu_sources += files('compiler.c', 'folder.c', 'module.c', 'target.c')
cpu_dependencies += dependency('libffi')
