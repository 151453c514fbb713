common_linalg_sources = []
subdir('linalg')

plugin_common = static_library(
  'plugin_common',
  'host.c',
  'library.c',
  'operands.c',
  'plan_cache.c',
  'blas_layout.c',
  common_linalg_sources,
  include_directories: project_includes,
  dependencies: dl_dep,
  pic: true,
)
plugin_common_dep = declare_dependency(
  link_with: plugin_common,
  include_directories: project_includes,
  dependencies: [threads_dep, dl_dep, m_dep],
)

subdir('vendor')
