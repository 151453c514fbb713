command_sources += files(
  'cells.c',
  'dialect.c',
  'formats.c',
  'mtx.c',
  'npy.c',
  'outputs.c',
  'table.c',
)

png_dep = dependency('libpng', required: get_option('png'))
command_sources += files(png_dep.found() ? 'png.c' : 'png_absent.c')
