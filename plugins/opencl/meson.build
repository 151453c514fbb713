if cc.has_header('CL/cl_ext.h', args: '-DCL_TARGET_OPENCL_VERSION=120', required: get_option('opencl'))
  plugins += {
    'opencl': {
      'sources': files(
        'api.c',
        'device.c',
        'kernel.c',
        'memory.c',
        'native.c',
        'plugin.c',
        'properties.c',
        'queue.c',
      ),
    },
  }
endif
