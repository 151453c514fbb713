install_man('anygpu.3')
install_subdir(
  '.',
  exclude_files: ['anygpu.3', 'meson.build', 'examples' / 'meson.build'],
  strip_directory: true,
  install_dir: get_option('datadir') / 'doc' / 'anygpu',
  install_tag: 'doc',
)

if not meson.is_subproject() or get_option('tests').enabled()
  subdir('examples')
endif
