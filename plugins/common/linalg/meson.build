common_linalg_sources += files('formula.c', 'guard.c', 'matrices.c')
