core_sources += files('dry_run.c', 'precompile.c')
