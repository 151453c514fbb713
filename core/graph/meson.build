core_sources += files('flush.c', 'graph.c', 'lazy.c', 'nodes.c', 'repeat.c')
