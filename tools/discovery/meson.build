# How other builds find anygpu: as a Meson subproject, by pkg-config, and by CMake.

# Nothing links the plugins, so an empty header makes a parent's programs depend on them.
plugins_built = custom_target(
  output: 'anygpu_plugins_built.h',
  command: ['touch', '@OUTPUT@'],
  depends: [all_plugins, all_packs],
)
meson.override_dependency(
  'anygpu',
  declare_dependency(dependencies: anygpu_dep, sources: plugins_built),
)

pkgconfig = import('pkgconfig')
pkgconfig.generate(
  libanygpu,
  description: 'Elementwise maths, linear algebra and FFTs on whichever GPU is present',
)
pkgconfig.generate(
  name: 'anygpu-plugin',
  description: 'What a back end for anygpu builds against; it links nothing',
  variables: {'plugindir': '${prefix}' / get_option('libdir') / plugin_subdir},
)

libdir_to_prefix = ''
foreach level : get_option('libdir').split('/')
  libdir_to_prefix = libdir_to_prefix / '..'
endforeach
if fs.is_absolute(get_option('libdir'))
  libdir_to_prefix = get_option('prefix')
endif
foreach name : ['anygpuConfig.cmake', 'anygpuConfigVersion.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    format: 'cmake@',
    configuration: {
      'version': meson.project_version(),
      'soname': f'libanygpu.so.@soversion@',
      'headers': '..' / '..' / libdir_to_prefix / get_option('includedir'),
    },
    install_dir: get_option('libdir') / 'cmake' / 'anygpu',
    install_tag: 'devel',
  )
endforeach
