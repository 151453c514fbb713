# Every call passes through these, so they are built for speed, and the rest for size.
hot_sources = files(
  'ops/elementwise.c',
  'ops/fft.c',
  'ops/fuse.c',
  'ops/lazy.c',
  'ops/matmul.c',
  'ops/promote.c',
  'ops/reduce.c',
  'ops/result.c',
  'ops/transfer.c',
  'runtime/array.c',
  'runtime/dispatch.c',
  'runtime/dtype.c',
  'runtime/error.c',
  'runtime/host.c',
  'runtime/kernel_cache.c',
  'runtime/number.c',
  'runtime/pool.c',
  'runtime/queue.c',
  'runtime/shape.c',
  'runtime/simplify.c',
  'runtime/view.c',
)
core_sources = files(
  'loader/devices.c',
  'loader/plugins.c',
  'loader/search.c',
  'loader/selection.c',
  'loader/selector.c',
  'ops/compose.c',
  'ops/create.c',
  'ops/products.c',
  'ops/rearrange.c',
  'runtime/disk_cache.c',
  'runtime/event.c',
  'runtime/temporary.c',
  'runtime/trace.c',
  'runtime/trust.c',
)
subdir('expr')
subdir('linalg')
subdir('arrays')
subdir('signals')
subdir('packs')
subdir('kernels')
subdir('interop')

core_args = [
  '-DAG_VERSION="@0@"'.format(meson.project_version()),
  '-DAG_PLUGIN_SUBDIR="@0@"'.format(plugin_subdir),
]
# Their loops run over a few axes, so padding to align the code is not worth its room.
unpadded = cc.get_supported_arguments('-fno-align-functions', '-fno-align-jumps', '-fno-align-loops')
hot_core = static_library(
  'hot_core',
  hot_sources,
  c_args: core_args + unpadded,
  include_directories: project_includes,
  override_options: compact_code,
  pic: true,
)

# An eighth of the library is relocations, unless they are packed, which needs glibc 2.36.
packed_relocations = []
if cc.get_define('__GLIBC_MINOR__', prefix: '#include <features.h>').version_compare('>=36')
  packed_relocations = cc.get_supported_link_arguments('-Wl,-z,pack-relative-relocs')
endif

# Never unloaded: plugins and vendor runtimes keep pointers into it.
libanygpu = shared_library(
  'anygpu',
  core_sources,
  c_args: core_args,
  link_whole: hot_core,
  include_directories: project_includes,
  dependencies: [threads_dep, dl_dep, m_dep],
  link_args: [
    '-Wl,-z,nodelete',
    '-Wl,-Bsymbolic-functions',
    packed_relocations,
  ],
  override_options: get_option('optimization') in ['2', '3'] ? ['optimization=s'] : [],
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
import('pkgconfig').generate(
  name: 'anygpu-plugin',
  description: 'What a back end for anygpu builds against; it links nothing',
  variables: {'plugindir': '${prefix}' / get_option('libdir') / plugin_subdir},
)
