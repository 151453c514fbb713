cpu_sources += files('compiler.c', 'folder.c', 'module.c', 'target.c')
cpu_sources += files('../../../core/runtime/temporary.c', '../../../core/runtime/trust.c')
cpu_dependencies += dependency('libffi')
