# Each optional format: its feature, which names its source too, and its library.
format_dependencies = [dl_dep]
built_formats = []
optional_format_sources = []
foreach feature, library : {'png': 'libpng', 'npz': 'libzip', 'wav': 'sndfile', 'gzip': 'zlib'}
  found = dependency(library, required: get_option(feature))
  if found.found()
    built_formats += feature
    if feature in ['npz', 'wav']  # see on_demand.h
      found = found.partial_dependency(compile_args: true, includes: true)
    endif
    optional_format_sources += files(feature + '.c')
    format_dependencies += declare_dependency(
      compile_args: '-DHAS_' + feature.to_upper(),
      dependencies: found,
    )
  endif
endforeach

# The readers and writers with all that they call, which the tests link too.
command_format_sources = optional_format_sources + files(
  '../command.c',
  '../digits.c',
  'absent.c',
  'cells.c',
  'columns.c',
  'decode.c',
  'dialect.c',
  'formats.c',
  'header.c',
  'mtx.c',
  'npy.c',
  'numerals.c',
  'on_demand.c',
  'shades.c',
  'streams.c',
  'table.c',
)
command_sources += command_format_sources + files('inputs.c', 'outputs.c')
