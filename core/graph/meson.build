core_sources += files(
  'assign.c',
  'capture.c',
  'flush.c',
  'formulas.c',
  'graph.c',
  'jobs.c',
  'lazy.c',
  'nodes.c',
  'pairs.c',
  'record.c',
  'repeat.c',
  'replay.c',
)
