common_linalg_sources = []
subdir('linalg')

plugin_common_sources = common_linalg_sources + files(
  'blas_layout.c',
  'guarded_slots.c',
  'headroom.c',
  'host.c',
  'intel_gpus.c',
  'library.c',
  'long_sums.c',
  'operands.c',
  'plan_cache.c',
  'signals.c',
  'stack.c',
)
plugin_common = static_library(
  'plugin_common',
  plugin_common_sources,
  include_directories: project_includes,
  dependencies: [threads_dep, dl_dep],
  pic: true,
)
plugin_common_dep = declare_dependency(
  link_with: plugin_common,
  include_directories: project_includes,
  dependencies: [threads_dep, dl_dep, m_dep],
)

# Compiled into opencl.so and cuda.so.
has_opencl_headers = cc.has_header('CL/cl_icd.h', args: '-DCL_TARGET_OPENCL_VERSION=120')
opencl_api_sources = files('opencl/api.c')

subdir('vendor')
