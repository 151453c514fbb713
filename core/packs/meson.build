core_sources += files(
  'digest.c',
  'dry_run.c',
  'installed.c',
  'lz4.c',
  'precompile.c',
  'read.c',
  'write.c',
)
