core_sources += files('count.c', 'pad.c', 'random.c', 'scan.c', 'sort.c', 'take.c')
