png_dep = dependency('libpng', required: get_option('png'))

# The readers and writers with all that they call, which the tests link too.
command_format_sources = files(
  '../command.c',
  '../digits.c',
  'cells.c',
  'decode.c',
  'dialect.c',
  'formats.c',
  'mtx.c',
  'npy.c',
  'table.c',
  png_dep.found() ? 'png.c' : 'png_absent.c',
)
command_sources += command_format_sources + files('outputs.c')
