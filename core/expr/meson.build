core_sources += files(
  'cache.c',
  'eval.c',
  'lexer.c',
  'machine.c',
  'modules.c',
  'parser.c',
  'script.c',
)
