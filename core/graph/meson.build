core_sources += files(
  'assign.c',
  'flush.c',
  'formulas.c',
  'graph.c',
  'jobs.c',
  'lazy.c',
  'nodes.c',
  'pairs.c',
  'repeat.c',
)
