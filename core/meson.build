core_sources = files(
  'loader/devices.c',
  'loader/plugins.c',
  'loader/search.c',
  'loader/selection.c',
  'loader/selector.c',
  'ops/create.c',
  'ops/elementwise.c',
  'ops/fft.c',
  'ops/fuse.c',
  'ops/lazy.c',
  'ops/matmul.c',
  'ops/products.c',
  'ops/promote.c',
  'ops/rearrange.c',
  'ops/reduce.c',
  'ops/result.c',
  'ops/transfer.c',
  'runtime/array.c',
  'runtime/disk_cache.c',
  'runtime/dispatch.c',
  'runtime/dtype.c',
  'runtime/error.c',
  'runtime/event.c',
  'runtime/host.c',
  'runtime/kernel_cache.c',
  'runtime/number.c',
  'runtime/pool.c',
  'runtime/queue.c',
  'runtime/shape.c',
  'runtime/simplify.c',
  'runtime/trace.c',
  'runtime/view.c',
)
subdir('expr')
subdir('linalg')
subdir('packs')
subdir('kernels')
subdir('interop')

# Never unloaded: plugins and vendor runtimes keep pointers into it.
libanygpu = shared_library(
  'anygpu',
  core_sources,
  c_args: [
    '-DAG_VERSION="@0@"'.format(meson.project_version()),
    '-DAG_PLUGIN_SUBDIR="@0@"'.format(plugin_subdir),
  ],
  include_directories: project_includes,
  dependencies: [threads_dep, dl_dep, m_dep],
  link_args: ['-Wl,-z,nodelete', '-Wl,-Bsymbolic-functions'],
  override_options: compact_code,
  version: meson.project_version(),
  install: true,
)

anygpu_dep = declare_dependency(
  link_with: libanygpu,
  include_directories: include_directories('../include'),
)
meson.override_dependency('anygpu', anygpu_dep)
import('pkgconfig').generate(
  libanygpu,
  description: 'Elementwise maths, linear algebra and FFTs on whichever GPU is present',
)
