cpu_sources += files('compiler.c', 'folder.c', 'module.c', 'target.c')
cpu_sources += files('../../../core/shared/temporary.c', '../../../core/shared/trust.c')
cpu_dependencies += dependency('libffi')
