if cc.has_header('level_zero/ze_api.h', required: get_option('levelzero'))
  plugins += {
    'levelzero': {
      'sources': files(
        'api.c',
        'device.c',
        'event.c',
    'graph.c',
        'kernel.c',
        'kernel_driver.c',
        'memory.c',
        'ocloc.c',
        'plugin.c',
        'queue.c',
        'target.c',
      ),
    },
  }
endif
