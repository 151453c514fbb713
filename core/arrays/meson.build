core_sources += files('count.c', 'describe.c', 'pad.c', 'random.c', 'scan.c', 'sort.c', 'take.c')
