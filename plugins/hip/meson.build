plugins += {
  'hip': {
    'sources': [files('compiler.c', 'libraries.c', 'rocm.c'), vendor_sources],
    'c_args': '-DVENDOR_HIP',
  },
}
