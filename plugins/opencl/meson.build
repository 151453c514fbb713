if get_option('opencl').require(has_opencl_headers, error_message: 'CL/cl_icd.h is missing').allowed()
  plugins += {
    'opencl': {
      'sources': opencl_api_sources + files(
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
