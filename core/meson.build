# Every call passes through these, so they are built for speed, and the rest for size.
hot_sources = files(
  'base/dtype.c',
  'base/error.c',
  'base/number.c',
  'base/shape.c',
  'base/simplify.c',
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
  'runtime/host.c',
  'runtime/kernel_cache.c',
  'runtime/pool.c',
  'runtime/queue.c',
  'runtime/view.c',
)
core_sources = files(
  'loader/devices.c',
  'loader/packs.c',
  'loader/plugins.c',
  'loader/search.c',
  'loader/selection.c',
  'loader/selector.c',
  'ops/compose.c',
  'ops/create.c',
  'ops/products.c',
  'ops/rearrange.c',
  'runtime/borrowed.c',
  'runtime/disk_cache.c',
  'runtime/event.c',
  'runtime/fork.c',
  'runtime/trace.c',
  'shared/temporary.c',
  'shared/trust.c',
)
subdir('expr')
subdir('linalg')
subdir('arrays')
subdir('signals')
subdir('packs')
subdir('precompile')
subdir('kernels')
subdir('interop')

# Its loops run over a few axes, so padding to align the code is not worth its room.
core_args = ['-DAG_PLUGIN_SUBDIR="@0@"'.format(plugin_subdir)] + cc.get_supported_arguments(
  '-fno-align-functions',
  '-fno-align-jumps',
  '-fno-align-loops',
  '-fno-plt',
)

# This inlines the small steps of a call across files. Clang's would need a linker plugin.
is_optimised = get_option('optimization') in ['2', '3']
whole_program = is_optimised and cc.get_id() == 'gcc' ? ['-flto=auto'] : []
core_args += whole_program

hot_core = static_library(
  'hot_core',
  hot_sources,
  c_args: core_args,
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
    '-Wl,--version-script=' + meson.current_source_dir() / 'libanygpu.map',
    packed_relocations,
    whole_program,
  ],
  link_depends: 'libanygpu.map',
  override_options: is_optimised ? ['optimization=s'] : [],
  version: meson.project_version(),
  soversion: soversion,
  install: true,
)

anygpu_dep = declare_dependency(
  link_with: libanygpu,
  include_directories: include_directories('../include'),
)
