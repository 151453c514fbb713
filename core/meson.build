core_sources = files(
  'base/dtype.c',
  'base/error.c',
  'base/number.c',
  'base/shape.c',
  'base/simplify.c',
  'loader/devices.c',
  'loader/names.c',
  'loader/packs.c',
  'loader/plugins.c',
  'loader/readiness.c',
  'loader/search.c',
  'loader/selection.c',
  'loader/selector.c',
  'runtime/abi_gate.c',
  'runtime/array.c',
  'runtime/background.c',
  'runtime/borrowed.c',
  'runtime/compile.c',
  'runtime/disk_cache.c',
  'runtime/dispatch.c',
  'runtime/event.c',
  'runtime/fork.c',
  'runtime/generator.c',
  'runtime/host.c',
  'runtime/kernel_cache.c',
  'runtime/pool.c',
  'runtime/profile.c',
  'runtime/profile_file.c',
  'runtime/queue.c',
  'runtime/timer.c',
  'runtime/trace.c',
  'runtime/view.c',
  'shared/temporary.c',
  'shared/trust.c',
)
subdir('schedule')
subdir('graph')
subdir('ops')
subdir('expr')
subdir('packs')
subdir('precompile')
subdir('kernels')
subdir('interop')

# Never unloaded: plugins and vendor runtimes keep pointers into it.
libanygpu = shared_library(
  'anygpu',
  core_sources,
  c_args: '-DAG_PLUGIN_SUBDIR="@0@"'.format(plugin_subdir),
  include_directories: project_includes,
  dependencies: [threads_dep, dl_dep, m_dep],
  link_args: [
    '-Wl,-z,nodelete',
    '-Wl,-Bsymbolic-functions',
    '-Wl,--version-script=' + meson.current_source_dir() / 'libanygpu.map',
  ],
  link_depends: 'libanygpu.map',
  version: meson.project_version(),
  soversion: soversion,
  install: true,
)

anygpu_dep = declare_dependency(
  link_with: libanygpu,
  include_directories: include_directories('../include'),
)
