common_linalg_sources += files()
